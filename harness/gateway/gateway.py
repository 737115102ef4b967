"""Several servers as one: what they offer together, and which of them a request is for."""

import math
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlsplit

import anyio
from mcp.shared.uri_template import UriTemplate

from harness import diagnostics
from harness.gateway import limits
from harness.gateway.caller import Caller
from harness.gateway.config import ServerSpec
from harness.gateway.connection import UpstreamError
from harness.gateway.names import RESERVED, shown_names
from harness.gateway.upstream import Listing, Upstream
from harness.governor import Governor
from harness.policy import Call, Descriptor, Finding
from harness.values import Json

T = TypeVar("T")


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
    def __init__(
        self,
        servers: Mapping[str, ServerSpec] | Iterable[Upstream],
        *,
        own_names: bool = False,
        patience: float | None = None,
    ) -> None:
        """`own_names` leaves every name as it is. `patience` is how long one server may hold up the others' listing."""
        self.upstreams = [Upstream(*pair) for pair in servers.items()] if isinstance(servers, Mapping) else [*servers]
        self.failures: dict[Upstream, str] = {}
        """The servers whose last attempt failed, and why."""
        self._own_names, self._patience = own_names, patience or limits.PATIENCE_SECONDS
        self._offers: dict[Upstream, tuple[Governor, Listing, Mapping[str, Descriptor]]] = {}
        self._tools: dict[str, Listed] = {}
        self._listed: list[Listed] = []
        self._prompts: dict[str, Listed] = {}
        self._taught: object = None

    async def gather(self, governor: Governor, fetch: Callable[[Upstream], Awaitable[T]]) -> dict[Upstream, T]:
        """Ask every server at once. Once one has answered, the slow have only so long, and those known to fail none."""
        self.teach(governor)
        found: dict[Upstream, T] = {}
        failed: dict[Upstream, str] = {}
        scopes = {upstream: anyio.CancelScope() for upstream in self.upstreams}
        deadline = anyio.current_time() + self._patience

        async def one(upstream: Upstream) -> None:
            try:
                with scopes[upstream]:
                    found[upstream] = await fetch(upstream)
                    for other, scope in scopes.items():
                        down = other in self.failures and not (other.connection and other.connection.open)
                        scope.deadline = -math.inf if down else deadline
            except UpstreamError as error:
                failed[upstream] = error.summary

        async with anyio.create_task_group() as group:
            for upstream in self.upstreams:
                group.start_soon(one, upstream)
        for upstream in self.upstreams:
            if upstream in found:
                self.failures.pop(upstream, None)
            else:
                late = f"Server {upstream.name!r}: no answer in {self._patience:g} s. It is left out until it answers."
                self._report(governor, upstream, failed.get(upstream) or self.failures.get(upstream) or late)
        return {upstream: found[upstream] for upstream in self.upstreams if upstream in found}

    async def refresh(self, governor: Governor, kind: str, max_age: float | None = None) -> None:
        """Bring one kind of listing up to date. A server that fails keeps its last, so that names don't shift."""
        if not all(upstream.current(kind, max_age) for upstream in self.upstreams):
            answered = await self.gather(governor, lambda upstream: upstream.listing(kind, max_age))
            if not answered and not any(upstream.listings[kind].items for upstream in self.upstreams):
                raise NoServerError(" ".join(self.failures.values()))

    async def tools(self, governor: Governor, max_age: float | None = None) -> list[Listed]:
        """The tools that the model may see: the same list object for as long as they stay the same."""
        await self.refresh(governor, "tools", max_age)
        self._offer(governor, self.upstreams)
        return self._listed

    async def find(self, governor: Governor, name: str) -> Listed | None:
        """The tool that a model means by `name`, which may be one that is held and so was never listed."""
        if name not in self._tools:
            await self.tools(governor, max_age=1)
        if found := self._tools.get(name):
            return found
        for upstream in self.upstreams:
            tool = name.removeprefix(f"{upstream.name}__")
            if not f"/{tool}".endswith(RESERVED) and (held := upstream.listings["tools"].items.get(tool)):
                owners = sum(tool in each.listings["tools"].items for each in self.upstreams)
                if tool != name or owners == 1:
                    return Listed(name, upstream, tool, held)
        return None

    async def describe(self, governor: Governor, name: str, arguments: Json, call_id: str) -> Call | None:
        """A call of the tool that the model knows as `name`, as the governor must see it."""
        listed = await self.find(governor, name)
        return await self.call_for(governor, listed, arguments, call_id) if listed else None

    async def call_for(self, governor: Governor, listed: Listed, arguments: Json, call_id: str) -> Call:
        upstream = listed.upstream
        listing = await upstream.listing("tools")
        offer = self._offers.get(upstream)
        if not offer or offer[0] is not governor or offer[1] is not listing:
            self._offer(governor, [upstream])
        if listed.tool not in listing.items:
            raise UpstreamError(upstream.name, f"it no longer offers {listed.name}")
        name = f"{upstream.name}/{listed.tool}"
        return Call(name, arguments, call_id, listing.items[listed.tool], upstream.folder(), upstream.elsewhere)

    async def forward(self, listed: Listed, call: Call, caller: Caller, params: Json) -> Json:
        """Send a released call, unless its tool has changed or restarted differently since it was described."""
        upstream = listed.upstream
        latest = (await upstream.listing("tools")).items.get(listed.tool)
        if latest is None or upstream.connection is None or latest != call.descriptor:
            raise UpstreamError(upstream.name, f"{listed.name} changed while the call waited, so it wasn't sent")
        params = {**params, "name": listed.tool, "arguments": call.arguments}
        return await upstream.connection.request("tools/call", params, caller, latest.raw.get("inputSchema"))

    async def prompts(self, governor: Governor, max_age: float | None = None) -> dict[str, Listed]:
        await self.refresh(governor, "prompts", max_age)
        self._prompts = self._named({each: each.listings["prompts"].items for each in self.upstreams})
        return self._prompts

    async def find_prompt(self, governor: Governor, name: str) -> Listed | None:
        return self._prompts.get(name) or (await self.prompts(governor, max_age=1)).get(name)

    async def owner(self, governor: Governor, uri: str) -> Upstream | None:
        """A resource's server: the first to list it, else to have its template, else the only one of its scheme."""
        if len(self.upstreams) == 1:
            return self.upstreams[0]
        await self.refresh(governor, "resources")
        able = [each for each in self.upstreams if each.connection and "resources" in each.connection.capabilities]
        for upstream in able:
            if len(able) == 1 or uri in upstream.listings["resources"].items:
                return upstream
        await self.refresh(governor, "resourceTemplates")
        for upstream in able:
            if any(_fits(template, uri) for template in upstream.listings["resourceTemplates"].items):
                return upstream
        with suppress(ValueError):
            scheme = f"{urlsplit(uri).scheme}:"
            kin = [
                upstream
                for upstream in able
                if any(known.startswith(scheme) for listing in upstream.listings.values() for known in listing.items)
            ]
            return kin[0] if len(kin) == 1 else None
        return None

    def _offer(self, governor: Governor, upstreams: Iterable[Upstream]) -> None:
        self.teach(governor)
        changed = False
        for upstream in upstreams:
            listing, before = upstream.listings["tools"], self._offers.get(upstream)
            if listing.generation >= 0:  # One that never answered mustn't be pinned as having no tools.
                shown = governor.offer(upstream.name, listing.items)
                self._offers[upstream] = governor, listing, shown
                changed = changed or not before or before[2] is not shown
        if changed:
            offers = {each: self._offers[each][2] for each in self.upstreams if each in self._offers}
            named = self._named(offers)
            self._tools = {name: each for name, each in named.items() if not f"/{each.tool}".endswith(RESERVED)}
            self._listed = list(self._tools.values())

    def _named(self, offers: Mapping[Upstream, Mapping[str, Descriptor]]) -> dict[str, Listed]:
        rows = [(upstream, own, shown) for upstream, items in offers.items() for own, shown in items.items()]
        pairs = [(upstream.name, own) for upstream, own, _ in rows]
        names = [own for _, own in pairs] if self._own_names else shown_names(pairs)
        return {name: Listed(name, *row) for name, row in zip(names, rows, strict=True)}

    def teach(self, governor: Governor) -> None:
        """Have the policy hide the credentials in the server list, wherever they turn up."""
        if self._taught is not governor.policy:
            self._taught = governor.policy
            governor.policy.redactor.learn(each for upstream in self.upstreams for each in upstream.spec.credentials())

    def _report(self, governor: Governor, upstream: Upstream, why: str) -> None:
        if self.failures.get(upstream) != why:
            self.failures[upstream] = why
            why = governor.policy.redactor.redact(why)[0]
            diagnostics.warn("server unavailable", trace_id=governor.run.chain.trace_id, why=why)
            finding = Finding("upstream", "deny", "server-unavailable", why)
            governor.record("upstream", why, verdict="block", findings=[finding], facts={"server": upstream.name})


class NoServerError(UpstreamError):
    def __init__(self, reasons: str) -> None:
        Exception.__init__(self, reasons)
        self.summary, self.outcome = reasons, "error"


def _fits(template: str, uri: str) -> bool:
    try:
        return template == uri or UriTemplate.parse(template).match(uri) is not None
    except ValueError:
        return False
