"""The inward gate: an agent's claims, held against what was signed and what the files show."""

from harness.gate.gate import Gate
from harness.gate.introductions import introduce
from harness.gate.verdict import Verdict

__all__ = ["Gate", "Verdict", "introduce"]
