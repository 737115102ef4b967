"""What is allowed. Deterministic, with no model in the loop."""

from harness.policy.call import Action, Call, Decision, Descriptor, Finding
from harness.policy.engine import Policy
from harness.policy.load import load_policy

__all__ = ["Action", "Call", "Decision", "Descriptor", "Finding", "Policy", "load_policy"]
