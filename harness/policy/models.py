"""The policy file."""

import re
from collections import Counter
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from harness.policy.arguments import ArgumentFacts, ArgumentSections
from harness.policy.call import Action
from harness.policy.claims import ClaimSections
from harness.policy.conditions import compile_condition
from harness.policy.flow import FlowFacts, FlowSections
from harness.policy.section import Names, Section, listed
from harness.policy.turns import TurnSections

Protection = Literal["pins", "secrets", "redaction-markers", "schema", "own-files", "own-commands", "flow"]


class ToolFacts(ArgumentFacts, FlowFacts):
    effect: Literal["read", "write"] = "write"
    """`read` promises that the tool changes nothing."""


_NOT_GLOBS = {
    r"[|,{]": "For several tools, write a list: [a, b]",
    r"(^|/)\.[*+]|^\^|\$$|\\": "It isn't a regular expression: * stands for any text, and / follows a server's name",
    r"^\w+\(.*\)$": "Name the tool alone, and put what it may do under `commands`, `paths` or `when`",
    r"^!": "For an exception, use a condition such as tool != 'name'",
}


def _glob(text: str) -> str:
    """Other products' ways to name tools would match none here, and a rule that matches nothing guards nothing."""
    if not text or not text.isprintable():
        raise ValueError(f"{text!r} is empty or has a hidden character.")
    for form, fix in _NOT_GLOBS.items():
        if re.search(form, text):
            raise ValueError(
                f"{text!r} would match no tool. {fix}. If a name really has that character, write ? for it."
            )
    return text


Glob = Annotated[str, AfterValidator(_glob)]
Globs = Annotated[list[Glob], BeforeValidator(listed, json_schema_input_type=list[str] | str)]


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    match = re.fullmatch(r"(\d+(?:\.\d+)?)? *([smhd]?|(?:sec|second|min|minute|hr|hour|day)s?)", value.lower())
    if not match or not value:
        raise ValueError(f"{value!r} isn't a length of time. Write it like 30s, 5m, 1h or minute.")
    return float(match[1] or 1) * {"m": 60, "h": 3600, "d": 86400}.get(match[2][:1], 1)


Seconds = Annotated[
    float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_seconds, json_schema_input_type=float | str)
]


class Limit(Section):
    tool: Globs = Field(default=["*"], min_length=1)
    """Globs for the tools that it counts."""
    calls: int = Field(ge=0)
    """How many calls of the matching tools, together, one run may make."""
    per: Seconds | None = None
    """Makes it a rate: that many calls in any stretch of this length, such as `30s`, `5m` or `1h`."""


class Anomaly(Section):
    refusals: int = Field(default=3, ge=1)
    """This many refusals among a run's latest calls raise the anomaly flag."""
    window: int = Field(default=10, ge=1)
    """How many of the latest calls are counted."""

    @model_validator(mode="after")
    def _reachable(self) -> Self:
        if self.refusals > self.window:
            raise ValueError(f"{self.refusals} refusals never fit in a window of {self.window} calls. Widen `window`.")
        return self


class Pinning(Section):
    short_for: ClassVar[str] = "file"
    file: str | None = None
    """A pins file to commit, relative to the policy file. The first run writes it."""
    suspicious: Literal["flag", "hold"] = "flag"
    """What to do with a descriptor that shows signs of poisoning when it is first seen."""


def _pinning(value: Any) -> Any:
    if isinstance(value, str) and value.lower() in ("on", "off", "true", "false", "yes", "no", "none", "flag", "hold"):
        raise ValueError(f"{value!r} would name a pins file. Pins are on unless you write `disable: pins`.")
    return {Pinning.short_for: value} if isinstance(value, str) else value


def _checked(when: str) -> str:
    compile_condition(when)
    return when


class Rule(Section):
    id: str = ""
    """Names the rule in refusals and in the evidence. By default, `rule-N` for the Nth rule."""
    tool: Globs = Field(default=["*"], min_length=1)
    """Globs for the tools that it is about: `server/tool` for an MCP tool."""
    when: Annotated[str, AfterValidator(_checked)] | None = None
    """A CEL condition over `args`, `tool`, `tainted` and `agent`."""
    action: Action
    reason: str = ""
    """Told to the agent, and to the person who is asked."""


class Step(Section):
    tool: str
    args: dict[str, Any] = Field(default={})
    output: Any = None
    """What the call returns."""


class Example(Section):
    tool: str
    args: dict[str, Any] = Field(default={})
    expect: Action
    rule: str | None = None
    """A rule that must be among those that give this decision."""
    prompt: str = ""
    """What the user said."""
    after: list[Step] = Field(default=[])
    """Calls that ran before this one."""


class PolicyFile(ArgumentSections, FlowSections, TurnSections, ClaimSections):
    version: Literal[1] = 1
    mode: Literal["enforce", "audit"] = "enforce"
    """`audit` records what the policy would do and changes nothing."""
    default: Action = "allow"
    """For a call that no rule matches."""
    disable: Annotated[
        list[Protection], BeforeValidator(listed, json_schema_input_type=list[Protection] | Protection)
    ] = Field(default=[])
    """Default protections to turn off, by name."""
    provider_tools: Names = Field(default=[])
    """Tools that the model's provider runs, which can't be governed. Naming one admits it, recorded as ungoverned."""
    tools: dict[Glob, ToolFacts] = Field(default={})
    """Facts about tools, by glob."""
    pins: Annotated[Pinning, BeforeValidator(_pinning, json_schema_input_type=Pinning | str)] = Pinning()
    """How tool descriptors are pinned. A string is short for `file`."""
    anomaly: Anomaly = Anomaly()
    """When a run's refusals raise the anomaly flag."""
    limits: list[Limit] = Field(default=[])
    """How often one run may call tools."""
    rules: list[Rule] = Field(default=[])
    """Order never matters: deny beats ask beats allow."""
    examples: list[Example] = Field(default=[], exclude=True)
    """Calls with the decisions that they must get, which `harness policy check` tries."""

    @field_validator("rules")
    @classmethod
    def _named(cls, rules: list[Rule]) -> list[Rule]:
        named = [rule if rule.id else rule.model_copy(update={"id": f"rule-{n}"}) for n, rule in enumerate(rules, 1)]
        for id, uses in Counter(rule.id for rule in named).items():
            if uses > 1:
                raise ValueError(f"{uses} rules have the id {id!r}. Give each its own.")
        return named
