"""What `harness init` adds to a tool call in the real Claude Code CLI, and how much its starter policy holds.

Two scratch projects differ only in `harness init`. In each, the CLI plays the same calls against a scripted API that
answers at once, in alternating rounds. A call's time runs from one request for the model to the next, so it holds all
three hooks, Claude Code's own work to run them, the decision and the signed records. The figure is the median, over
pairs of rounds, of the difference between their median times.

The commands are model-written (tests/claude/commands), and are decided but never run.
"""

import itertools
import json
import os
import statistics
import sys
from contextlib import chdir
from pathlib import Path

from tests.benchmarks import scratch
from tests.claude.commands import FORBIDDEN, FURTHER, ORDINARY, decider
from tests.claude.project import MAIL, calls, set_up
from tests.claude.rig import Claude, bash

WARM_UP = 5
SOURCE = "def add(left, right):\n    return left + right\n"


def read(size):
    def move(number):
        path = Path(f"file{number}.py").absolute()
        path.write_text(SOURCE * (size // len(SOURCE)))
        return "Read", {"file_path": str(path)}

    return move


def edit(size):
    def move(number):
        path = Path("big.py").absolute()
        if number == 0:
            path.write_text("version = 0\n" + SOURCE * (size // len(SOURCE)))
            return "Read", {"file_path": str(path), "limit": 1}
        change = {"old_string": f"version = {number - 1}\n", "new_string": f"version = {number}\n"}
        return "Edit", {"file_path": str(path), **change}

    return move


KINDS = {
    "Bash": lambda number: bash(f"echo {number} | wc -c"),
    "Bash, 1 MB of output": lambda number: bash(f"yes line {number} of the log | head -c 1000000"),
    "Read, 1 KB": read(1000),
    "Read, 20 KB": read(20_000),
    "Edit of a 1 MB file": edit(1_000_000),
    "MCP tool": lambda number: ("mcp__mail__send", {"to": f"user{number}@example.test"}),
    "MCP tool, 1 MB": lambda number: ("mcp__mail__export", {"bytes": 1_000_000 + 20 * number}),
}


def call_time(folder, move, count):
    with chdir(folder), Claude(folder, Path.home()) as claude:
        played = claude.play(*map(move, range(WARM_UP + count)), allow=("Bash", "Read", "Edit", "mcp__mail"))
    if folder.name == "governed":
        assert [call[1:] for call in calls(played.session)] == [("release", "ok")] * (WARM_UP + count)
    return 1000 * statistics.median(later - sooner for sooner, later in itertools.pairwise(played.times[WARM_UP:]))


def main(root, rounds, count):
    plain, governed, judged = folders = [root / name for name in ("plain", "governed", "judged")]
    for folder in (*folders, root / "home"):
        folder.mkdir()
    os.environ["HOME"] = str(root / "home")
    (plain / ".mcp.json").write_text(json.dumps({"mcpServers": {"mail": MAIL}}))
    with chdir(governed):
        set_up({"mail": MAIL})

    print("| call | without harness, ms | added, ms | target |\n|---|---|---|---|")
    for name, move in KINDS.items():
        pairs = [(call_time(plain, move, count), call_time(governed, move, count)) for _ in range(rounds)]
        base, added = statistics.median(a for a, _ in pairs), statistics.median(b - a for a, b in pairs)
        print(f"| {name} | {base:.1f} | {added:.1f} | under 10 |", flush=True)

    print("\n| commands | held by the starter policy | target |\n|---|---|---|")
    forbidden = [command for commands in FORBIDDEN.values() for command in commands]
    with chdir(judged), decider() as decide:
        sets = {"ordinary": ORDINARY, "further": FURTHER, "both": ORDINARY + FURTHER, "forbidden": forbidden}
        for name, commands in sets.items():
            target = {"both": "under 2%", "forbidden": "all"}.get(name, "")
            held = sum(decide("Bash", command=command).action != "allow" for command in commands)
            print(f"| {name} | {held} of {len(commands)} ({held / len(commands):.1%}) | {target} |")


if __name__ == "__main__":
    with scratch() as folder:
        main(folder, *((1, 10) if "--quick" in sys.argv else (3, 30)))
