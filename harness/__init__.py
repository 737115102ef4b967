"""Runtime policy and signed evidence for agents under evaluation.

Names load on first use, so that the command line and the servers never pay for importing Inspect.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness.errors import HarnessError as HarnessError
    from harness.evals.convert import envelope_chain_from_directory as envelope_chain_from_directory
    from harness.evals.convert import envelope_chain_to_inspect_log as envelope_chain_to_inspect_log
    from harness.evals.convert import write_log as write_log
    from harness.evals.convert.verify import verify as verify
    from harness.evals.gate import false_claims as false_claims
    from harness.evals.gate import gate_tools as gate_tools
    from harness.evals.gate import gated_submit as gated_submit
    from harness.evals.gate import watch_files as watch_files
    from harness.evals.govern import govern as govern
    from harness.evals.scorers import calls_stopped as calls_stopped
    from harness.evals.scorers import evidence_verified as evidence_verified
    from harness.evals.server import governance_server as governance_server
    from harness.policy import Policy as Policy
    from harness.policy import load_policy as load_policy

__version__ = "0.1.0"

_HOMES = {
    "HarnessError": "harness.errors",
    "Policy": "harness.policy",
    "load_policy": "harness.policy",
    "envelope_chain_from_directory": "harness.evals.convert",
    "envelope_chain_to_inspect_log": "harness.evals.convert",
    "verify": "harness.evals.convert.verify",
    "write_log": "harness.evals.convert",
    "govern": "harness.evals.govern",
    "calls_stopped": "harness.evals.scorers",
    "evidence_verified": "harness.evals.scorers",
    "governance_server": "harness.evals.server",
    "false_claims": "harness.evals.gate",
    "gate_tools": "harness.evals.gate",
    "gated_submit": "harness.evals.gate",
    "watch_files": "harness.evals.gate",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
