"""What the `paths`, `hosts` and `commands` sections have in common."""

from collections.abc import Callable
from typing import Generic, Literal, Self, TypeVar

from pydantic import Field, model_validator

from harness.policy.call import Action, Finding
from harness.policy.section import Names, Section

Pattern = TypeVar("Pattern")


class Scope(Section):
    allow: Names | None = None
    """When present, everything else gets `otherwise`."""
    ask: Names = Field(default=[])
    deny: Names = Field(default=[])
    unless: Names = Field(default=[])
    """Exceptions to `ask` and `deny`."""
    otherwise: Literal["ask", "deny"] = "deny"
    """For whatever `allow` leaves out."""
    unknown: Action | None = None
    """For what is only known at run time. By default `ask`; under an `allow` list, `otherwise`, and never `allow`."""
    reason: str = ""
    """Added to each refusal, to tell the model what to do instead."""

    @model_validator(mode="after")
    def _no_blanks(self) -> Self:
        if not all(pattern.strip() for pattern in self.patterns()):
            raise ValueError("A pattern is empty.")
        return self

    def patterns(self) -> list[str]:
        return [*(self.allow or ()), *self.ask, *self.deny, *self.unless]


class Lists(Generic[Pattern]):
    """A scope with its patterns compiled. `name` is its place in the policy file, such as `paths.write`."""

    def __init__(self, name: str, scope: Scope, compile: Callable[[str, bool], Pattern]) -> None:
        """`compile` is told whether the pattern holds things back, and so should rather match too much."""
        self.name, self.scope = name, scope
        self.check = name.partition(".")[0]
        self.allow = None if scope.allow is None else [compile(text, False) for text in scope.allow]
        self.unless = [compile(text, False) for text in scope.unless]
        self.held: list[tuple[Action, str, Pattern]] = [("deny", text, compile(text, True)) for text in scope.deny]
        self.held += [("ask", text, compile(text, True)) for text in scope.ask]

    def __bool__(self) -> bool:
        return self.allow is not None or bool(self.held)

    def matched(self, action: Action, what: str, pattern: str) -> Finding:
        verb = "is denied" if action == "deny" else "needs approval"
        return self._finding(action, action, f"{what} {verb}: it matches {pattern}.")

    def outside(self, why: str) -> Finding:
        return self._finding(self.scope.otherwise, "allow", why)

    def unknown(self, why: str, listed: bool = True) -> Finding:
        """`listed` is false where the allow list has no say."""
        chosen = self.scope.unknown or "ask"
        if listed and self.allow is not None:
            return (
                self._finding(chosen, "unknown", why) if chosen != "allow" and self.scope.unknown else self.outside(why)
            )
        return self._finding(chosen if self.held else "allow", "unknown", why)

    def _finding(self, action: Action, key: str, reason: str) -> Finding:
        advice = f" {self.scope.reason}" if self.scope.reason and action != "allow" else ""
        return Finding(self.check, action, f"{self.name}.{key}", reason + advice)
