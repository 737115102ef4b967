"""One call on its way through a governor."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from harness.evidence.envelope import Verdict
from harness.policy import Call, Decision, Finding
from harness.policy.models import ToolFacts
from harness.values import Json

Outcome = Literal["ok", "error", "cancelled", "unknown", "not_run"]


@dataclass(frozen=True)
class Approval:
    approved: bool
    by: str
    """The means by which a person answered."""
    at: str = field(default_factory=lambda: datetime.now(UTC).isoformat())


@dataclass(eq=False)
class Ticket:
    call: Call
    facts: ToolFacts
    decision: Decision
    shown_arguments: Json
    """The arguments with secrets hidden: what evidence and approvers get."""
    input_hash: str
    notes: Json = field(default_factory=dict)
    """An adapter's own facts, signed into each later envelope of this call."""
    verdict: Verdict = "defer"
    approval: Approval | None = None
    message: str = ""
    """Why the call was or wasn't released, fit to show the model."""
    redactions: list[str] | None = None
    """Kinds of secret hidden in the result; None until a result has been searched."""
    release_hash: str | None = None
    """The envelope that recorded the release, for a call that may have an effect."""
    asked_by_host: str | None = None
    """The means by which the host is asking a person, while their answer is unknown."""
    spent_at: float | None = None
    """When the call was charged to its budgets."""
    anomaly: str | None = None
    """Why the run's conduct up to this call is flagged."""
    closed: bool = False
    """The call's last envelope has been written."""

    @property
    def released(self) -> bool:
        return self.verdict in ("release", "redact")

    @property
    def asking(self) -> list[Finding]:
        """Each finding that calls for a person, who must be shown them all."""
        return [finding for finding in self.decision.findings if finding.action == "ask"]


Ask = Callable[[Ticket], Awaitable[Approval | None]]
"""Puts one call to a person. None means that there was nobody to ask."""
