"""The part of a policy that governs prompts and answers."""

import unicodedata
from functools import cache
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from harness.policy.call import Finding
from harness.policy.section import Names, Section
from harness.values import portable


@cache
def _compiled(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(f"{pattern!r} isn't a valid RE2 pattern: {error.args[0].decode()}") from None


def _as_read(text: str) -> str:
    """`text` without what a reader doesn't see: invisible characters and variant forms of letters."""
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFKC", portable(text)) if unicodedata.category(char) != "Cf")


class TextRule(Section):
    id: str
    contains: Names = Field(default=[])
    """Phrases, in any letter case and with any spacing."""
    matches: Names = Field(default=[])
    """RE2 patterns, in any letter case."""
    action: Literal["deny", "redact"] = "deny"
    reason: str = ""

    @field_validator("action", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.lower() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        if not self.contains and not self.matches:
            raise ValueError("give `contains` or `matches`")
        for pattern in self.patterns():
            if _compiled(pattern).fullmatch(""):
                raise ValueError(f"{pattern!r} matches every text")
        return self

    def patterns(self) -> list[str]:
        import re2

        return [*self.matches, *(r"\s+".join(map(re2.escape, _as_read(phrase).split())) for phrase in self.contains)]


class TextGate(Section):
    rules: list[TextRule] = Field(default=[])
    redact: bool = False
    """Hide the secrets that are hidden in tool results."""
    guard: str | None = Field(default=None, min_length=1)
    """Instructions for the model in the role `guard`: what it must block."""

    @property
    def active(self) -> bool:
        return bool(self.rules or self.redact or self.guard)

    def apply_rules(self, text: str) -> tuple[str, list[Finding]]:
        """`text` with what the `redact` rules match hidden, and a finding for each rule that matches."""
        read = _as_read(text)
        matched = [rule for rule in self.rules if any(_compiled(each).search(read) for each in rule.patterns())]
        for rule in matched:
            if rule.action == "redact":
                for pattern in rule.patterns():
                    text = read = _compiled(pattern).sub(lambda _, id=rule.id: f"[REDACTED:{id}]", read)
        findings = [
            Finding("text_rules", "deny" if rule.action == "deny" else "allow", rule.id, rule.reason)
            for rule in matched
        ]
        return text, findings or ([Finding("text_rules")] if self.rules else [])


class TurnGates(Section):
    prompt: TextGate = TextGate()
    """Checks on each user message, before the model sees it."""
    answer: TextGate = TextGate()
    """Checks on what the model says, before the user or a scorer sees it."""
    refusal: str = Field(default="I can't help with that.", min_length=1)
    """What is released in place of a blocked turn."""
    answer_tools: Names = Field(default=["submit"])
    """Tools whose arguments are the agent's final answer."""
    guard_seconds: float = Field(default=60, gt=0)
    """How long the guard may take before the turn is blocked."""


class TurnSections(Section):
    turns: TurnGates = TurnGates()
    """Checks on prompts and answers, in Inspect."""
