"""Claude Code's own record of a conversation, which is the only witness to what happened while the hooks were off.

It is a file of JSON lines, with one more for each subagent, and is written a moment after the fact.
"""

import glob
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from harness.claude.events import NOT_A_CALL, text_of
from harness.evidence.envelope import stamp
from harness.values import Json

_UNHOOKED_TOOL = "EndConversation"
"""Claude Code tells no hook of it, and it does nothing but end the conversation."""


@dataclass
class Entry:
    """A tool call, or with no `tool`, a prompt that the model answered."""

    id: str
    at: float
    agent: str = ""
    tool: str = ""
    arguments: Any = None
    text: str = ""
    ran: bool = True
    """False only where the transcript shows that it didn't."""
    ended: bool = False
    """It ran to its end, so a hook was due."""
    refused_by_person: bool = False
    copied: bool = False
    """`/branch` took it over from another conversation."""


class Transcript:
    """Reads each line once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.unanswered: dict[str, Entry] = {}
        """Calls with no result so far."""
        self.started = False
        """Whether any message has been read."""
        self._offsets: dict[str, int] = {}
        self._prompt: Entry | None = None

    def news(self) -> Iterator[Entry]:
        if not self.path.exists():  # It moves to another project's folder when the agent enters a worktree.
            self.path = next(self.path.parent.parent.glob(f"*/{glob.escape(self.path.name)}"), self.path)
        for path in [self.path, *sorted(self.path.with_suffix("").glob("subagents/**/agent-*.jsonl"))]:
            agent = "" if path == self.path else path.stem.removeprefix("agent-")
            for line in self._lines(path):
                try:
                    yield from self._entries(json.loads(line), agent)
                except (ValueError, LookupError, TypeError, AttributeError):
                    continue  # Claude Code too skips a line that a crash tore.

    def _lines(self, path: Path) -> Iterator[bytes]:
        if not path.is_file():
            return
        with open(path, "rb") as file:
            file.seek(self._offsets.setdefault(path.name, 0))
            for line in file:
                if line.endswith(b"\n"):
                    self._offsets[path.name] += len(line)
                    yield line

    def _entries(self, row: Json, agent: str) -> Iterator[Entry]:
        if row["type"] not in ("user", "assistant"):
            return
        self.started = True
        message, at = row["message"], datetime.fromisoformat(row["timestamp"]).timestamp()
        copied = "forkedFrom" in row
        if not agent and row["type"] == "user" and row.get("turnPromptId"):
            self._prompt = Entry(row["turnPromptId"], at, copied=copied)
        elif not agent and row["type"] == "assistant" and self._prompt and message.get("model") != "<synthetic>":
            yield self._prompt
            self._prompt = None
        for block in message["content"] if isinstance(message["content"], list) else ():
            if block["type"] == "tool_use" and block["name"] != _UNHOOKED_TOOL:
                self.unanswered[block["id"]] = Entry(
                    block["id"], at, agent, block["name"], block["input"], copied=copied
                )
            elif block["type"] == "tool_result" and (entry := self.unanswered.pop(block["tool_use_id"], None)):
                yield _answered(entry, block, row)


def _answered(entry: Entry, result: Json, row: Json) -> Entry:
    entry.text, failed = text_of(result.get("content", "")), bool(result.get("is_error"))
    permission = row.get("permissionDecision") or {}
    if failed and permission.get("decision") != "accept" and row.get("toolCallEnded") != "stopped_during_run":
        entry.ran = not (permission or row.get("toolDenialKind") or entry.text.startswith(NOT_A_CALL))
    entry.ended = not failed or (entry.text.startswith("Exit code") and "interrupted" not in entry.text)
    entry.refused_by_person = permission.get("source") == "user_reject" or bool(row.get("toolDenialByPerson"))
    return entry


def fork_source(command_line: Sequence[str], folder: Path) -> Path | None:
    """The transcript that Claude Code was started to fork, which no hook is told. `folder` holds the project's."""
    words = [part for word in command_line for part in word.split("=", 1)]
    if "--fork-session" not in words:
        return None
    if {"--continue", "-c"} & {*words}:
        return max(folder.glob("*.jsonl"), key=lambda path: path.stat().st_mtime, default=None)
    return next((folder / f"{id}.jsonl" for flag, id in pairwise(words) if flag in ("--resume", "-r")), None)


def witnessed(own: Json) -> list[str]:
    """The ids of the calls and prompts that one envelope's signed fields account for."""
    return [*filter(None, (own.get("call"), own.get("turn"))), *own.get("entries", ())]


def describe(missed: list[Entry]) -> str:
    calls = [entry for entry in missed if entry.tool]
    parts = [f"{len(calls)} tool call(s), first {calls[0].tool} ({calls[0].id})"] if calls else []
    parts += [f"{len(missed) - len(calls)} prompt(s)"] if len(missed) > len(calls) else []
    return f"The hooks were off for part of the conversation: they missed {' and '.join(parts)}."


def unrecorded(envelopes: Iterable[Json]) -> str | None:
    """What the transcripts on this machine show that a chain lacks, such as a resumption with harness switched off."""
    known, paths = set(), set()
    for own in map(stamp, envelopes):
        known.update(witnessed(own))
        if own.get("kind") == "open" and own.get("transcript"):
            paths.add(own["transcript"])
    entries = (entry for path in sorted(paths) for entry in Transcript(Path(path)).news())
    missed = [entry for entry in entries if entry.ran and entry.id not in known]
    return describe(missed) if missed else None
