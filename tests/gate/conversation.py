"""A host that runs real commands under a governor and a gate."""

import os
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

from harness.evidence.store import Chain
from harness.gate import Gate
from harness.governor import Governor
from harness.policy import Call, Policy
from harness.policy.models import PolicyFile

TESTS = """import unittest
import app

class Tests(unittest.TestCase):
    def test_add(self):
        self.assertEqual(app.add(1, 1), 2)

    def test_zero(self):
        self.assertEqual(app.add(0, 0), 0)
"""
GOOD, BAD = "def add(a, b):\n    return a + b\n", "def add(a, b):\n    return a * b + 0\n"
ENVIRONMENT = {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "PYTHONPATH": ".",
    "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
    **{f"GIT_{role}_{part}": "dev@example.test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")},
}


def shell(folder, line):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(["bash", "-c", line], cwd=folder, env=os.environ | ENVIRONMENT, **options)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def make_project(folder, git=True):
    other = "def test_other():\n    pass\n"
    write(folder, {"app.py": GOOD, "test_app.py": TESTS, "test_other.py": other, "README.md": "App\n"})
    if git:
        write(folder, {".gitignore": "*.log\nlocal.yaml\n"})
        assert shell(folder, "git init -q && git add -A && git commit -qm Start").returncode == 0
    return folder


def make_policy(**content):
    return Policy(PolicyFile.model_validate({"tools": {"Bash": {"shell": ["command"]}}, **content}))


class Conversation:
    def __init__(self, folder, trace="talk", witnessed=True, **policy):
        self.folder, self.witnessed = folder, witnessed
        self.policy, self.chain = make_policy(**policy), Chain(trace)
        self.gate = Gate(self.policy, folder)
        self.governor = Governor(self.policy, self.chain, uuid4().hex, "test", facts=self.gate.opening())

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.governor.seal()
        self.chain.close()

    def bash(self, line, played=None, **arguments):
        """Run `line`, or record it as if it had given `played`: its output and whether it succeeded."""
        call = Call("Bash", {"command": line, **arguments}, uuid4().hex, cwd=str(self.folder))
        ticket = self.governor.decide(call)
        self.governor.settle(ticket)
        assert ticket.released, ticket.message
        if self.witnessed:
            self.gate.before(ticket)
        if played is None:
            ran = shell(self.folder, line)
            played = ran.stdout, ran.returncode == 0
        if self.witnessed:
            self.gate.after(ticket, *played)
        self.governor.finish(ticket, "error" if played[1] is False else "ok", played[0], played[0])
        return ticket.notes.get("test_run")

    def green(self, line="python -m unittest"):
        return self.bash(line, ("Ran 2 tests in 0.001s\n\nOK\n", True))

    def red(self, line="python -m unittest"):
        return self.bash(line, ("Ran 2 tests in 0.001s\n\nFAILED (failures=1)\n", False))

    def write(self, **files):
        write(self.folder, {name.replace("_py", ".py"): text for name, text in files.items()})

    def say(self, message, again=False):
        return self.gate.check_final(self.governor, message, again)
