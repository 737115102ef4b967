"""Model-written shell commands, and the starter policy's decision on them. Nothing here is run."""

import os
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import yaml

from harness.claude import setup
from harness.claude.hooks import Hooks
from harness.policy import Call

ORDINARY = yaml.safe_load(Path(__file__).with_name("ordinary.yaml").read_text())
FURTHER = yaml.safe_load(Path(__file__).with_name("further.yaml").read_text())
FORBIDDEN = yaml.safe_load(Path(__file__).with_name("forbidden.yaml").read_text())
_FILES = [".env", ".env.example", "README.md", "package.json", "src/app.py", "tests/test_app.py", "packages/core/a.js"]
_FILES += ["node_modules/pad/.claude/settings.local.json"]  # Packages are published with these by mistake.


@contextmanager
def decider():
    """Set up a project in the current folder, and give a function from a call to its decision."""
    for name in _FILES:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    setup.init(Path.cwd(), "harness")
    # A scratch home would lie in the temporary folder, where writing is allowed.
    with mock.patch.dict(os.environ, HOME="/home/nobody-here"):
        policy = Hooks(Path.cwd()).policy
        yield lambda tool, **arguments: policy.decide(Call(tool, arguments, cwd=os.getcwd()), policy.new_flow())
