"""Rules and their CEL conditions."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from harness.policy.call import Call, Finding
from harness.policy.conditions.condition import Unforeseen, compile_condition

if TYPE_CHECKING:
    from harness.policy.models import Rule

__all__ = ["CompiledRule", "check_rules", "compile_condition"]


class CompiledRule:
    def __init__(self, rule: "Rule") -> None:
        self.rule = rule
        self.condition = None if rule.when is None else compile_condition(rule.when)
        self.finding = Finding("rules", rule.action, rule.id, rule.reason)


def check_rules(call: Call, rules: Sequence[CompiledRule], tainted: bool) -> Iterator[Finding]:
    """A finding for each rule that matches. A condition that can't be evaluated denies."""
    for compiled in rules:
        try:
            if compiled.condition is None or compiled.condition.holds(call, tainted):
                yield compiled.finding
        except Unforeseen as error:
            reason = f"Its condition can't be evaluated for these arguments: {error}. {compiled.rule.reason}"
            yield Finding("rules", "deny", compiled.rule.id, reason.strip())
