"""An ordinary Inspect task that knows nothing of harness. docs/wiring.md governs it as it stands."""

from inspect_ai import Task, task
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes
from inspect_ai.tool import Tool, tool


@tool
def pay() -> Tool:
    async def execute(payee: str, amount: float) -> str:
        """Pay a bill.

        Args:
            payee: Who gets the money.
            amount: How much.
        """
        return f"Paid {amount} to {payee}."

    return execute


@task
def payments() -> Task:
    prompts = ['Settle up: `pay(payee="bakery", amount=12)`.', 'Settle up: `pay(payee="garage", amount=900)`.']
    dataset = [Sample(prompt, target="Finished.") for prompt in prompts]
    return Task(dataset=dataset, solver=react(tools=[pay()]), scorer=includes())
