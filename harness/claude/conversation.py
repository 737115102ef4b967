"""One conversation's run in this process: its governor, and keeping that in step with the transcript.

Theory of operation. The trace is named after the conversation, so a resumed one adds a run to the same chain. No state
is saved between runs. The chain says what the hooks saw and the transcript what the model saw, so reading both restores
taint and budgets, also after a crash, and whatever only the transcript has is a gap.
"""

import time
import uuid
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import portalocker

from harness import settings
from harness.claude.edits import Edits
from harness.claude.events import policy_name
from harness.claude.transcript import Entry, Transcript, describe, witnessed
from harness.errors import HarnessError
from harness.evidence.envelope import stamp
from harness.evidence.store import Chain, read_chain
from harness.gate import Gate
from harness.governor import Governor, Pins, Ticket
from harness.policy import Call, Policy
from harness.values import Json, strings

HOST = "claude-code"
_HANDOVER_SECONDS = 2


class Conversation:
    def __init__(self, id: str, transcript: Path, project: Path, policy: Policy, pins: Pins) -> None:
        self.id = settings.folder_name(id, "conversation id")
        self.tickets: dict[str, Ticket] = {}
        """Calls that were let through, until a hook tells how they ended."""
        self.seen: set[str] = set()
        """Calls and prompts that this run's hooks saw."""
        self.leaks: dict[str, str] = {}
        """By subagent, or "" for the main agent: the tool whose result put a secret where it can't be replaced."""
        self.notices: list[str] = []
        """For the user, at the next chance."""
        self.woken: set[str] = set()
        """Turns in which a machine submitted a prompt."""
        self.sent_back = Counter[str]()
        """By turn: how often its final message was sent back."""
        self.transcript = Transcript(transcript)
        self.edits = Edits()
        self._scheduled: set[str] = set()
        self._earlier: dict[str, str | None] = {}
        self._gaps: list[Entry] = []
        self._forked_before = 0.0 if transcript.exists() else time.time()
        with ExitStack() as stack:
            chain = Chain(settings.trace_id(id))
            stack.callback(chain.close)
            try:
                stack.enter_context(portalocker.Lock(chain.folder / f".{id}.lock", timeout=_HANDOVER_SECONDS))
            except portalocker.LockException:
                fix = "Close it there, or start this one with --fork-session."
                raise HarnessError(f"This conversation is open in another Claude Code process. {fix}") from None
            self.gate = Gate(policy, project)
            facts = {"host": HOST, "conversation": id, "transcript": str(transcript), "project": str(project)}
            run = f"{id}/{uuid.uuid4().hex[:8]}"
            self.governor = Governor(policy, chain, run, HOST, pins=pins, facts=facts | self.gate.opening())
            self._resume(read_chain(chain.folder.parent, chain.trace_id))
            self.catch_up()
            self._resources = stack.pop_all()

    def accounts_for(self, id: str) -> bool:
        return id in self.seen or id in self._earlier

    def carries_on(self, turn: str) -> bool:
        """Whether `turn` follows on from an earlier run with no person's doing."""
        return turn in self._earlier or (turn in self.woken and bool(self._earlier))

    def note_schedule(self, call: Call) -> None:
        """A prompt that the agent schedules comes back looking like the user's, also after resuming."""
        if call.tool in ("CronCreate", "ScheduleWakeup"):
            self._scheduled.update(map(str.strip, strings(call.arguments)))

    def scheduled(self, prompt: str) -> bool:
        return prompt.strip() in self._scheduled

    def hide(self, value: object) -> tuple[object, list[str]]:
        """`value` as the policy would let the model see it, and the kinds of secret hidden."""
        policy = self.governor.policy
        return policy.redactor.redact(value) if policy.enforcing and policy.protects("secrets") else (value, [])

    def holds_secret(self, text: str) -> bool:
        return bool(self.hide(text)[1])

    def catch_up(self) -> None:
        """Take in what the transcript has gained."""
        missed, inherited = [], []
        for entry in self.transcript.news():
            if ticket := self.tickets.pop(entry.id, None):
                if entry.ended and not ticket.closed:
                    missed.append(entry)
                self._close_unreported(ticket, entry)
            elif entry.id not in self.seen and entry.ran:
                if entry.id not in self._earlier and (entry.copied or entry.at < self._forked_before):
                    inherited.append(entry.id)
                    self._earlier[entry.id] = None
                elif entry.id not in self._earlier:
                    missed.append(entry)
                self._recall(entry)
        if inherited:
            reason = "Forked from another conversation, whose trace holds what came before."
            self.governor.record("fork", reason, facts={"entries": inherited})
        self.record_gap(missed)

    def inherit_leaks(self, source: Path) -> None:
        """A fork sends all that its source held to the model before any of it is in its own transcript."""
        for entry in Transcript(source).news():
            if not entry.agent and self.holds_secret(entry.text):
                self.leaks[""] = policy_name(entry.tool)

    def record_gap(self, missed: list[Entry]) -> None:
        if missed:
            ids = [entry.id for entry in missed]
            self.governor.record("gap", describe(missed), verdict="block", facts={"missed": ids})
            self._gaps += missed
            self.seen.update(ids)
            self.notices.append(f"{describe(missed)} Its trace won't verify as complete.")

    def close(self) -> None:
        with self._resources:
            self.catch_up()
            if not self.tickets:  # Else they are waiting in line behind a call that the hooks did see.
                unanswered = self.transcript.unanswered.values()
                self.record_gap([entry for entry in unanswered if not self.accounts_for(entry.id)])
            if self._gaps:
                self.governor.seal({"coverage": "gaps", "incomplete": describe(self._gaps)})
            else:
                checked = self.transcript.started and self.transcript.path.exists()
                self.governor.seal({"coverage": "complete" if checked else "not_checked"})

    def _resume(self, envelopes: Iterable[Json]) -> None:
        governor, last_policy = self.governor, None
        for envelope in envelopes:
            own = stamp(envelope)
            if not own.get("run", "").startswith(f"{self.id}/") or own["run"] == governor.run.id:
                continue
            self._earlier |= dict.fromkeys([*witnessed(own), *own.get("missed", ())], own.get("tool"))
            last_policy = own["policy"]
            if own["kind"] == "prompt" and own["by"] == "person":
                governor.hear(envelope["input"]["user_text"])
            elif own["kind"] == "prompt":
                governor.flow.taint("a report from a background task")
        if last_policy and self._forked_before:
            self._forked_before = 0.0
            governor.flow.taint("the conversation before it was resumed")
        if last_policy not in (None, governor.policy.hash):
            self.notices.append("The policy has changed since this conversation last ran.")

    def _recall(self, entry: Entry) -> None:
        if entry.tool:
            arguments = entry.arguments if isinstance(entry.arguments, dict) else {}
            call = Call(self._earlier.get(entry.id) or policy_name(entry.tool), arguments, entry.id)
            self.governor.recall(call, entry.text, entry.at)
            self.note_schedule(call)
            self.edits.note(call, entry.agent)
            if entry.id in self._earlier and self.holds_secret(entry.text):
                self.leaks[entry.agent] = call.tool

    def _close_unreported(self, ticket: Ticket, entry: Entry) -> None:
        """No hook follows a call that Claude Code's own permissions refuse, or that the user interrupts."""
        if ticket.closed:
            return
        if entry.ran or entry.refused_by_person:
            self.governor.answered(ticket, entry.ran)
        if entry.ran:
            self.governor.flow.observe(ticket.call, ticket.facts, entry.text)
            if self.holds_secret(entry.text):
                self.leaks[entry.agent] = ticket.call.tool
        self.governor.finish(ticket, "unknown" if entry.ran else "not_run", self.hide(entry.text)[0], entry.text)
