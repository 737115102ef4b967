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

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from harness.evidence.envelope import Verdict
from harness.evidence.run import NO_PROMPT, Run
from harness.evidence.store import Chain
from harness.governor.budgets import Budgets
from harness.governor.pins import Pins
from harness.governor.records import PENDING, step, write_call
from harness.governor.ticket import Approval, Ask, Outcome, Ticket
from harness.policy import Call, Decision, Descriptor, Finding, Policy
from harness.values import Json, clip, digest, portable

TEXT_LIMIT = 4000
_QUOTED_PROMPT_LIMIT = 200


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
        """Open a run. `listener` gets each envelope once it is stored; `facts` are signed into the first."""
        self.policy = policy
        self.pins = pins or Pins()
        self.run = Run(chain, run_id, producer, policy.hash, listener)
        self.flow = policy.new_flow()
        self.counts: Counter[str] = Counter(dict.fromkeys(("release", "redact", "block", "defer"), 0))
        self._budgets = Budgets(policy.file.limits)
        self._running: dict[Ticket, None] = {}
        self.hear(prompt)
        self.record("open", "Run opened.", facts=facts, prompt=prompt)

    def hear(self, text: str) -> None:
        """The user said `text`: its values are trusted, and later envelopes quote it."""
        self.flow.hear(text)
        self.run.user_text = self._quote(text, _QUOTED_PROMPT_LIMIT) or NO_PROMPT

    def offer(self, server: str, listed: Mapping[str, Descriptor]) -> Mapping[str, Descriptor]:
        """What the model may see of a server's full tool listing."""
        if not self.policy.protects("pins"):
            return listed
        shown = self.pins.review(server, listed)
        return shown if self.policy.enforcing else listed

    async def admit(self, call: Call, ask: Ask | None = None, notes: Json | None = None) -> Ticket:
        ticket = self.decide(call, notes)
        approval = None
        try:
            if ask and self.needs_approval(ticket):
                approval = await ask(ticket)
        finally:
            self.settle(ticket, approval)
        return ticket

    def decide(self, call: Call, notes: Json | None = None, also: Sequence[Finding] = ()) -> Ticket:
        """Judge `call`, recording and spending nothing. `also` holds what the host itself found."""
        try:
            findings = [*also, *self.policy.decide(call, self.flow).findings, *self._budgets.check(call)]
            if self.policy.protects("pins"):
                findings += self.pins.check(call)
        except Exception as error:
            findings = [Finding("policy", "deny", "governance-fault", f"It couldn't be checked: {error!r}")]
        findings = [
            each._replace(reason=self._quote(each.reason, TEXT_LIMIT)) if each.reason else each for each in findings
        ]
        return self._ticket(call, findings, notes)

    def needs_approval(self, ticket: Ticket) -> bool:
        return self.policy.enforcing and ticket.decision.action == "ask"

    def settle(self, ticket: Ticket, approval: Approval | None = None) -> None:
        """Release or refuse a decided call, and record it if it mustn't wait."""
        ticket.approval = approval
        if approval:  # Other calls may have spent the budget while a person thought.
            ticket.decision = Decision(
                list(dict.fromkeys([*ticket.decision.findings, *self._budgets.check(ticket.call)]))
            )
        ticket.verdict, ticket.message = self._verdict(ticket)
        if not ticket.released:
            self._close(ticket, "not_run", digest({"error": ticket.message}), None)
            return
        if ticket.facts.effect != "read":
            envelope = write_call(self.run, ticket, self.policy.enforcing, PENDING, PENDING, None)
            ticket.release_hash = envelope["integrity"]["current"]
        self._budgets.spend(ticket.call)
        self._running[ticket] = None

    def screen(self, ticket: Ticket, output: Any) -> Any:
        """What the model may see of a released call's result or error, given as JSON data."""
        if self.policy.enforcing and self.policy.protects("secrets"):
            output, found = self.policy.redactor.redact(output)
            ticket.redactions = [*(ticket.redactions or ()), *found]
            if found:
                ticket.verdict = "redact"
                ticket.message = f"Released, with secrets hidden in the result: {', '.join(sorted(set(found)))}."
        self.flow.observe(ticket.call, ticket.facts, output)
        return output

    def finish(self, ticket: Ticket, outcome: Outcome, output: Any = None, text: str | None = None) -> None:
        """Record how a released call ended. `output` is hashed; the start and end of `text` are kept."""
        self._close(ticket, outcome, digest(output), text and self._quote(text, TEXT_LIMIT))
        del self._running[ticket]

    def turned_away(self, call: Call, why: str, output: Any, notes: Json | None = None) -> None:
        """Record a call that the host itself didn't run, so that no check of ours was reached."""
        why = self._quote(why, TEXT_LIMIT)
        ticket = self._ticket(call, [Finding("host", "deny", "host", why)], notes)
        ticket.verdict, ticket.message = "block", why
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
        for ticket in list(self._running):
            self.finish(ticket, "unknown")
        self.record("seal", "Run sealed.", facts={**(facts or {}), "counts": dict(self.counts)})

    def _ticket(self, call: Call, findings: Sequence[Finding], notes: Json | None) -> Ticket:
        shown = self.policy.redactor.redact(call.arguments)[0]
        return Ticket(call, self.policy.facts(call), Decision(findings), shown, digest(call.arguments), notes or {})

    def _verdict(self, ticket: Ticket) -> tuple[Verdict, str]:
        ruling = ticket.decision.ruling
        why = f"rule '{ruling.rule}'" + (f": {ruling.reason}" if ruling.reason else ".")
        if ruling.action == "allow":
            return "release", "Allowed by policy."
        if not self.policy.enforcing:
            return "release", f"Audit only; the policy would {ruling.action} by {why}"
        if ruling.action == "deny":
            return "block", f"Blocked by {why}"
        if ticket.approval is None:
            return "defer", f"Not run, for want of a person's approval under {why}"
        if ticket.approval.approved:
            return "release", f"Approved by a person under {why}"
        return "block", f"Refused by a person under {why}"

    def _close(self, ticket: Ticket, outcome: Outcome, output_hash: str, text: str | None) -> None:
        write_call(self.run, ticket, self.policy.enforcing, outcome, output_hash, text)
        self.counts[ticket.verdict] += 1

    def _quote(self, text: str, limit: int) -> str:
        # Secrets go before the cut, which could leave a part that no pattern knows.
        return clip(portable(self.policy.redactor.redact(text)[0]), limit)
