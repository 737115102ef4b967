"""One agent's cycle: decide, run, record."""

from harness.governor.describe import visible
from harness.governor.governor import Governor
from harness.governor.pins import Pins
from harness.governor.ticket import Approval, Ask, Outcome, Ticket

__all__ = ["Approval", "Ask", "Governor", "Outcome", "Pins", "Ticket", "visible"]
