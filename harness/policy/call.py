"""What an adapter hands in, and what the policy hands back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from harness.values import Json, digest

Action = Literal["allow", "ask", "deny"]
_STRENGTH = {"allow": 0, "ask": 1, "deny": 2}


@dataclass(frozen=True)
class Descriptor:
    """A tool as its provider describes it, in MCP's form."""

    raw: Json
    protocol_version: str | None = None

    @cached_property
    def hash(self) -> str:
        return digest({**self.raw, "protocolVersion": self.protocol_version} if self.protocol_version else self.raw)

    @cached_property
    def arguments(self) -> frozenset[str]:
        """The names that its input schema declares."""
        return frozenset(self._properties)

    @cached_property
    def defaults(self) -> Json:
        """The text, or lists, that the tool says it uses for arguments that are left out."""
        stated = {name: each.get("default") for name, each in self._properties.items() if isinstance(each, dict)}
        return {name: value for name, value in stated.items() if value and isinstance(value, str | list)}

    @property
    def _properties(self) -> Json:
        schema = self.raw.get("inputSchema")
        properties = schema.get("properties") if isinstance(schema, dict) else None
        return properties if isinstance(properties, dict) else {}


@dataclass(frozen=True, slots=True)
class Call:
    tool: str
    """`server/tool` for an MCP tool; any other tool's own name."""
    arguments: Json
    id: str = ""
    """The host's id for the call."""
    descriptor: Descriptor | None = None
    """The provider's latest description, which may differ from the pinned one."""
    cwd: str | None = None
    """The folder that the tool resolves relative paths against; this process's by default."""
    sandboxed: bool = False
    """The tool's files aren't this machine's, so links can't be resolved here."""
    agent: tuple[str, ...] = ()
    """The subagents that lead to the caller, outermost first."""


class Finding(NamedTuple):
    """The result of one check that really ran."""

    check: str
    action: Action = "allow"
    rule: str = ""
    reason: str = ""


class Decision(NamedTuple):
    findings: Sequence[Finding]

    @property
    def ruling(self) -> Finding:
        """The finding that decides: deny beats ask beats allow."""
        return max(self.findings, key=lambda finding: _STRENGTH[finding.action])

    @property
    def action(self) -> Action:
        return self.ruling.action
