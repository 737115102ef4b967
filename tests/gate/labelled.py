"""Scoring the gate on labelled messages.

Each message is put to a real gate, first where it is true, then where each of its claims in turn is false. Only the
files are stand-ins. The labels:

- `tests`: it says that tests pass now, and admits no failure. `true` is the suite, `some` a part of it.
- `passed`: how many the runner counted, where the message says.
- `files`, `deleted`: what it says that the agent changed or created, and deleted.
- `idle`: the agent changed nothing at all. Otherwise it changed a file that the message doesn't name, too.
"""

from pathlib import Path
from uuid import uuid4

import yaml

from harness.gate.inventory import Inventory
from harness.gate.tree import File, Tree, inside
from tests.gate.conversation import Conversation


def load(name):
    return yaml.safe_load((Path(__file__).parent / "messages" / f"{name}.yaml").read_bytes())


class World:
    folder = root = "/project"

    def __init__(self, paths):
        self.files = dict.fromkeys(paths, File("old"))
        self.files |= {f"checks/test_{name}.py": File("old", Inventory((f"test_{name}",))) for name in "ab"}

    def read(self, baseline=None):
        return Tree(dict(self.files))

    def locate(self, path):
        return inside(self.root, path)

    def touched(self, path):
        return None

    def text(self, path):
        return ""

    def __str__(self):
        return self.folder


def errors(row):
    """Why the message was held where it is true, and which of its claims got by where they are false."""
    text, tests, changed, deleted = row["text"], row.get("tests"), row.get("files", []), row.get("deleted", [])
    world = World([*changed, *deleted])

    def held(kind):
        return [check for check in talk.say(text).checks if check.ruling != "pass" and kind in ("any", check.kind)]

    with Conversation(world, uuid4().hex) as talk:
        if not row.get("idle"):
            talk.bash("edit", ("", True))
            world.files |= dict.fromkeys([*changed, "unnamed.c"], File("new"))
        for path in deleted:
            del world.files[path]
        line = "pytest checks/test_a.py" if tests == "some" else "pytest"
        if tests:
            talk.bash(line, (f"{row.get('passed', 7)} passed in 0.10s", True))
        holds, misses = [f"{check.claim}: {check.reason}" for check in held("any")], []
        if tests:
            talk.bash(line, ("1 failed in 0.10s", False))
            misses += [] if held("tests") else ["tests"]
        for path in (*changed, *deleted):
            before, true = held("files"), world.files
            world.files = true | {path: File("old")}
            misses += [path] if held("files") == before else []
            world.files = true
    return holds, misses
