"""One agent run's part of a chain.

Runs of one trace interleave, so each envelope also carries its run's id, a sequence number and the hash of the run's
envelope before it. A run starts with an `open` envelope and ends with a `seal`, and so verifies alone.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from harness import __version__
from harness.errors import StoreError
from harness.evidence.envelope import FORMAT, SCHEMA, Verdict
from harness.evidence.store import Chain
from harness.values import Json, portable

_AXES = ("valence", "arousal", "stability", "entropy", "time_delta", "amplitude", "gamma")
_STATE = dict.fromkeys(_AXES, 0.0) | {"context_profile": "not_measured"}
_METRICS = {"phi_cognitive": 0.0, "phi_physical": 0.0, "phi_total": 0.0, "cognitive_verdict": "not_measured"}
NO_PROMPT = "(no prompt seen)"


class Run:
    def __init__(
        self, chain: Chain, id: str, producer: str, policy_hash: str, listener: Callable[[Json], None] | None = None
    ) -> None:
        self.chain, self.id, self.producer, self.policy_hash = chain, id, producer, policy_hash
        self.listener = listener
        self.user_text = NO_PROMPT
        """What each envelope gives as the prompt: already redacted, 1 to 4,000 characters."""
        self.length = 0
        self.last_hash: str | None = None
        self.sealed = False

    def write(
        self,
        kind: str,
        reason: str,
        *,
        verdict: Verdict = "release",
        steps: Sequence[Json] = (),
        action: Json | None = None,
        text: str | None = None,
        facts: Mapping[str, Any] | None = None,
        blocks: Mapping[str, Json] | None = None,
    ) -> Json:
        """Sign and store one envelope. Everything passed in must already be free of secrets.

        `steps` are the checks that ran, `facts` join our own signed fields, and `blocks` are further top-level blocks
        such as `mcp_tool_audit`.
        """
        if self.sealed:
            raise StoreError(f"Run {self.id} is sealed; nothing more can be recorded in it.")
        stamp = {
            **portable(facts or {}),
            "block": "audit_layer",
            "disposition": "record",
            "format": FORMAT,
            "kind": kind,
            "trace": self.chain.trace_id,
            "run": self.id,
            "seq": self.length + 1,
            "after": self.last_hash,
            "policy": self.policy_hash,
            "key": self.chain.signer.public,
        }
        reason = portable(reason)
        allowed = verdict in ("release", "redact")
        record = {  # The order isn't signed. It is the one in which Inspect's viewer shows the envelope.
            "reasoning": {
                "runtime_decision": verdict,
                "decision_reason": reason,
                "model_proposed_action": portable(action),
                "runtime_policy_basis": [step.get("rule") or step["block"] for step in steps],
            },
            "output": {"redacted": verdict != "release", "text": portable(text)},
            "path": [*portable(steps), stamp],
            "schema": SCHEMA,
            "subject": {
                "runtime": "harness",
                "version": __version__,
                "producer": self.producer,
                "timestamp_utc": datetime.now(UTC).isoformat(),
            },
            "input": {
                "user_text": self.user_text,
                "state_vector": _STATE.copy(),
                "safety": {"allowed": allowed, "reason": None if allowed else reason},
            },
            "metrics": _METRICS.copy(),
            **portable(blocks or {}),
        }
        envelope = self.chain.append(record)
        self.length += 1
        self.last_hash = envelope["integrity"]["current"]
        self.sealed = kind == "seal"
        if self.listener:
            self.listener(envelope)
        return envelope
