"""Counting what the envelopes of one trace or log say."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from harness.evidence.models import Envelope
from harness.evidence.verify import Report
from harness.report.sections import Cell
from harness.values import canonical

OUTCOMES = {"release": "released", "redact": "redacted", "block": "blocked", "defer": "deferred"}
WOULD_STOP = "would stop"
"""Released by an audit policy that would otherwise have stopped it."""
UNGOVERNED = "ungoverned"
NO_RULE = "(no rule)"
MOST_REFUSALS = 50


@dataclass
class Tally:
    name: str
    evidence: Report | None = None
    about: dict[str, Cell] = field(default_factory=dict)
    by_tool: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    by_rule: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    claims: Counter[str] = field(default_factory=Counter)
    refusals: list[list[Cell]] = field(default_factory=list)
    policies: dict[str, None] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    scores: dict[tuple[str, str], Cell] = field(default_factory=dict)
    """By sample and scorer."""
    _unfinished: dict[tuple[str, str], tuple[Envelope, str]] = field(default_factory=dict)

    def add(self, envelope: Envelope, where: str) -> None:
        """A call may have several envelopes. Its last one counts."""
        own = envelope.own
        if own:
            self.policies[own.policy] = None
            self.claims.update([own.claim.verdict] if own.claim else ())
        if own and own.call is not None:
            self._unfinished[own.run, own.call] = (envelope, where)
            if own.kind not in ("call", "result"):
                return
            del self._unfinished[own.run, own.call]
        self._count(envelope, where)

    def finish(self) -> None:
        for envelope, where in self._unfinished.values():
            self._count(envelope, where)
        self._unfinished.clear()

    def _count(self, envelope: Envelope, where: str) -> None:
        decision, tool = envelope.reasoning.runtime_decision, envelope.tool
        outcome = OUTCOMES.get(decision or "", "released")
        outcome = WOULD_STOP if envelope.released and any(step.would for step in envelope.path) else outcome
        if tool:
            self.by_tool[tool][outcome] += 1
        if tool or outcome != "released" or not envelope.own:
            for rule in _rules(envelope):
                self.by_rule[rule][outcome] += 1
        if (not envelope.released or outcome == WOULD_STOP) and len(self.refusals) < MOST_REFUSALS:
            what = tool or f"({envelope.own.kind if envelope.own else 'answer'})"
            arguments = canonical(envelope.arguments).decode() if envelope.arguments else None
            self.refusals.append([where, what, _short(arguments), outcome, _short(envelope.reasoning.decision_reason)])


def _rules(envelope: Envelope) -> set[str]:
    """Those that objected, or else those that allowed it."""
    if not envelope.own:
        return set(envelope.reasoning.runtime_policy_basis or [NO_RULE])
    objected = {step.rule or step.block for step in envelope.path if step.disposition not in ("admit", "record")}
    if envelope.reasoning.runtime_decision == "redact" and envelope.tool:
        objected.add("secrets")
    return objected or {step.rule for step in envelope.path if step.rule} or {NO_RULE}


def _short(text: str | None) -> str | None:
    return text if text is None or len(text) <= 200 else text[:199] + "…"
