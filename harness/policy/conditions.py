"""Rules and their CEL conditions."""

from collections.abc import Iterator, Sequence
from typing import Any

from harness.policy.call import Call, Finding
from harness.policy.models import Rule


class CompiledRule:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.program: Any = None
        if rule.when is not None:
            import cel  # Slow to import, and many policies have no condition.

            self.program = cel.compile(rule.when)


def check_rules(call: Call, rules: Sequence[CompiledRule]) -> Iterator[Finding]:
    """A finding for each rule that matches. A condition that can't be evaluated denies."""
    for compiled in rules:
        rule = compiled.rule
        try:
            holds = compiled.program is None or compiled.program.execute({"args": call.arguments, "tool": call.tool})
            if not isinstance(holds, bool):
                raise TypeError("the result isn't true or false")
        except Exception as error:
            yield Finding("rules", "deny", rule.id, f"Its condition can't be evaluated for these arguments: {error}")
        else:
            if holds:
                yield Finding("rules", rule.action, rule.id, rule.reason)
