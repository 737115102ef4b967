"""A loaded policy, and the decision for one call."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from harness.policy import presets
from harness.policy.arguments import Reach, find_reach, is_labelled
from harness.policy.call import Call, Decision, Descriptor, Finding
from harness.policy.commands import CommandPattern, check_commands
from harness.policy.conditions import CompiledRule, check_rules
from harness.policy.flow import Flow
from harness.policy.guess import Guesser
from harness.policy.hosts import check_hosts, compile_host
from harness.policy.locations import Access
from harness.policy.models import PolicyFile, ToolFacts
from harness.policy.own import OwnFiles, check_own_commands, signing_keys
from harness.policy.paths import PathRules
from harness.policy.schema import Schema
from harness.policy.scopes import Lists
from harness.policy.secrets import Redactor, check_markers
from harness.policy.urls import file_of
from harness.values import digest

_MAX_TOOLS = 4096


class _Tool(NamedTuple):
    """What is worked out once for all calls of a tool."""

    facts: ToolFacts
    rules: list[CompiledRule]
    default: Finding
    labelled: bool
    guesser: Guesser | None


class Policy:
    """Holds no state of any run, so one can serve them all."""

    def __init__(self, file: PolicyFile, source: Path | None = None) -> None:
        self.file = file
        self.source = source
        """The file that it was read from, if a user wrote it."""
        self.base = source.parent if source else Path.cwd()
        self.hash = digest(file.model_dump(mode="json", exclude_defaults=True))
        self.enforcing = file.mode == "enforce"
        self.redactor = Redactor(file.secrets)
        self.redactor.learn(signing_keys(), "signing-key")
        self._rules = [CompiledRule(rule) for rule in file.rules]
        self._paths = PathRules(file.paths, str(self.base))
        self._hosts = Lists("hosts", file.hosts, compile_host)
        self._commands = Lists("commands", file.commands, CommandPattern)
        self._tools = lru_cache(maxsize=_MAX_TOOLS)(self._select)
        self._schemas: dict[str, Schema] = {}
        self._guarded = [source] if source else []
        if file.pins.file:
            self.guard(self.base / Path(file.pins.file).expanduser())

    def protects(self, protection: str) -> bool:
        return protection not in self.file.disable

    def guard(self, path: str | os.PathLike[str]) -> None:
        """Add a file or folder to those that no tool may change."""
        if (absolute := Path(path).absolute()) not in self._guarded:
            self._guarded.append(absolute)
            self.__dict__.pop("_own", None)

    def facts(self, call: Call) -> ToolFacts:
        return self._tool(call).facts

    def new_flow(self) -> Flow:
        self.redactor.learn(signing_keys(), "signing-key")  # The first run on a machine makes its key.
        return Flow(self.file, self.redactor if self.protects("secrets") else None)

    def decide(self, call: Call, flow: Flow) -> Decision:
        tool, off = self._tool(call), self.file.disable
        writes = tool.facts.effect != "read"
        findings = list(check_rules(call, tool.rules, flow.tainted is not None)) or [tool.default]
        if call.descriptor and "inputSchema" in call.descriptor.raw and "schema" not in off:
            findings += self._schema(call.descriptor).check(call.arguments)
        cwd = call.cwd or (str(self.base) if call.sandboxed else os.getcwd())
        reach = self._reach(call, tool, writes)
        if reach:
            findings += self._check_arguments(reach, cwd, call.sandboxed)
        if "own-files" not in off or "own-commands" not in off:
            guessed = tool.guesser.guess(call.arguments, self._own, cwd) if tool.guesser else None
            for each in filter(None, (reach, guessed)):
                findings += self._own.check(each, call, cwd) if "own-files" not in off else ()
                findings += check_own_commands(each) if "own-commands" not in off else ()
        findings += flow.check(call, tool.facts, writes)
        if writes and "secrets" not in off and "redaction-markers" not in off:
            findings += check_markers(call)
        return Decision(list(dict.fromkeys(findings)))

    @cached_property
    def _own(self) -> OwnFiles:
        return OwnFiles(self._guarded)

    def _reach(self, call: Call, tool: _Tool, writes: bool) -> Reach | None:
        if call.tool.endswith("/resources/read") and (path := file_of(str(call.arguments.get("uri")))) is not None:
            return Reach([Access(path, "read")])
        if not tool.labelled:
            return None
        reach = find_reach(call, tool.facts, writes)
        if why := presets.blind_spot(call):
            reach.opaque.append(why)
        return reach

    def _check_arguments(self, reach: Reach, cwd: str, sandboxed: bool) -> Iterator[Finding]:
        active = {"paths": self._paths.active, "hosts": self._hosts, "commands": self._commands}
        yield from (fault for fault in reach.faults if active[fault.check])
        if self._commands:
            yield from check_commands(self._commands, reach.scripts, reach.opaque, self._paths.admits_writes)
        if self._paths.active:
            yield from self._paths.check(reach.accesses, reach.opaque, cwd, sandboxed)
        if self._hosts:
            yield from check_hosts(self._hosts, reach.destinations, reach.opaque)

    def _schema(self, descriptor: Descriptor) -> Schema:
        if (schema := self._schemas.get(descriptor.hash)) is None:
            if len(self._schemas) >= _MAX_TOOLS:
                self._schemas.clear()
            schema = self._schemas[descriptor.hash] = Schema(descriptor.raw["inputSchema"])
        return schema

    def _tool(self, call: Call) -> _Tool:
        return self._tools(call.tool, call.descriptor and call.descriptor.arguments, presets.variant(call))

    def _select(self, name: str, declared: frozenset[str] | None, use: str) -> _Tool:
        merged, complete = presets.preset_facts(name, declared, use, self.file.presets)
        for glob in sorted(self.file.tools, key=_specificity):
            if fnmatchcase(name, glob):
                merged = merged | self.file.tools[glob].model_dump(exclude_unset=True)
        facts = ToolFacts.model_validate(merged)
        rules = [each for each in self._rules if any(fnmatchcase(name, glob) for glob in each.rule.tool)]
        action = (facts.effect == "read" and self.file.default_for_reads) or self.file.default
        if name == "submit" and declared in (None, {"answer"}):  # Inspect's way to finish; without it an agent loops.
            action = "allow"
        default = Finding("rules", action, "default", f"No rule matches this call of {name}.")
        guesser = None if complete else Guesser(name, facts, facts.effect != "read")
        return _Tool(facts, rules, default, is_labelled(facts), guesser)


def _specificity(glob: str) -> tuple[bool, int, str]:
    """An exact name beats any glob, and a longer glob beats a shorter."""
    return not any(character in glob for character in "*?["), len(glob), glob
