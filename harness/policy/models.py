"""The policy file."""

from typing import Literal

from pydantic import Field

from harness.policy.arguments import ArgumentFacts, ArgumentSections
from harness.policy.call import Action
from harness.policy.claims import ClaimSections
from harness.policy.flow import FlowFacts, FlowSections
from harness.policy.section import Names, Section
from harness.policy.turns import TurnSections


class ToolFacts(ArgumentFacts, FlowFacts):
    effect: Literal["read", "write"] = "write"
    """`read` promises that the tool changes nothing."""


class Limit(Section):
    tool: Names
    calls: int = Field(ge=0)
    """How many calls of the matching tools, together, one run may make."""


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
    limits: list[Limit] = Field(default=[])
    rules: list[Rule] = Field(default=[])
