"""Several servers' tools as one list, for one governor."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from harness.gateway.upstream import Upstream
from harness.governor import Governor
from harness.policy import Call, Descriptor
from harness.values import Json


@dataclass(frozen=True)
class Listed:
    name: str
    """What the model calls it."""
    upstream: Upstream
    tool: str
    """What its server calls it."""
    shown: Descriptor
    """What the model may read of it."""


class Gateway:
    def __init__(self, upstreams: Sequence[Upstream], governor: Governor) -> None:
        self.upstreams, self.governor = upstreams, governor

    async def tools(self) -> list[Listed]:
        offered = [
            (upstream, tool, shown)
            for upstream in self.upstreams
            for tool, shown in self.governor.offer(upstream.name, await upstream.tools()).items()
        ]
        uses = Counter(tool for _, tool, _ in offered)
        return [
            Listed(tool if uses[tool] == 1 else f"{upstream.name}__{tool}", upstream, tool, shown)
            for upstream, tool, shown in offered
        ]

    async def describe(self, listed: Listed, arguments: Json, call_id: str) -> Call:
        """The call as the governor must see it."""
        upstream = listed.upstream
        latest = (await upstream.tools()).get(listed.tool, listed.shown)
        return Call(f"{upstream.name}/{listed.tool}", arguments, call_id, latest, upstream.spec.cwd)

    async def forward(self, listed: Listed, arguments: Json) -> Json:
        """Send a call that the governor has released."""
        return await listed.upstream.request("tools/call", {"name": listed.tool, "arguments": arguments})
