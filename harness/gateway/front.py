"""The gateway as an MCP server: one method for each request that a host may make. Nothing else reaches a server."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from uuid import uuid4

import anyio
from anyio.abc import TaskGroup
from mcp.shared.dispatcher import DispatchContext
from mcp.shared.exceptions import MCPError
from mcp_types import INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND
from mcp_types.methods import INPUT_REQUIRED_METHODS
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from harness import diagnostics
from harness.errors import HarnessError, StoreError
from harness.gateway import cycle, eras
from harness.gateway.caller import INFO, Caller, Profile
from harness.gateway.changes import Changes
from harness.gateway.client import Client, Request, Rounds
from harness.gateway.connection import UpstreamError
from harness.gateway.gateway import Gateway, Listed
from harness.gateway.names import INSTRUCTIONS
from harness.gateway.upstream import LISTS, Upstream
from harness.governor import Governor, Ticket
from harness.policy import Call
from harness.values import Json

_OFFERED: Json = {
    "tools": {"listChanged": True},
    "prompts": {"listChanged": True},
    "resources": {"listChanged": True},
    "completions": {},
    "logging": {},
}


@dataclass(frozen=True)
class Host:
    """What the program that runs a gateway supplies."""

    governor: Callable[[Request], Governor]
    """Asked afresh for each request that needs one."""
    admit: Callable[[Request, Governor, Call], Awaitable[Ticket | None]] | None = None
    """May give a tool call's settled ticket, in place of `governor.admit`."""
    tools: Mapping[str, Callable[[Request], Awaitable[Json]]] = field(default_factory=dict)
    """The program's own tools: unlisted, ungoverned and unrecorded."""


class Front:
    def __init__(self, gateway: Gateway, host: Host, group: TaskGroup) -> None:
        """Serve one client, which may have several sessions. The servers run in `group`."""
        self.gateway, self._host, self._group = gateway, host, group
        self.changes = Changes(gateway, group)
        self._rounds = Rounds(group)
        self._met = False
        self._latest: Request | None = None
        self._methods: dict[str, Callable[[Request], Awaitable[Json]]] = {
            "initialize": self._initialize,
            "server/discover": self._discover,
            "ping": self._ping,
            "logging/setLevel": self._set_level,
            "tools/call": self._call,
            "prompts/get": self._get_prompt,
            "resources/read": self._read,
            "completion/complete": self._complete,
            "resources/subscribe": self._subscribe,
            "resources/unsubscribe": self._unsubscribe,
            "subscriptions/listen": self._listen,
            **{method: partial(self._list, kind) for kind, (method, _, _) in LISTS.items()},
        }
        for upstream in gateway.upstreams:
            upstream.idle.notify, upstream.idle.ask = self._idle_notify, partial(self._idle_ask, upstream)
            group.start_soon(upstream.run)

    async def answer(self, client: Client, channel: DispatchContext[Any], method: str, params: Json) -> Json:
        """Serve a request that has passed `eras.check`."""
        work = self._methods.get(method)
        if work is None:
            raise MCPError(METHOD_NOT_FOUND, "Method not found", method)
        if not client.version and method not in ("initialize", "ping"):
            raise MCPError(INVALID_PARAMS, "Received a request before initialization was complete.")
        request = Request(client, channel, method, params, self._group)
        if client.version:
            self.meet(client)
            self._latest = request
        try:
            if method == "tools/call" and (own := self._host.tools.get(params["name"])):
                result = await own(request)
            elif client.modern and method in INPUT_REQUIRED_METHODS:
                result = await self._rounds.serve(request, work)
            else:
                result = await work(request)
        except MCPError as error:
            raise eras.dress_error(error, client.modern) from None
        except HarnessError as error:
            if isinstance(error, StoreError):
                diagnostics.warn("call stopped", why=str(error))
            if method != "tools/call":
                code = INVALID_REQUEST if isinstance(error, cycle.RefusedError) else INTERNAL_ERROR
                raise MCPError(code, str(error)) from None
            result = {"content": [{"type": "text", "text": str(error)}], "isError": True}
        return eras.dress(method, result, client.modern)

    async def notified(self, client: Client, method: str) -> None:
        if method == "notifications/initialized" and client.initialized:
            client.initialized.set()
        elif method == "notifications/roots/list_changed":
            for upstream in self.gateway.upstreams:
                if upstream.connection and not upstream.connection.modern:
                    await upstream.connection.roots_changed()

    def meet(self, client: Client) -> None:
        """Servers are started for the first client that needs them, in its era and with its capabilities."""
        if not self._met:
            self._met = True
            for upstream in self.gateway.upstreams:
                upstream.profile = Profile(client.version, client.capabilities, client.info)

    def _idle_notify(self, method: str, params: Json) -> None:
        if self._latest:
            self.changes.tell_sessions(method, cycle.hide(self._host.governor(self._latest), params))

    async def _idle_ask(self, upstream: Upstream, questions: Json) -> Json:
        if not self._latest:
            return {}
        governor = self._host.governor(self._latest)
        return await self.changes.ask(await cycle.screen_questions(governor, upstream, questions))

    def _caller(self, request: Request, governor: Governor, upstream: Upstream) -> Caller:
        def notify(method: str, params: Json) -> None:
            request.post(method, cycle.hide(governor, params))

        async def ask(questions: Json) -> Json:
            return await request.ask(await cycle.screen_questions(governor, upstream, questions))

        meta = {key: value for key, value in request.meta.items() if not key.startswith(eras.RESERVED_META)}
        return Caller(request.client.capabilities, meta, request.client.log_level, notify, ask)

    async def _initialize(self, request: Request) -> Json:
        client, params = request.client, request.params
        if client.version:
            raise MCPError(INVALID_REQUEST, "This session is already initialized.")
        client.version, client.info = eras.agreed_version(params["protocolVersion"]), params["clientInfo"]
        client.capabilities, client.log_level = eras.governable(params["capabilities"]), "debug"
        self.changes.join(client)
        self.meet(client)
        self._latest = request
        return {"protocolVersion": client.version, "serverInfo": INFO, **await self._greeting(request)}

    async def _discover(self, request: Request) -> Json:
        return {"supportedVersions": list(MODERN_PROTOCOL_VERSIONS), **await self._greeting(request)}

    async def _greeting(self, request: Request) -> Json:
        if not self.gateway.upstreams:
            return {"capabilities": {"tools": {}}}
        governor = self._host.governor(request)
        ready = await self.gateway.gather(governor, Upstream.ready)
        texts = []
        for upstream, connection in ready.items():
            if (text := connection.greeting.get("instructions")) and isinstance(text, str):
                with suppress(cycle.RefusedError):
                    text = (await cycle.pass_on(governor, upstream, INSTRUCTIONS, {"text": text}))["text"]
                    texts.append(text if len(self.gateway.upstreams) == 1 else f"# {upstream.name}\n\n{text}")
        return {"capabilities": self._capabilities(), **({"instructions": "\n\n".join(texts)} if texts else {})}

    def _capabilities(self) -> Json:
        """What any server offers and we can govern. One that hasn't answered yet might offer anything."""
        unknown = {**_OFFERED, "resources": {"subscribe": True}}
        each = [
            upstream.connection.capabilities if upstream.connection else unknown for upstream in self.gateway.upstreams
        ]
        found = {name: value for name, value in _OFFERED.items() if name == "tools" or any(name in one for one in each)}
        if any(isinstance(one.get("resources"), dict) and one["resources"].get("subscribe") for one in each):
            found["resources"] = {**found["resources"], "subscribe": True}
        return found

    async def _ping(self, request: Request) -> Json:
        return {}

    async def _set_level(self, request: Request) -> Json:
        request.client.log_level = request.params["level"]
        for upstream in self.gateway.upstreams:
            if (connection := upstream.connection) and not connection.modern and "logging" in connection.capabilities:
                with suppress(MCPError, UpstreamError):
                    await connection.request(request.method, {"level": request.params["level"]})
        return {}

    async def _list(self, kind: str, request: Request) -> Json:
        gateway, modern = self.gateway, request.client.modern
        if request.params.get("cursor"):
            raise MCPError(INVALID_PARAMS, "Unknown cursor: this server gives each list whole.")
        if kind == "tools" and not gateway.upstreams:
            return {kind: []}
        if LISTS[kind][1] in self._capabilities():
            governor = self._host.governor(request)
            if kind == "tools":
                items = [eras.dress_tool(_renamed(each), modern) for each in await gateway.tools(governor, 0)]
                self.changes.watch(governor)
            elif kind == "prompts":
                items = [_renamed(each) for each in (await gateway.prompts(governor, 0)).values()]
            else:
                await gateway.refresh(governor, kind, 0)
                merged: Json = {}
                for upstream in gateway.upstreams:
                    merged |= {
                        key: each.raw for key, each in upstream.listings[kind].items.items() if key not in merged
                    }
                items = list(merged.values())
            if LISTS[kind][1] in self._capabilities():  # Asking may have been what first started the servers.
                rest = gateway.upstreams[0].listings[kind].rest if len(gateway.upstreams) == 1 else {}
                hidden: Json = cycle.hide(governor, {**rest, kind: items})
                return hidden
        raise MCPError(METHOD_NOT_FOUND, "Method not found", request.method)

    async def _call(self, request: Request) -> Json:
        governor = self._host.governor(request)
        name, arguments, call_id = request.params["name"], request.params.get("arguments") or {}, uuid4().hex
        notes, listed = {"function": name}, None
        try:
            listed = await self.gateway.find(governor, name)
            if listed is None:
                raise MCPError(INVALID_PARAMS, f"Unknown tool: {name}")
            await self._give_roots(request, listed.upstream)
            call = await self.gateway.call_for(governor, listed, arguments, call_id)
        except (MCPError, UpstreamError) as error:
            notes = governor.policy.redactor.redact(notes)[0]  # An unknown name can be any text.
            tool = f"{listed.upstream.name}/{listed.tool}" if listed else notes["function"]
            governor.turned_away(Call(tool, arguments, call_id), str(error), {"error": str(error)}, notes)
            raise
        ticket = await self._host.admit(request, governor, call) if self._host.admit else None
        if ticket is None:
            ticket = await governor.admit(call, request.approve, notes)
        else:
            call = replace(call, arguments=ticket.call.arguments)
        caller = self._caller(request, governor, listed.upstream)
        send = partial(self.gateway.forward, listed, call, caller, _answers(request))
        return await self._finish(request, governor, ticket, listed.upstream, send)

    async def _give_roots(self, request: Request, upstream: Upstream) -> None:
        """An old server asks for roots when it starts, but a modern client can be asked only during a request."""
        if "roots" in request.client.capabilities:
            await upstream.listing("tools")
            if (connection := upstream.connection) and connection.wants_roots:
                connection.wants_roots = False
                with suppress(MCPError):
                    answers = await request.ask({"roots": {"method": "roots/list", "params": {}}})
                    if "roots" in answers:
                        await connection.roots_changed(answers["roots"])
            if connection:
                await connection.roots_taken()

    async def _get_prompt(self, request: Request) -> Json:
        governor = self._host.governor(request)
        listed = await self._prompt(governor, request.params["name"])
        return await self._send(
            request, governor, listed.upstream, {**_only(request, "arguments"), "name": listed.tool}
        )

    async def _read(self, request: Request) -> Json:
        governor = self._host.governor(request)
        upstream = await self._owner(request, governor, request.params["uri"])
        return await self._send(request, governor, upstream, _only(request, "uri"))

    async def _complete(self, request: Request) -> Json:
        governor, reference = self._host.governor(request), request.params["ref"]
        if reference["type"] == "ref/prompt":
            listed = await self._prompt(governor, reference["name"])
            upstream, reference = listed.upstream, {"type": "ref/prompt", "name": listed.tool}
        else:
            upstream = await self._owner(request, governor, reference["uri"])
            reference = {"type": "ref/resource", "uri": reference["uri"]}
        return await self._send(
            request, governor, upstream, {**_only(request, "argument", "context"), "ref": reference}
        )

    async def _prompt(self, governor: Governor, name: str) -> Listed:
        listed = await self.gateway.find_prompt(governor, name)
        if listed is None:
            raise MCPError(INVALID_PARAMS, f"Unknown prompt: {name}")
        return listed

    async def _owner(self, request: Request, governor: Governor, uri: str) -> Upstream:
        upstream = await self.gateway.owner(governor, uri)
        if upstream is None:
            raise MCPError(eras.OLD_NOT_FOUND, "Resource not found", {"uri": uri})
        return upstream

    async def _send(self, request: Request, governor: Governor, upstream: Upstream, params: Json) -> Json:
        """Govern a request that isn't a tool call, as a call whose arguments are `params`."""

        async def send() -> Json:
            caller = self._caller(request, governor, upstream)
            return await (await upstream.ready()).request(request.method, {**_answers(request), **params}, caller)

        self.gateway.teach(governor)
        name = f"{upstream.name}/{request.method}"
        call = Call(name, params, uuid4().hex, None, upstream.folder(), upstream.elsewhere)
        ticket = await governor.admit(call, request.approve if request.method in INPUT_REQUIRED_METHODS else None)
        return await self._finish(request, governor, ticket, upstream, send)

    async def _finish(
        self,
        request: Request,
        governor: Governor,
        ticket: Ticket,
        upstream: Upstream,
        send: Callable[[], Awaitable[Json]],
    ) -> Json:
        try:
            result = await cycle.complete(governor, ticket, upstream, send)
        except Exception:
            await request.flush()
            raise
        await request.flush()
        return result

    async def _subscribe(self, request: Request) -> Json:
        uri = request.params["uri"]
        await self.changes.subscribe(request.client, await self._owner(request, self._host.governor(request), uri), uri)
        return {}

    async def _unsubscribe(self, request: Request) -> Json:
        await self.changes.unsubscribe(request.client, request.params["uri"])
        return {}

    async def _listen(self, request: Request) -> Json:
        wanted = request.params["notifications"]
        try:
            if self.gateway.upstreams:
                governor = self._host.governor(request)
                await self.gateway.gather(governor, Upstream.ready)
                for uri in wanted.get("resourceSubscriptions") or ():
                    with suppress(MCPError, UpstreamError):
                        await self.changes.subscribe(request.client, await self._owner(request, governor, uri), uri)
            self.changes.listen(request, wanted)
            await anyio.sleep_forever()
        finally:
            await self.changes.leave(request.client)
        return {}


def _renamed(listed: Listed) -> Json:
    return listed.shown.raw if listed.name == listed.tool else {**listed.shown.raw, "name": listed.name}


def _only(request: Request, *keys: str) -> Json:
    """Some servers match keys whatever their case, so only the keys that were checked are passed on."""
    return {key: request.params[key] for key in keys if request.params.get(key) is not None}


def _answers(request: Request) -> Json:
    return _only(request, "inputResponses")
