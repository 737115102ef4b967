"""The policy file."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from harness.policy.arguments import ArgumentFacts, ArgumentSections
from harness.policy.call import Action
from harness.policy.claims import ClaimSections
from harness.policy.flow import FlowFacts, FlowSections
from harness.policy.section import Names, Section
from harness.policy.turns import TurnSections


class ToolFacts(ArgumentFacts, FlowFacts):
    effect: Literal["read", "write"] = "write"
    """`read` promises that the tool changes nothing."""


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    match = re.fullmatch(
        r"(\d+(?:\.\d+)?)? *(s|sec|second|m|min|minute|h|hr|hour|d|day|)(?:(?<=\w\w)s)?", value.lower()
    )
    if not match or not value:
        raise ValueError(f"{value!r} isn't a length of time. Write it like 30s, 5m, 1h or minute.")
    return float(match[1] or 1) * {"m": 60, "h": 3600, "d": 86400}.get(match[2][:1], 1)


Seconds = Annotated[
    float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_seconds, json_schema_input_type=float | str)
]


class Limit(Section):
    tool: Names = Field(default=["*"])
    calls: int = Field(ge=0)
    """How many calls of the matching tools, together, one run may make."""
    per: Seconds | None = None
    """Makes it a rate: that many calls in any stretch of this length, such as `30s`, `5m` or `1h`."""


class Anomaly(Section):
    refusals: int = Field(default=3, ge=1)
    """This many refusals among a run's latest calls raise the anomaly flag."""
    window: int = Field(default=10, ge=1)
    """How many of the latest calls are counted."""


class Pinning(Section):
    file: str | None = None
    """A pins file to commit, relative to the policy file. The first run writes it."""
    suspicious: Literal["flag", "hold"] = "flag"
    """What to do with a descriptor that shows signs of poisoning when it is first seen."""


class Rule(Section):
    id: str
    tool: Names = Field(default=["*"])
    when: str | None = None
    """A CEL condition over `args` and `tool`."""
    action: Action
    reason: str = ""


class PolicyFile(ArgumentSections, FlowSections, TurnSections, ClaimSections):
    version: Literal[1] = 1
    mode: Literal["enforce", "audit"] = "enforce"
    """`audit` records what the policy would do and changes nothing."""
    default: Action = "allow"
    """For a call that no rule matches."""
    disable: Names = Field(default=[])
    """Default protections to turn off, by name."""
    provider_tools: Names = Field(default=[])
    """Tools that the model's provider runs, which can't be governed. Naming one admits it, recorded as ungoverned."""
    tools: dict[str, ToolFacts] = Field(default={})
    """Facts about tools, by glob."""
    pins: Annotated[
        Pinning,
        BeforeValidator(
            lambda value: {"file": value} if isinstance(value, str) else value, json_schema_input_type=Pinning | str
        ),
    ] = Pinning()
    """How tool descriptors are pinned. A string is short for `file`."""
    anomaly: Anomaly = Anomaly()
    limits: list[Limit] = Field(default=[])
    rules: list[Rule] = Field(default=[])
