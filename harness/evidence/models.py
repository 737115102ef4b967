"""RGE v0.2 as pydantic models: the blocks that harness writes."""

from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from harness.evidence.envelope import Verdict


class Block(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Subject(Block):
    runtime: str
    version: str
    producer: str
    turn_index: int = Field(ge=1)
    timestamp_utc: AwareDatetime


class StateVector(Block):
    valence: float
    arousal: float
    stability: float
    entropy: float
    time_delta: float
    amplitude: float
    context_profile: str
    gamma: float


class Safety(Block):
    allowed: bool
    reason: str | None


class Input(Block):
    user_text: str = Field(min_length=1, max_length=4000)
    state_vector: StateVector
    safety: Safety


class Step(BaseModel):
    model_config = ConfigDict(extra="allow")

    block: str
    disposition: Literal["admit", "block", "record", "defer", "bypass"]
    reason: str | None = None


class Output(Block):
    redacted: bool
    text: str | None


class Metrics(Block):
    phi_cognitive: float
    phi_physical: float
    phi_total: float
    cognitive_verdict: str


class EvidenceLink(Block):
    kind: Literal["retrieval", "tool_call", "memory", "policy", "external_url"]
    ref: str
    hash: str | None = None


class Reasoning(Block):
    model_proposed_action: dict[str, Any] | None = None
    runtime_policy_basis: list[str] = []
    runtime_decision: Verdict
    decision_reason: str
    evidence_links: list[EvidenceLink] = []


class SubagentChain(Block):
    status: Literal["active"]
    agent_id: str
    role: Literal["root", "child", "leaf"]
    parent_envelope_hash: str | None = None
    handoff_signature: str | None = None


class IoHash(Block):
    input_hash: str
    output_hash: str


class ApprovalState(Block):
    approved: bool
    approval_ref: str | None = None
    approved_at_utc: AwareDatetime | None = None


class AnomalyFlag(Block):
    anomaly: bool
    source: Literal["behavioral_drift", "action_intent_gate", "manual_override"]
    severity: Literal["info", "warn", "block"]
    detail: str | None = None


class ToolAudit(Block):
    status: Literal["active"]
    tool_descriptor_hash: str | None = None
    descriptor_change_detected: bool | None = None
    tool_permission_scope: list[str] | None = None
    tool_call_io_hash: IoHash | None = None
    user_approval_state: ApprovalState | None = None
    runtime_anomaly_flag: AnomalyFlag | None = None
    signed_envelope_ref: str | None = None


class Integrity(Block):
    previous: str
    current: str
    signature: str
    canonical_json: bool


class Envelope(Block):
    schema_: Literal["phionyx.governed_response_envelope.v0_2"] = Field(alias="schema")
    subject: Subject
    input: Input
    path: list[Step] = Field(min_length=1)
    output: Output
    metrics: Metrics
    reasoning: Reasoning | None = None
    subagent_chain: SubagentChain | None = None
    mcp_tool_audit: ToolAudit | None = None
    integrity: Integrity
