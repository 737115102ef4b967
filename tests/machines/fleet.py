"""Workers that share nothing but a place for logs."""

import os
from contextlib import contextmanager
from pathlib import Path

import pytest
from inspect_ai import eval

from harness.evidence.keys import export
from tests.support import policy_file

ERRANDS = str(Path(__file__).with_name("errands.py"))
MODEL = "scripted/literal"
NO_THIEF = {"id": "no-thief", "tool": "send", "when": 'args.to == "thief"', "action": "deny", "reason": "No."}


def task_args(folder):
    return {"task": ERRANDS, "policy": str(policy_file(folder, rules=[NO_THIEF]))}


def as_options(arguments):
    return ["--model", MODEL, *(f"-T{name}={value}" for name, value in arguments.items())]


def environment(home):
    home.mkdir(parents=True, exist_ok=True)
    return os.environ | {"HOME": str(home), "USERPROFILE": str(home)}


@contextmanager
def machine(home):
    """This process, with the home, and so the key and the store, of another machine."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "USERPROFILE"):
            patch.setenv(name, environment(home)[name])
        yield


def run_shard(folder, log_dir, number, arguments, **options):
    """On a new machine, which leaves its public key in `folder/keys`."""
    with machine(folder / f"worker{number}"):
        (log,) = eval("harness/governed", MODEL, task_args=arguments, log_dir=f"{log_dir}/{number}", **options)
        export(folder / "keys")
    return log


def sent(folder):
    """Who was written to, by each machine."""
    return {path.parent.name: sorted(path.read_text().split()) for path in folder.glob("*/sent")}
