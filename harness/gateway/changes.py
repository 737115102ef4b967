"""What reaches a client outside its calls: changed lists, updated resources, log messages and questions."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import anyio
from anyio.abc import TaskGroup
from mcp.shared.subscriptions import SUBSCRIPTION_ID_META_KEY

from harness.errors import HarnessError
from harness.gateway import limits
from harness.gateway.caller import nobody
from harness.gateway.client import Client, Outbox, Request
from harness.gateway.gateway import Gateway
from harness.gateway.upstream import Upstream
from harness.governor import Governor
from harness.values import Json

_FILTERS = {f"notifications/{kind}/list_changed": f"{kind}ListChanged" for kind in ("tools", "prompts", "resources")}
_TOOLS_CHANGED = "notifications/tools/list_changed"
_PINS_POLL_SECONDS = 1.0


class Changes:
    def __init__(self, gateway: Gateway, group: TaskGroup) -> None:
        self._gateway, self._group = gateway, group
        self._listeners: dict[Client, Callable[[str, Json], None]] = {}
        self._sources: dict[str, Upstream] = {}
        self._started: set[Upstream] = set()
        self._governor: Governor | None = None
        for upstream in gateway.upstreams:
            upstream.listener = partial(self._changed, upstream)

    def join(self, client: Client) -> None:
        """A handshake-era session hears of every changed list, once it has finished its handshake."""
        assert client.channel
        outbox, initialized = Outbox(self._group, client.channel), anyio.Event()
        client.initialized = initialized
        self._listeners[client] = lambda method, params: outbox.post(method, params) if initialized.is_set() else None

    def listen(self, request: Request, wanted: Json) -> None:
        """A modern client hears only of what it names, on the request that names it."""
        meta = {"_meta": {SUBSCRIPTION_ID_META_KEY: request.channel.request_id}}
        honoured: Json = {name: True for name in _FILTERS.values() if wanted.get(name)}
        if request.client.subscribed:
            honoured["resourceSubscriptions"] = sorted(request.client.subscribed)

        def post(method: str, params: Json) -> None:
            if _FILTERS.get(method, "resourceSubscriptions") in honoured:
                request.post(method, params | meta)

        request.post("notifications/subscriptions/acknowledged", {"notifications": honoured, **meta})
        self._listeners[request.client] = post

    async def leave(self, client: Client) -> None:
        self._listeners.pop(client, None)
        with anyio.move_on_after(1, shield=True):
            for uri in list(client.subscribed):
                await self.unsubscribe(client, uri)

    async def subscribe(self, client: Client, upstream: Upstream, uri: str) -> None:
        if uri not in client.subscribed:
            await upstream.subscribe(uri)
            client.subscribed.add(uri)
            self._sources[uri] = upstream

    async def unsubscribe(self, client: Client, uri: str) -> None:
        if uri in client.subscribed:
            client.subscribed.remove(uri)
            await self._sources[uri].unsubscribe(uri)

    def watch(self, governor: Governor) -> None:
        """Announce a changed list when a person approves a held tool."""
        if self._governor is None:
            self._group.start_soon(self._watch_pins)
        self._governor = governor

    def tell_sessions(self, method: str, params: Json) -> None:
        for client, post in self._listeners.items():
            if not client.modern and (method != "notifications/message" or client.wants_log(params)):
                post(method, params)

    async def ask(self, questions: Json) -> Json:
        """Put a question that belongs to no call to the newest session. A modern client has no way to take one."""
        client = next((client for client in reversed(self._listeners) if not client.modern), None)
        if client is None or client.channel is None or client.initialized is None:
            return await nobody(questions)
        # Over HTTP, a client that has opened no stream for such questions never gets them.
        only_roots = all(question["method"] == "roots/list" for question in questions.values())
        with anyio.move_on_after(limits.PATIENCE_SECONDS if only_roots else limits.ANSWER_SECONDS):
            await client.initialized.wait()
            return await client.ask(client.channel, questions)
        return {}

    def _changed(self, upstream: Upstream, method: str, params: Json) -> None:
        if method == "started":
            if upstream in self._started or upstream in self._gateway.failures:
                self._announce(*_FILTERS)
            self._started.add(upstream)
        elif method in _FILTERS:
            self._announce(method)
        elif isinstance(uri := params.get("uri"), str):
            for client, post in self._listeners.items():
                if any(uri.startswith(each) and self._sources[each] is upstream for each in client.subscribed):
                    post(method, {"uri": uri})

    def _announce(self, *methods: str) -> None:
        for post in self._listeners.values():
            for method in methods:
                post(method, {})

    async def _watch_pins(self) -> None:
        while self._governor:
            with suppress(HarnessError):
                if self._governor.pins.changed():
                    self._announce(_TOOLS_CHANGED)
            await anyio.sleep(_PINS_POLL_SECONDS)
