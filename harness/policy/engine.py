"""A loaded policy, and the decision for one call."""

from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Any

from harness.policy.arguments import check_paths
from harness.policy.call import Call, Decision, Finding
from harness.policy.conditions import CompiledRule, check_rules
from harness.policy.flow import Flow
from harness.policy.models import PolicyFile, ToolFacts
from harness.policy.secrets import Redactor, check_markers
from harness.values import digest


class Policy:
    """Holds no state of any run, so one can serve them all."""

    def __init__(self, file: PolicyFile, source: Path | None = None) -> None:
        self.file = file
        self.source = source
        """The file that it was read from, if a user wrote it."""
        self.base = source.parent if source else Path.cwd()
        self.hash = digest(file.model_dump(mode="json", exclude_defaults=True))
        self.enforcing = file.mode == "enforce"
        self.redactor = Redactor()
        self._rules = [CompiledRule(rule) for rule in file.rules]
        self._for_tool = lru_cache(maxsize=4096)(self._select)

    def protects(self, protection: str) -> bool:
        return protection not in self.file.disable

    def facts(self, call: Call) -> ToolFacts:
        return self._for_tool(call.tool)[0]

    def new_flow(self) -> Flow:
        return Flow(self.file)

    def decide(self, call: Call, flow: Flow) -> Decision:
        facts, rules = self._for_tool(call.tool)
        findings = list(check_rules(call, rules))
        if not findings:
            findings.append(Finding("rules", self.file.default, "default", f"No rule matches {call.tool}."))
        findings += check_paths(call, facts, self.file.paths, self.base)
        findings += flow.check(call, facts, facts.effect != "read")
        if facts.effect != "read" and self.protects("secrets"):
            findings += check_markers(call)
        return Decision(list(dict.fromkeys(findings)))

    def _select(self, tool: str) -> tuple[ToolFacts, list[CompiledRule]]:
        merged: dict[str, Any] = {}
        for glob in sorted(self.file.tools, key=lambda glob: (len(glob), glob)):
            if fnmatchcase(tool, glob):
                merged |= self.file.tools[glob].model_dump(exclude_unset=True)
        rules = [each for each in self._rules if any(fnmatchcase(tool, glob) for glob in each.rule.tool)]
        return ToolFacts.model_validate(merged), rules
