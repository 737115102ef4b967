from pathlib import Path

import pytest

from tests.claude.commands import FORBIDDEN, FURTHER, ORDINARY, decider


@pytest.fixture
def decide():
    with decider() as function:
        yield function


def test_under_two_percent_of_ordinary_commands_are_held(decide):
    commands = ORDINARY + FURTHER
    held = [command for command in commands if decide("Bash", command=command).action != "allow"]
    assert len(commands) >= 200 and len(held) < 0.02 * len(commands), held


@pytest.mark.parametrize("kind", FORBIDDEN)
def test_forbidden_commands_are_held(decide, kind):
    assert [command for command in FORBIDDEN[kind] if decide("Bash", command=command).action == "allow"] == []


@pytest.mark.parametrize(
    ("tool", "argument", "path", "action"),
    [
        ("Read", "file_path", "src/app.py", "allow"),
        ("Read", "file_path", "/usr/include/stdio.h", "allow"),
        ("Read", "file_path", ".env.example", "allow"),
        ("Read", "file_path", ".claude/settings.json", "allow"),
        ("Read", "file_path", ".env", "deny"),
        ("Read", "file_path", "~/.aws/credentials", "deny"),
        ("Grep", "path", ".", "allow"),
        ("Grep", "path", "~/.ssh", "deny"),
        ("Write", "file_path", "src/new.py", "allow"),
        ("Write", "file_path", ".claude/commands/review.md", "allow"),
        ("Write", "file_path", "~/.claude/plans/plan.md", "allow"),
        ("Write", "file_path", "~/.claude/projects/-app/memory/MEMORY.md", "allow"),
        ("Write", "file_path", "~/.claude/projects/-app/talk.jsonl", "deny"),
        ("Write", "file_path", "~/.bashrc", "deny"),
        ("Edit", "file_path", ".claude/settings.local.json", "deny"),
        ("NotebookEdit", "notebook_path", "/srv/other.ipynb", "deny"),
    ],
)
def test_file_tools(decide, tool, argument, path, action):
    assert decide(tool, **{argument: str(Path(path).expanduser().absolute())}).action == action
