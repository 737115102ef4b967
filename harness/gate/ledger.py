"""What the envelopes of a conversation show. Nothing gets in that doesn't verify."""

import os
import re
from collections.abc import Callable, Iterable, Set
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from harness.errors import StoreError
from harness.evidence.envelope import GENESIS, stamp
from harness.evidence.store import INDEX, read_chain
from harness.evidence.verify import Fault, Runs, check_envelope, describe
from harness.gate.runs import may_change_files, plan_run, shell_lines
from harness.gate.tree import Files
from harness.policy import Call, Policy
from harness.values import Json, clip, strings

_SHOWN_ARGUMENTS = 300
_SHOWS_HISTORY = re.compile(r"\bgit[ _](?:\S+ ){0,3}(?:diff|log|show|status|commit)|\bgh pr\b|pull_request")


class Entry(NamedTuple):
    """One envelope, in brief."""

    turn: int
    hash: str
    time: str
    kind: str
    decision: str
    reason: str
    tool: str | None
    arguments: str | None
    outcome: str | None

    @property
    def nanoseconds(self) -> int:
        return int(datetime.fromisoformat(self.time).timestamp() * 1e9)

    @property
    def reference(self) -> Json:
        return {"turn": self.turn, "hash": self.hash}


class RecordedRun(NamedTuple):
    entry: Entry
    facts: Json
    """As `Plan.record` gives them."""


class Ledger:
    def __init__(self, policy: Policy, files: Files, trusted: Set[str], is_own: Callable[[str], bool]) -> None:
        """`is_own` knows the tools that only talk to the gate."""
        self._policy, self._files, self._trusted, self._is_own = policy, files, trusted, is_own
        self.forget()

    def forget(self) -> None:
        self.fault: str | None = None
        self.entries: list[Entry] = []
        self.runs: list[RecordedRun] = []
        self.changers: list[Entry] = []
        """Released calls that may have changed something."""
        self.baselines: dict[str, tuple[Entry, Json]] = {}
        """The first for each checkout, by its root."""
        self.histories: list[str] = []
        """What git has shown the agent of changes and commits."""
        self.verdicts: list[str] = []
        self.disclosed: set[str] = set()
        """Deleted or skipped tests that an earlier final message told of."""
        self._folder: Path | None = None
        self._followed = Runs()
        self._stored: list[tuple[int, ...]] = []

    def read_run(self, envelopes: Iterable[Json], last_hash: str | None) -> None:
        """The envelopes of one run, which must end at `last_hash`."""
        self.forget()
        try:
            for envelope in envelopes:
                check_envelope(envelope, self._trusted)
                self._note(envelope)
            self.expect(last_hash)
        except Fault as fault:
            self.fault = str(fault)

    def read_store(self, folder: Path) -> None:
        """Catch up with a stored trace. What was verified before is read again only if its file has been written to."""
        rewritten = (_identity(folder, turn) != was for turn, was in enumerate(self._stored, 1))
        if self.fault or folder != self._folder or any(rewritten):
            self.forget()
        self._folder = folder
        if not self.entries and not (folder / INDEX).exists():
            return
        try:
            for envelope in read_chain(folder.parent, folder.name, after=len(self.entries)):
                head = self.entries[-1].hash if self.entries else GENESIS
                check_envelope(envelope, self._trusted)
                if (
                    envelope["integrity"]["previous"] != head
                    or stamp(envelope).get("trace", folder.name) != folder.name
                ):
                    raise Fault("hashes", f"{describe(envelope)} doesn't follow envelope {len(self.entries)}")
                self._note(envelope)
                self._stored.append(_identity(folder, len(self.entries)))
        except (Fault, StoreError) as fault:
            self.fault = str(fault)

    def expect(self, hash: str | None) -> None:
        """An envelope that the caller knows was written must be here."""
        if hash and not self.fault and not any(entry.hash == hash for entry in reversed(self.entries)):
            self.fault = "the latest envelopes are missing"

    def _note(self, envelope: Json) -> None:
        self._followed.follow(envelope)
        own, reasoning = stamp(envelope), envelope.get("reasoning") or {}
        action = (reasoning.get("model_proposed_action") or {}) if own else {}
        call = Call(action["tool"], action["arguments"]) if "tool" in action else None
        # The call may have been decided under another policy than the gate's, so the signed labels come first.
        lines = shell_lines(call, own.get("shell") or self._policy.facts(call).shell) if call else []
        entry = Entry(
            envelope["subject"]["turn_index"],
            envelope["integrity"]["current"],
            envelope["subject"]["timestamp_utc"],
            own.get("kind", "foreign"),
            reasoning.get("runtime_decision", ""),
            clip(reasoning.get("decision_reason", ""), _SHOWN_ARGUMENTS),
            call.tool if call else None,
            clip(" ".join(lines or strings(call.arguments)), _SHOWN_ARGUMENTS) if call else None,
            own.get("outcome"),
        )
        self.entries.append(entry)
        if entry.kind == "claim":
            self.verdicts.append(own["claim"]["verdict"])
            self.disclosed.update(own["claim"].get("disclosed", ()))
        if "tree" in own:
            self.baselines.setdefault(own["tree"]["root"], (entry, own["tree"]))
        if not call or entry.outcome == "not_run" or entry.decision in ("block", "defer") or self._is_own(call.tool):
            return
        if envelope["output"]["text"] and _SHOWS_HISTORY.search(" ".join(lines) or call.tool):
            self.histories.append(envelope["output"]["text"])
        plan = plan_run(self._policy, call, self._files, lines)
        if entry.kind != "release" and (plan or "test_run" in own):
            # A host that doesn't call the gate signs the command and the end of its output, but no exit status.
            status = False if entry.outcome == "error" else None
            facts = own.get("test_run") or (plan and plan.record(envelope["output"]["text"] or "", status, None, None))
            self.runs.append(RecordedRun(entry, facts or {}))
        if "read" not in (envelope["mcp_tool_audit"]["tool_permission_scope"] or ()) and may_change_files(lines, plan):
            self.changers.append(entry)


def _identity(folder: Path, turn: int) -> tuple[int, ...]:
    try:
        found = os.stat(f"{folder}{os.sep}{turn:06d}.json")
    except OSError:
        return ()
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
