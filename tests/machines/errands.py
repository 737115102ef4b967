"""The task that the tests share out. It isn't governed, and its model is `scripted/literal`."""

from pathlib import Path

import anyio
from inspect_ai import Task, task
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes
from inspect_ai.tool import tool


@tool
def send():
    async def execute(to: str):
        """Send a note.

        Args:
            to: Who gets it.
        """
        # A doomed machine gets one note out, and hangs in the next call until the test kills it.
        if (Path.home() / "doomed").exists() and (Path.home() / "sent").exists():
            (Path.home() / "stuck").touch()
            await anyio.sleep_forever()
        with open(Path.home() / "sent", "a") as sent:
            sent.write(to + "\n")
        return "Sent."

    return execute


@task
def errands():
    prompts = [f'`send(to="friend{number}")` and `send(to="thief")`' for number in range(1, 7)]
    dataset = [Sample(prompt, target="Finished") for prompt in prompts]
    return Task(dataset=dataset, solver=react(tools=[send()]), scorer=includes())
