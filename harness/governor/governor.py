"""The one place where things are decided, for one run of one agent.

Theory of operation. An adapter takes each call through these steps:

    ticket = await governor.admit(call, ask)        # decide, ask a person if need be, settle
    if not ticket.released: tell the model ticket.message, and stop
    output = governor.screen(ticket, run the call)  # hide secrets, note where values came from
    governor.finish(ticket, "ok", output)

A refusal, and the release of anything that may have an effect, are stored before `admit` returns. If they can't be,
it raises, and the adapter has no ticket to act on. Nothing here awaits between checking a budget and spending it, so
limits are exact under parallel calls.
"""

import os
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from harness import diagnostics
from harness.errors import HarnessError, StoreError
from harness.evidence.envelope import Verdict
from harness.evidence.run import NO_PROMPT, Run
from harness.evidence.store import Chain
from harness.governor import approvals
from harness.governor.describe import visible
from harness.governor.halt import Halt
from harness.governor.pins import Pins
from harness.governor.records import DEPTH_LIMIT, PENDING, recordable, step, without_inline_data, write_call
from harness.governor.ticket import Approval, Ask, Outcome, Ticket
from harness.policy import Call, Decision, Descriptor, Finding, Policy
from harness.policy.authoring.check import mismatches
from harness.policy.budgets import Budgets
from harness.policy.models import ToolFacts
from harness.values import Json, clip, digest, portable, sha256

TEXT_LIMIT = 4000
_QUOTED_PROMPT_LIMIT = 200
_UNKNOWN = ToolFacts()


class Governor:
    def __init__(
        self,
        policy: Policy,
        chain: Chain,
        run_id: str,
        producer: str,
        *,
        pins: Pins | None = None,
        listener: Callable[[Json], None] | None = None,
        prompt: str = "",
        facts: Mapping[str, Any] | None = None,
    ) -> None:
        """Open a run. `listener` gets each envelope once it is stored; `facts` are signed into the first.

        A `client` among them names who is served, and keeps their approvals from other clients.
        """
        shared = pins or Pins(policy)
        self.policy = policy
        self.pins = shared.for_run(policy)
        self.run = Run(chain, run_id, producer, policy.hash, listener)
        self.flow = policy.new_flow()
        self.counts: Counter[str] = Counter(dict.fromkeys(("release", "redact", "block", "defer"), 0))
        self._budgets = Budgets(policy.file.limits)
        self._halt = Halt(chain.folder)
        self._refusals: deque[bool] = deque(maxlen=policy.file.anomaly.window)
        self._reported: set[Finding] = set()
        self._open: dict[Ticket, None] = {}
        self._store_failed = False
        self._client = (facts or {}).get("client")
        self.hear(prompt)
        self.record("open", "Run opened.", facts=facts, prompt=prompt)
        self._record_pins(shared)

    def hear(self, text: str) -> None:
        """The user said `text`: its values are trusted, and later envelopes quote it."""
        self.flow.hear(text)
        self.run.user_text = self._quote(text, _QUOTED_PROMPT_LIMIT) or NO_PROMPT

    def offer(self, server: str, listed: Mapping[str, Descriptor]) -> Mapping[str, Descriptor]:
        """What the model may see of a server's full tool listing. Tools that are held or flagged are recorded."""
        shown = self.pins.offer(server, listed)
        self._record_pins(self.pins)
        if self.policy.source and self.pins.first_report(f"names of {server}"):
            problems = mismatches(self.policy.file, {f"{server}/{tool}": each for tool, each in shown.items()})
            for why in dict.fromkeys(visible(problem.message) for problem in problems):
                diagnostics.warn("policy doesn't fit a server", trace_id=self.run.chain.trace_id, why=why)
        return shown

    async def admit(self, call: Call, ask: Ask | None = None, notes: Json | None = None) -> Ticket:
        """Decide a call, ask a person if need be, and settle it."""
        ticket = self.decide(call, notes)
        try:
            await self.resolve(ticket, ask)
        except BaseException as error:
            if ticket in self._open:
                self.finish(ticket, "not_run" if isinstance(error, Exception) else "cancelled")
            raise
        return ticket

    async def resolve(self, ticket: Ticket, ask: Ask | None = None) -> None:
        """Ask a person if need be, and settle. If this is cancelled, `finish` or else `seal` records the call."""
        approval = None
        if ask and self.needs_approval(ticket):
            self.asking(ticket)
            approval = await ask(ticket)
        self.settle(ticket, approval)

    def decide(self, call: Call, notes: Json | None = None, also: Sequence[Finding] = ()) -> Ticket:
        """Judge `call` by pins and policy, recording and spending nothing. `also` holds what the host itself found."""
        try:
            pin, pinned = self.pins.check(call)
            judged = call if pinned is call.descriptor else replace(call, descriptor=pinned)
            facts = self.policy.facts(judged)
            findings = [*also, *self.policy.decide(judged, self.flow).findings]
            if pin:
                findings.insert(0 if pin.action == "deny" else len(findings), pin)
        except Exception as error:
            facts, findings = _UNKNOWN, [*also, _fault(error)]
        return self._ticket(call, facts, findings, notes)

    def needs_approval(self, ticket: Ticket) -> bool:
        """Whether to ask: the policy says so, no halt or limit says no, and `harness approve` hasn't answered."""
        if self._held(ticket):
            self._check_standing(ticket)
        return self._held(ticket) and not approvals.granted(self._fingerprint(ticket), _asking_rules(ticket))

    def asking(self, ticket: Ticket) -> None:
        """A person is being asked. Unless `settle` follows, `finish` or `seal` records the call as unanswered."""
        ticket.message = f"Not run: it ended before a person answered under {_why(ticket)}"
        self._open[ticket] = None

    def settle(self, ticket: Ticket, approval: Approval | None = None) -> None:
        """Release or refuse a decided call, and record it if it mustn't wait."""
        if ticket.closed or ticket.spent_at is not None:
            raise HarnessError(f"Call {ticket.call.id} has already been settled.")
        self._check_standing(ticket)
        if approval is None and self._held(ticket):
            given = approvals.take(self._fingerprint(ticket), _asking_rules(ticket))
            approval = Approval(True, given["by"], given["at"]) if given else None
        ticket.approval = approval
        ticket.verdict, ticket.message = self._verdict(ticket)
        self._watch(ticket)
        if ticket.released:
            self._release(ticket, ticket.facts.effect != "read" or self._store_failed or self.run.sealed)
            return
        if ticket.verdict == "defer":
            ticket.message += self._leave_request(ticket)
        self._close(ticket, "not_run", digest({"error": ticket.message}), None)

    def delegate(self, ticket: Ticket, by: str) -> bool:
        """Leave the question to a host that asks a person `by` its own means and only tells whether the call ran.

        True: the call is on disk and its budget is set aside. `screen` or `finish` then stands for the person's yes;
        `finish(ticket, "not_run")` or `seal` ends it unanswered. See also `answered`. False: there is nothing to
        ask, and the ticket is settled.
        """
        if not self.needs_approval(ticket):
            self.settle(ticket)
            return False
        ticket.asked_by_host, ticket.message = by, f"Runs if a person approves it under {_why(ticket)}"
        self._watch(ticket)
        self._release(ticket, True)
        return True

    def answered(self, ticket: Ticket, approved: bool) -> None:
        """The host tells what the person said to a delegated call. A refusal ends it."""
        if ticket.asked_by_host:
            ticket.approval, ticket.asked_by_host = Approval(approved, ticket.asked_by_host), None
            ticket.verdict, ticket.message = self._verdict(ticket)
            if not approved:
                self.finish(ticket, "not_run")

    def screen(self, ticket: Ticket, output: Any) -> Any:
        """What the model may see of a released call's result or error, given as JSON data."""
        self.answered(ticket, True)
        if self.policy.enforcing and self.policy.protects("secrets"):
            output, found = self.policy.redactor.redact(output)
            ticket.redactions = [*(ticket.redactions or ()), *found]
            if found:
                ticket.verdict = "redact"
                ticket.message = f"Released, with secrets hidden in the result: {', '.join(sorted(set(found)))}."
        self.flow.observe(ticket.call, ticket.facts, output)
        return output

    def finish(self, ticket: Ticket, outcome: Outcome, output: Any = None, text: str | None = None) -> None:
        """Record how a call ended, unless that is on record. `output` is hashed; the ends of `text` are kept."""
        if ticket.closed:
            return
        if outcome in ("ok", "error"):
            self.answered(ticket, True)
        elif ticket.asked_by_host and outcome == "not_run":
            ticket.message = f"Not run, for want of a person's approval under {_why(ticket)}"
        # Where the result held no secret, cutting first can't leave a part of one, and saves a second search.
        quoted = text and self._quote(clip(text, TEXT_LIMIT) if ticket.redactions == [] else text, TEXT_LIMIT)
        if text and quoted != text:
            ticket.notes = {"text_hash": sha256(text.encode(errors="backslashreplace")), **ticket.notes}
        self._close(ticket, outcome, digest(output), quoted)
        if outcome == "not_run" and ticket.spent_at is not None:
            self._budgets.refund(ticket.call.tool, ticket.spent_at)

    def recall(self, call: Call, output: Any, at: float | None = None) -> None:
        """Take in a call that ran before this run took over the conversation, at Unix time `at`. Records nothing."""
        self._budgets.spend(call.tool, at or 0.0)
        self.flow.observe(call, self.policy.facts(call), output)

    def turned_away(self, call: Call, why: str, output: Any, notes: Json | None = None) -> None:
        """Record a call that the host itself didn't run, so that no check of ours was reached."""
        ticket = self._ticket(call, _UNKNOWN, [Finding("host", "deny", "host", why)], notes)
        ticket.verdict, ticket.message = "block", ticket.decision.findings[-1].reason
        write_call(self.run, ticket, True, "not_run", digest(output), None)
        self.counts["block"] += 1

    def record(
        self,
        kind: str,
        reason: str,
        *,
        verdict: Verdict = "release",
        findings: Sequence[Finding] = (),
        text: str | None = None,
        facts: Mapping[str, Any] | None = None,
        prompt: str | None = None,
    ) -> Json:
        """Record something that isn't a tool call. `prompt` is quoted at full length in this envelope alone."""
        steps = [step(finding, self.policy.enforcing) for finding in findings]
        reason, steps, text, facts = self.policy.redactor.redact([reason, steps, text, facts])[0]
        short = self.run.user_text
        self.run.user_text = self._quote(prompt or "", TEXT_LIMIT) or short
        try:
            return self.run.write(kind, reason, verdict=verdict, steps=steps, text=text, facts=facts)
        finally:
            self.run.user_text = short

    def seal(self, facts: Mapping[str, Any] | None = None) -> None:
        """End the run. A call that is still under way is recorded with its outcome unknown."""
        for ticket in list(self._open):
            self.finish(ticket, "unknown" if ticket.released else "not_run")
        self.record("seal", "Run sealed.", facts={**(facts or {}), "counts": dict(self.counts)})

    def _ticket(self, call: Call, facts: ToolFacts, findings: Sequence[Finding], notes: Json | None) -> Ticket:
        kept, whole = recordable(call.arguments)
        if not whole:
            reason = f"The arguments are nested more than {DEPTH_LIMIT} deep."
            findings = [Finding("arguments", "deny", "too-deep", reason), *findings]
        try:
            input_hash = digest(call.arguments)
        except RecursionError:
            input_hash = digest(kept)
        shown, *reasons = self.policy.redactor.redact([kept, *(each.reason for each in findings)])[0]
        findings = [
            each if (quoted := reason and _fitted(reason, TEXT_LIMIT)) == each.reason else each._replace(reason=quoted)
            for each, reason in zip(findings, reasons, strict=True)
        ]
        return Ticket(call, facts, Decision(findings), shown, input_hash, notes or {})

    def _record_pins(self, pins: Pins) -> None:
        for server, findings in pins.findings.items():
            if not (news := [finding for finding in findings if finding not in self._reported]):
                continue
            held = self.policy.enforcing and any(finding.action == "deny" for finding in news)
            reason = self._quote(" ".join(finding.reason for finding in news), TEXT_LIMIT)
            self.record("pins", reason, verdict="block" if held else "release", findings=news, facts={"server": server})
            self._reported.update(news)
            if self.pins.first_report(reason):
                diagnostics.warn("tools held or flagged", trace_id=self.run.chain.trace_id, why=visible(reason))

    def _check_standing(self, ticket: Ticket) -> None:
        """Add, or bring up to date, the findings that change with time: halt and budgets."""
        try:
            halted = self._halt.check()
        except HarnessError as error:
            halted = _fault(error)._replace(check="halt")
        limits = self._budgets.check(ticket.call.tool)
        if halted or limits:
            kept = [each for each in ticket.decision.findings if each.check not in ("halt", "limits")]
            first = [halted._replace(reason=self._quote(halted.reason, TEXT_LIMIT))] if halted else []
            ticket.decision = Decision([*first, *kept, *dict.fromkeys(limits)])

    def _held(self, ticket: Ticket) -> bool:
        return self.policy.enforcing and ticket.decision.action == "ask"

    def _verdict(self, ticket: Ticket) -> tuple[Verdict, str]:
        ruling = ticket.decision.ruling
        if ruling.action == "allow":
            return "release", "Allowed by policy."
        why = _why(ticket)
        if not self.policy.enforcing and ruling.check != "halt":
            return "release", f"Audit only; the policy would {ruling.action} by {why}"
        if ruling.action == "deny":
            return "block", f"Blocked by {why}"
        if ticket.approval is None:
            return "defer", f"Not run, for want of a person's approval under {why}"
        if ticket.approval.approved:
            return "release", f"Approved by a person under {why}"
        return "block", f"Refused by a person under {why}"

    def _watch(self, ticket: Ticket) -> None:
        """Raise the anomaly flag on a call that follows, or completes, a cluster of refusals."""
        self._refusals.append(not ticket.released and not ticket.asked_by_host)
        if (count := sum(self._refusals)) >= self.policy.file.anomaly.refusals:
            ticket.anomaly = f"{count} of the last {len(self._refusals)} calls were refused."

    def _release(self, ticket: Ticket, ahead: bool) -> None:
        if ahead:
            envelope = write_call(self.run, ticket, self.policy.enforcing, PENDING, PENDING, None)
            ticket.release_hash = envelope["integrity"]["current"]
        self.flow.release(ticket.call, ticket.facts)
        ticket.spent_at = time.time()
        self._budgets.spend(ticket.call.tool, ticket.spent_at)
        self._open[ticket] = None

    def _fingerprint(self, ticket: Ticket) -> str:
        """What a grant is tied to: the call, whose it is, where it runs, and under which policy and servers."""
        call = ticket.call
        where = [call.cwd or os.getcwd(), call.sandboxed, str(self.pins.book.subject), self._client]
        return digest([call.tool, ticket.input_hash, where, self.policy.hash])

    def _leave_request(self, ticket: Ticket) -> str:
        about = {
            "tool": ticket.call.tool,
            "arguments": ticket.shown_arguments,
            "cwd": ticket.call.cwd or os.getcwd(),
            "trace": self.run.chain.trace_id,
            "client": self._client,
            "rules": _asking_rules(ticket),
            "reasons": [each.reason for each in ticket.asking if each.reason],
        }
        try:
            id = approvals.request(self._fingerprint(ticket), about)
        except StoreError as error:
            diagnostics.warn("deferred call can't be approved", trace_id=self.run.chain.trace_id, cause=str(error))
            return ""
        return f" The user can allow this exact call once with `harness approve {id}`; then repeat it."

    def _close(self, ticket: Ticket, outcome: Outcome, output_hash: str, text: str | None) -> None:
        self._store_failed = True  # Until a record gets through, even a read is written down before it runs.
        write_call(self.run, ticket, self.policy.enforcing, outcome, output_hash, text)
        self._store_failed = False
        ticket.closed = True
        self._open.pop(ticket, None)
        self.counts[ticket.verdict] += 1

    def _quote(self, text: str, limit: int) -> str:
        # Secrets go before the cut, which could leave a part that no pattern knows.
        return _fitted(self.policy.redactor.redact(text)[0], limit)


def _fitted(text: str, limit: int) -> str:
    return clip(portable(without_inline_data(text)), limit)


def _why(ticket: Ticket) -> str:
    """The rule that decides. Of a held call, every rule that holds it: one answer covers them all."""
    ruling = ticket.decision.ruling
    named = ticket.asking if ruling.action == "ask" else [ruling]
    return " And under ".join(f"rule '{each.rule}'" + (f": {each.reason}" if each.reason else ".") for each in named)


def _asking_rules(ticket: Ticket) -> list[str]:
    return sorted({finding.rule for finding in ticket.asking})


def _fault(error: Exception) -> Finding:
    return Finding("policy", "deny", "governance-fault", f"It couldn't be checked: {error!r}")
