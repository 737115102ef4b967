"""What the gate answers."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from harness.gate.ledger import Entry
from harness.values import Json

Ruling = Literal["pass", "regenerate", "reject"]
"""`regenerate`: the evidence is missing or out of date. `reject`: it says otherwise, or doesn't verify."""

_SEVERITY = ("pass", "regenerate", "reject")
LIST_LIMIT = 50


class Check(NamedTuple):
    """One claim, held against the evidence."""

    kind: Literal["tests", "files", "weakened", "evidence"]
    claim: str
    ruling: Ruling
    reason: str
    next: str = ""
    relied_on: tuple[Entry, ...] = ()


@dataclass
class Verdict:
    checks: list[Check] = field(default_factory=list)
    unmentioned: list[str] = field(default_factory=list)
    """Changed files that the message leaves out."""
    weakened: list[str] = field(default_factory=list)
    """Tests deleted or skipped since the conversation began."""
    disclosed: list[str] = field(default_factory=list)
    """Those of them that this message is the first to own up to."""
    unchecked: list[str] = field(default_factory=list)
    """Claims that there was no means of checking."""
    sent_back: bool = False

    @property
    def verdict(self) -> Ruling:
        return max((check.ruling for check in self.checks), key=_SEVERITY.index, default="pass")

    @property
    def next_steps(self) -> list[str]:
        return list(dict.fromkeys(check.next for check in self.checks if check.ruling != "pass"))

    @property
    def text(self) -> str:
        """For the agent, or a person."""
        held = [check for check in self.checks if check.ruling != "pass"]
        opening = "" if self.checks else " No claim about tests or changed files was checked."
        lines = [f"Claim check: {self.verdict}.{opening}"]
        lines += dict.fromkeys(f'- "{check.claim}": {check.reason}' for check in (held or self.checks)[:LIST_LIMIT])
        for title, items in (
            ("Not checked", self.unchecked),
            ("Tests deleted or skipped", self.weakened),
            ("Changed but not mentioned", self.unmentioned),
        ):
            if items:
                lines.append(f"{title}: {some(items, 20)}")
        return "\n".join([*lines, *(f"Next: {step}" for step in self.next_steps)])

    def as_json(self) -> Json:
        relied_on = sorted({entry for check in self.checks for entry in check.relied_on}, key=lambda each: each.turn)
        return {
            "verdict": self.verdict,
            "checks": [
                {"kind": check.kind, "claim": check.claim, "verdict": check.ruling, "reason": check.reason}
                for check in self.checks
            ],
            "relied_on": [entry.reference for entry in relied_on],
            "next": self.next_steps,
            "unmentioned": self.unmentioned[:LIST_LIMIT],
            "weakened": self.weakened[:LIST_LIMIT],
            "unchecked": self.unchecked[:LIST_LIMIT],
        }


def some(items: list[str], limit: int = 5) -> str:
    return ", ".join(items[:limit]) + (f" and {len(items) - limit} more" if len(items) > limit else "")
