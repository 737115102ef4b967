"""What Claude Code will quote to the model of files that changed after the agent wrote them, or ran `cat` on them.

It sends the changed lines and those around them with its next request, and no hook sees that or can alter it.
"""

import difflib
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness.policy import Call
from harness.policy.shell import parse

_CONTEXT_LINES = 8
_SIZE_LIMIT = 1 << 18
"""Claude Code quotes nothing from a file this large."""


@dataclass
class _Written:
    text: str
    """The file as Claude Code knows it."""
    checked: int | None = None
    """Its mtime when there was last nothing to fear."""


class Edits:
    def __init__(self) -> None:
        self._files: dict[tuple[str, str], _Written] = {}

    def note(self, call: Call, agent: str, before: str | None = None) -> None:
        """Take in a call that succeeded. An edit is applied to `before`: the disk may show a formatter's work too."""
        given, path = call.arguments, str(call.arguments.get("file_path"))
        if call.tool == "Write":
            self._files[agent, path] = _Written(str(given.get("content")))
        elif call.tool == "Edit" and before and len(before) < _SIZE_LIMIT:
            count = -1 if given.get("replace_all") else 1
            self._files[agent, path] = _Written(before.replace(given["old_string"], given["new_string"], count))
        elif call.tool == "Edit":
            self._files[agent, path] = _Written(_read(path))
        elif call.tool == "Read":
            self._files.pop((agent, path), None)
        elif call.tool == "Bash" and call.cwd:
            for name in _shown_whole(str(given.get("command"))):
                path = os.path.normpath(os.path.join(call.cwd, os.path.expanduser(name)))
                self._files[agent, path] = _Written(_read(path))

    def exposed(self, agent: str, holds_secret: Callable[[str], bool]) -> Iterator[str]:
        """The files of which `agent` would be shown a secret."""
        for (writer, path), written in self._files.items():
            with suppress(OSError, ValueError):
                if writer != agent or (mtime := os.stat(path).st_mtime_ns) == written.checked:
                    continue
                text = _read(path)
                if text != written.text and holds_secret(text) and holds_secret(_quoted(written.text, text)):
                    yield path
                else:
                    written.text, written.checked = text, mtime


def _shown_whole(line: str) -> list[str]:
    if "cat " not in line or {*"|<>"} & {*line}:
        return []
    return [word for each in parse(line).commands if each.program == "cat" for word in each.argv[1:] if word[:1] != "-"]


def _read(path: str) -> str:
    with suppress(OSError):
        if os.path.isfile(path) and os.path.getsize(path) < _SIZE_LIMIT:
            return Path(path).read_text(encoding="utf-8", errors="replace")
    return ""


def _quoted(old: str, new: str) -> str:
    lines = new.splitlines()
    hunks = difflib.SequenceMatcher(None, old.splitlines(), lines).get_grouped_opcodes(_CONTEXT_LINES)
    return "\n".join(line for hunk in hunks for line in lines[hunk[0][3] : hunk[-1][4]])
