"""RGE v0.1 and v0.2 envelopes as pydantic models, for whatever shows or counts them.

Chains in the wild stray from the schema: Phionyx's own writer emits the disposition `escalate`, and v0.1 leaves the
decision free. So these hold the fields that harness reads, and ask only that each has its type. Hashes are always
taken of the envelope as it was stored, never of a model.
"""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator

from harness.errors import StoreError


def _in_utc(time: datetime) -> datetime:
    try:
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except OverflowError as error:
        raise ValueError(error) from None


class Subject(BaseModel):
    runtime: str
    version: str | None = None
    producer: str = "unknown"
    turn_index: int
    timestamp_utc: Annotated[datetime, AfterValidator(_in_utc)]


class Input(BaseModel):
    user_text: str = ""


class Step(BaseModel):
    """One check that ran."""

    block: str
    disposition: str
    """`admit`, `block`, `record`, `defer`, `bypass` or `escalate`."""
    reason: str | None = None
    rule: str | None = None
    would: str | None = None
    """What an audit policy would have done."""


class Output(BaseModel):
    text: str | None = None


class Reasoning(BaseModel):
    model_proposed_action: dict[str, Any] | None = None
    runtime_policy_basis: list[str] | None = None
    runtime_decision: str | None = None
    decision_reason: str | None = None


class Integrity(BaseModel):
    previous: str
    current: str
    signature: str


class Cohort(BaseModel):
    member: str


class Claim(BaseModel):
    verdict: str


class Stamp(BaseModel):
    """Our own signed fields."""

    kind: str
    trace: str
    run: str
    policy: str
    call: str | None = None
    tool: str | None = None
    function: str | None = None
    """The name under which the model saw the tool."""
    outcome: str | None = None
    text_hash: str | None = None
    """The hash of a result's whole text, where `output.text` isn't all of it."""
    conversation: str | None = None
    cohort: Cohort | None = None
    claim: Claim | None = None


class Envelope(BaseModel):
    schema_: Literal["phionyx.governed_response_envelope.v0_1", "phionyx.governed_response_envelope.v0_2"] = Field(
        alias="schema"
    )
    subject: Subject
    input: Input
    path: list[Step]
    output: Output
    reasoning: Reasoning = Field(default_factory=Reasoning)
    mcp_tool_audit: dict[str, Any] | None = None
    integrity: Integrity
    own: Stamp | None = None
    """The last step of `path`, if harness wrote the envelope."""

    @model_validator(mode="before")
    @classmethod
    def _find_stamp(cls, data: Any) -> Any:
        match data:
            case {"subject": {"runtime": "harness"}, "path": [*_, last]}:
                return {**data, "own": last}
            case {**fields}:
                return {key: value for key, value in fields.items() if key != "own" and value is not None}
        return data

    @property
    def released(self) -> bool:
        return self.reasoning.runtime_decision not in ("block", "defer")

    @property
    def tool(self) -> str | None:
        """The tool that was called, if any. Phionyx doesn't record its name."""
        name = self.own.tool if self.own else (self.reasoning.model_proposed_action or {}).get("tool")
        return name if isinstance(name, str) else "(unnamed)" if self.mcp_tool_audit else None

    @property
    def arguments(self) -> dict[str, Any]:
        arguments = (self.reasoning.model_proposed_action or {}).get("arguments")
        return arguments if isinstance(arguments, dict) else {}


def parse(envelope: Any) -> Envelope:
    try:
        return Envelope.model_validate(envelope)
    except ValidationError as error:
        first = error.errors()[0]
        raise StoreError(f"not an RGE envelope ({'.'.join(map(str, first['loc']))}: {first['msg']})") from None
