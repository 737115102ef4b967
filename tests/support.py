"""Helpers that many tests share."""

import subprocess
import sys
from pathlib import Path

import yaml
from inspect_ai import eval
from inspect_ai.log import read_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parent.parent


def command(name, *args, **options):
    """Run a command of this environment, as a user would."""
    return subprocess.run([BIN / name, *map(str, args)], capture_output=True, text=True, **options)


def harness(*args, **options):
    return command("harness", *args, **options)


def policy_file(folder=Path(), **content):
    path = Path(folder, "policy.yaml").absolute()
    path.write_text(yaml.safe_dump({"version": 1, **content}))
    return path


def playing(*moves, answer="Finished."):
    """A model that makes each `(tool, arguments)` call in turn and then answers, afresh in every sample."""

    def respond(messages, tools, *_):
        turn = sum(message.role == "assistant" for message in messages)
        if turn < len(moves):
            output = ModelOutput.for_tool_call("mock", *moves[turn], tool_call_id=f"call_{turn + 1}")
        elif any(tool.name == "submit" for tool in tools):
            output = ModelOutput.for_tool_call("mock", "submit", {"answer": answer})
        else:
            output = ModelOutput.from_content("mock", answer)
        output.usage = ModelUsage()
        return output

    return get_model("mockllm/model", custom_outputs=respond, memoize=False)


def run(task, model, **options):
    """Evaluate `task` and return its log as saved."""
    (log,) = eval(task, model=model, **{"log_dir": "logs", "display": "none", **options})
    return read_eval_log(log.location, resolve_attachments=True)
