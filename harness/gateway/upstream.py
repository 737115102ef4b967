"""One server through all its lives: started when first wanted, and again after it dies."""

import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
import psutil
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.shared.inbound import find_invalid_x_mcp_header
from mcp_types import METHOD_NOT_FOUND
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from harness import diagnostics
from harness.errors import HarnessError
from harness.gateway import limits
from harness.gateway.caller import Caller, Profile
from harness.gateway.config import ServerSpec
from harness.gateway.connection import Connection, UpstreamError
from harness.gateway.transports import HttpError, Transport, connect
from harness.governor import visible
from harness.policy import Descriptor
from harness.policy.presets import working_folder
from harness.values import Json, clip

LISTS = {
    "tools": ("tools/list", "tools", "name"),
    "prompts": ("prompts/list", "prompts", "name"),
    "resources": ("resources/list", "resources", "uri"),
    "resourceTemplates": ("resources/templates/list", "resources", "uriTemplate"),
}
"""By the key of a list in its result: its method, its capability, and the field that identifies an item."""


@dataclass(eq=False)
class Listing:
    """The same object for as long as the server lists the same things."""

    items: dict[str, Descriptor] = field(default_factory=dict)
    rest: Json = field(default_factory=dict)
    """The first page's other fields."""
    generation: int = -1
    time: float = 0


@dataclass
class _Start:
    done: anyio.Event = field(default_factory=anyio.Event)
    problem: str | None = None


class Upstream:
    def __init__(self, name: str, spec: ServerSpec, transport: Transport = connect) -> None:
        self.name, self.spec, self._transport = name, spec, transport
        self.profile = Profile()
        self.idle = Caller()
        self.listener: Callable[[str, Json], None] = lambda method, params: None
        """Told of the server's changes, and with the method `started` of each new life."""
        self.connection: Connection | None = None
        self.listings = {kind: Listing() for kind in LISTS}
        self._generations: Counter[str] = Counter()
        self._listing = {kind: anyio.Lock(fast_acquire=True) for kind in LISTS}
        self._subscribed: Counter[str] = Counter()
        self._start: _Start | None = None
        self._wanted, self._ended = anyio.Event(), anyio.Event()
        self._scope = anyio.CancelScope()
        self._process: psutil.Process | None = None

    async def run(self) -> None:
        """Keep the server on call until cancelled or stopped."""
        try:
            with self._scope:
                while True:
                    await self._wanted.wait()
                    self._wanted = anyio.Event()
                    await self._live()
        finally:
            self._ended.set()
            self._fail("it has been stopped")

    async def stop(self) -> None:
        self._scope.cancel()
        await self._ended.wait()

    async def ready(self) -> Connection:
        if self.connection and self.connection.open and self.connection.doubted:
            await self.connection.probe()
        if not (self.connection and self.connection.open):
            if self._ended.is_set():
                raise UpstreamError(self.name, "it has been stopped")
            if self._start is None:
                self._start = _Start()
                self._wanted.set()
            start = self._start
            await start.done.wait()
            if start.problem or not self.connection:
                raise UpstreamError(self.name, start.problem or "it didn't start")
        return self.connection

    def current(self, kind: str, max_age: float | None = None) -> Listing | None:
        """The last listing, unless the server has since said that it changed, or has ended."""
        listing = self.listings[kind]
        if listing.generation != self._generations[LISTS[kind][1]] or not (self.connection and self.connection.open):
            return None
        return listing if max_age is None or anyio.current_time() - listing.time < max_age else None

    async def listing(self, kind: str, max_age: float | None = None) -> Listing:
        connection = await self.ready()
        if found := self.current(kind, max_age):
            return found
        async with self._listing[kind]:
            if found := self.current(kind, max_age):
                return found
            generation = self._generations[LISTS[kind][1]]
            items, rest = await self._pages(connection, kind)
            old = self.listings[kind]
            if list(items.values()) != list(old.items.values()):
                old = self.listings[kind] = Listing(items)
            old.rest, old.generation, old.time = rest, generation, anyio.current_time()
            return old

    async def subscribe(self, uri: str) -> None:
        connection = await self.ready()
        if not self._subscribed[uri]:
            if connection.modern:
                await connection.listen({*self._subscribed, uri})
            else:
                await connection.request("resources/subscribe", {"uri": uri})
        self._subscribed[uri] += 1

    async def unsubscribe(self, uri: str) -> None:
        self._subscribed -= Counter([uri])
        if uri not in self._subscribed and (connection := self.connection) and connection.open:
            with suppress(MCPError, UpstreamError):
                if connection.modern:
                    await connection.listen(set(self._subscribed))
                else:
                    await connection.request("resources/unsubscribe", {"uri": uri})

    @property
    def elsewhere(self) -> bool:
        """Whether the server's files are not this machine's."""
        local = self.spec.type == "stdio" or urlsplit(self.spec.url).hostname in ("localhost", "127.0.0.1", "::1")
        return bool(self.spec.sandbox) or not local

    def folder(self) -> str | None:
        """Where the server takes relative paths from, which a wrapper, the server or the client's roots may move."""
        if self.spec.type != "stdio" or (self.spec.sandbox and not os.path.isabs(self.spec.cwd)):
            return None
        match self.connection:
            case Connection(title="secure-filesystem-server", roots={"roots": list(roots)}):
                uris = [root.get("uri") for root in roots if isinstance(root, dict)]
                folders = [url2pathname(urlsplit(uri).path) for uri in uris if isinstance(uri, str)]
                if found := next(filter(os.path.isdir, folders), None):
                    return found
        cwd = self.spec.cwd
        if self._process:
            with suppress(psutil.Error):
                cwd = self._process.cwd()
        return working_folder([self.spec.command, *self.spec.args], cwd)

    async def _live(self) -> None:
        start, connection = self._start, None
        try:
            with anyio.fail_after(self.spec.start_seconds) as starting:
                async with self._transport(self.spec) as link, anyio.create_task_group() as group:
                    connection = Connection(self.name, self.spec, link, group, self.idle, self._changed)
                    await group.start(connection.run)
                    if link.child:
                        group.start_soon(_close_on_exit, connection)
                    await connection.greet(self.profile)
                    await self._resume(connection)
                    starting.deadline = float("inf")
                    self._started(connection)
            problem = "its process ended before it answered" if link.child else "it closed the connection"
        except Exception as error:
            problem = self._explain(error, connection)
        if start is not self._start:
            return
        child = connection and connection.link.child
        if child and problem.startswith("its process ended") and self.profile.version in MODERN_PROTOCOL_VERSIONS:
            self.profile = self.profile._replace(version=Profile().version)  # Some old servers die of the probe.
            self._wanted.set()
        elif child and problem.startswith("its process ended"):
            self._fail(f"{problem} (exit status {child.process.returncode}). Its own messages are on standard error.")
        else:
            self._fail(problem)

    async def _resume(self, connection: Connection) -> None:
        if connection.modern:
            await connection.listen(set(self._subscribed))
        for uri in () if connection.modern else list(self._subscribed):
            with suppress(MCPError):
                await connection.request("resources/subscribe", {"uri": uri})

    def _started(self, connection: Connection) -> None:
        self.connection = connection
        self._process = connection.link.child.server() if connection.link.child else None
        self._generations.update(("tools", "prompts", "resources"))
        self._fail(None)
        self.listener("started", {})

    def _fail(self, problem: str | None) -> None:
        if start := self._start:
            self._start, start.problem = None, problem
            start.done.set()

    def _explain(self, error: BaseException, connection: Connection | None) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        match error:
            case TimeoutError():
                return f"it didn't start in {self.spec.start_seconds:g} s (its `startSeconds`)"
            case ConnectionClosedError() if connection:
                return connection.why_closed(error)
            case MCPError():
                return f"it refused to start a session: {clip(self.spec.unfilled(error.message), 300)}"
            case HarnessError() | HttpError():
                return str(error)
        return f"it couldn't be reached ({getattr(error, 'strerror', None) or type(error).__name__})"

    def _changed(self, method: str, params: Json) -> None:
        if method.endswith("/list_changed"):
            self._generations[method.split("/")[1]] += 1
        self.listener(method, params)

    async def _pages(self, connection: Connection, kind: str) -> tuple[dict[str, Descriptor], Json]:
        method, capability, key = LISTS[kind]
        items: dict[str, Descriptor] = {}
        rest: Json | None = None
        cursors: dict[str, None] = {}
        # Hosts ask for tools whatever a server declares, and some servers rely on it.
        while capability in connection.capabilities or kind == "tools":
            try:
                page = await connection.request(method, {"cursor": next(reversed(cursors))} if cursors else {})
            except UpstreamError as error:
                raise UpstreamError(self.name, f"{method} failed: {error.summary.partition(': ')[2]}") from None
            except MCPError as error:
                if "" in cursors:
                    break
                if not cursors and (error.code == METHOD_NOT_FOUND or capability not in connection.capabilities):
                    break
                raise UpstreamError(self.name, f"{method} failed with error {error.code}") from None
            listed, cursor = page.pop(kind, None), page.pop("nextCursor", None)
            if not isinstance(listed, list):
                raise UpstreamError(self.name, f"its answer to {method} holds no list")
            for raw in listed:
                if not (isinstance(raw, dict) and isinstance(raw.get(key), str)):
                    continue
                if connection.sends_headers and (fault := find_invalid_x_mcp_header(raw.get("inputSchema"))):
                    diagnostics.warn("tool left out", server=self.name, tool=visible(raw[key]), why=visible(fault))
                    continue
                if items.setdefault(raw[key], Descriptor(raw, connection.version)).raw != raw and kind == "tools":
                    raise UpstreamError(self.name, "it lists two different tools under one name")
            rest = page if rest is None else rest
            # An empty cursor is a cursor like any other, but some servers mean "no more" by it, and start again.
            if cursor is None or (str(cursor) in cursors and "" in cursors):
                break
            if str(cursor) in cursors or len(cursors) >= limits.PAGES:
                how = "repeats a cursor" if str(cursor) in cursors else f"has over {limits.PAGES:,} pages"
                raise UpstreamError(self.name, f"its answer to {method} {how}, so the list never ends")
            cursors[str(cursor)] = None
        return items, rest or {}


async def _close_on_exit(connection: Connection) -> None:
    """A process that the server left behind can hold its pipes open."""
    assert connection.link.child
    await connection.link.child.process.wait()
    await anyio.sleep(0.2)  # Its last words may still be in the pipe.
    connection.close()
