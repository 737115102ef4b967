"""One life of one server, in whichever era it speaks. Messages stay plain dicts, so no unknown field is dropped.

Callers see no difference between the eras. A server's questions reach `Caller.ask` whether it sends them as requests
of its own or returns them for a retry, and its changes reach `Connection.changed` with or without a listen stream.
"""

import itertools
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Literal

import anyio
from anyio.abc import TaskGroup
from mcp.shared import inbound
from mcp.shared.dispatcher import CallOptions
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError, SessionNotFoundError
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp.shared.subscriptions import LISTEN_STREAM_METHODS
from mcp_types import (
    CLIENT_CAPABILITIES_META_KEY,
    CLIENT_INFO_META_KEY,
    CONNECTION_CLOSED,
    INVALID_REQUEST,
    LOG_LEVEL_META_KEY,
    METHOD_NOT_FOUND,
    PARSE_ERROR,
    PROTOCOL_VERSION_META_KEY,
    SERVER_INFO_META_KEY,
)
from mcp_types.version import LATEST_HANDSHAKE_VERSION, LATEST_MODERN_VERSION, MODERN_PROTOCOL_VERSIONS

from harness.errors import HarnessError
from harness.gateway import limits, sdk
from harness.gateway.caller import QUESTIONS, Caller, Flight, Profile, asking, is_question
from harness.gateway.config import ServerSpec
from harness.gateway.lines import UnreadableError
from harness.gateway.transports import UNSENT, HttpError, Link
from harness.values import Json, portable

_KINDS = ("tools", "prompts", "resources")
_RETRY_SECONDS = 0.1
_IDLE_SECONDS = 60
# The SDK's HTTP transport and Inspect's sandbox transport report their own failures as if the server had sent them.
_UNREADABLE = ("Failed to parse JSON response", "Failed to parse SSE message")
_LOST = ("SSE stream failed", "MCP request failed before", "MCP request timed out before", "MCP server closed its")


class UpstreamError(HarnessError):
    """A server gave no usable answer. An error that it sent on purpose is an `MCPError`."""

    def __init__(self, server: str, problem: str, outcome: Literal["unknown", "error"] = "error") -> None:
        caution = " The call may or may not have taken effect; it was not sent again." if outcome == "unknown" else ""
        self.summary = f"Server {server!r}: {problem.rstrip('.')}."
        super().__init__(self.summary + caution)
        self.outcome = outcome


class Connection:
    def __init__(
        self,
        name: str,
        spec: ServerSpec,
        link: Link,
        group: TaskGroup,
        idle: Caller,
        changed: Callable[[str, Json], None],
    ) -> None:
        """`idle` stands for the client when no call is under way; `changed` gets the server's change notifications."""
        self.name, self.spec, self.link, self.idle, self.changed = name, spec, link, idle, changed
        self.open, self.modern = True, False
        self.version = ""
        self.greeting: Json = {}
        self.roots: Json | None = None
        """The roots that the server was last given."""
        self.wants_roots = False
        self._group, self._profile = group, Profile()
        self._peer: JSONRPCDispatcher[Any] = JSONRPCDispatcher(link.incoming, link.outgoing)
        self._flights: dict[int, Flight] = {}
        self._numbers = itertools.count(1)
        self._trusted_until = math.inf
        self._next_roots: Json | None = None
        self._roots_asked, self._roots_due = 0, -math.inf
        self._listening, self._stream = anyio.CancelScope(), ("", anyio.CancelScope())
        self._was_deaf = False
        self._acknowledged, self._roots_fetched = anyio.Event(), anyio.Event()

    @property
    def capabilities(self) -> Json:
        found = self.greeting.get("capabilities")
        return found if isinstance(found, dict) else {}

    @property
    def sends_headers(self) -> bool:
        """Whether a tool's schema can have its arguments copied into HTTP headers."""
        return self.modern and self.spec.type == "http"

    @property
    def title(self) -> str:
        """What the server calls itself."""
        match self.greeting:
            case {"serverInfo": {"name": str(name)}}:
                return name
            case {"_meta": dict(meta)} if isinstance(meta.get(SERVER_INFO_META_KEY), dict):
                return str(meta[SERVER_INFO_META_KEY].get("name"))
        return ""

    async def run(self, *, task_status: Any = anyio.TASK_STATUS_IGNORED) -> None:
        try:
            await self._peer.run(self._on_request, self._on_notify, self._intercept, task_status=task_status)
        finally:
            self.close()

    def close(self) -> None:
        self.open = False
        self._group.cancel_scope.cancel()

    async def greet(self, profile: Profile) -> None:
        """Agree on an era: the client's own if the server speaks it."""
        self._profile = profile
        if profile.version in MODERN_PROTOCOL_VERSIONS and await self._discover(limits.PROBE_SECONDS):
            return
        version = LATEST_HANDSHAKE_VERSION if profile.version in MODERN_PROTOCOL_VERSIONS else profile.version
        capabilities = dict(profile.capabilities)
        if "roots" in capabilities:
            capabilities["roots"] = {"listChanged": True}
        hello = {"protocolVersion": version, "capabilities": capabilities, "clientInfo": dict(profile.info)}
        try:
            self.greeting = await self._peer.send_raw_request("initialize", hello, {"cancel_on_abandon": False})
        except MCPError as error:
            if isinstance(error, ConnectionClosedError) or not await self._discover(None):
                raise
        else:
            self.version = str(self.greeting.get("protocolVersion", version))
            await self._peer.notify("notifications/initialized", None, self._options("notifications/initialized", {}))

    async def _discover(self, seconds: float | None) -> bool:
        self.modern, self.version = True, LATEST_MODERN_VERSION
        options: CallOptions = {**self._options("server/discover", {}), "cancel_on_abandon": False}
        try:
            with anyio.move_on_after(seconds):  # Some older servers don't answer what they don't know.
                found = await self._peer.send_raw_request("server/discover", self._stamped({}, None), options)
                if isinstance(versions := found.get("supportedVersions"), list) and self.version in versions:
                    self.greeting = found
                    return True
        except MCPError as error:
            if isinstance(error, ConnectionClosedError) and error.__cause__:
                raise
        self.modern, self.version = False, ""
        return False

    async def request(self, method: str, params: Json, caller: Caller | None = None, schema: Any = None) -> Json:
        """Send a request, once, and see it through any questions. `schema` is the input schema of a called tool."""
        if not self.link.child and portable(params) != params:  # It would end the transport, and every call on it.
            raise UpstreamError(self.name, "the request holds text that isn't valid Unicode, so it wasn't sent")
        number = next(self._numbers)
        flight = self._flights[number] = Flight(caller, anyio.CancelScope(), self.spec.timeout_seconds)
        options = self._options(method, params, schema)
        if not self.modern:
            params.pop("inputResponses", None)
        params = self._stamped(params, caller, number)
        try:
            with flight.scope:
                for _ in range(limits.INPUT_ROUNDS):
                    flight.restart_clock()
                    result = await self._peer.send_raw_request(method, params, options)
                    kind = result.get("resultType") or "complete"
                    if kind == "complete":
                        self._answered()
                        return result
                    if kind != "input_required" or not self.modern:  # Such as a task, whose result we'd never see.
                        raise UpstreamError(self.name, "its answer is of a `resultType` that wasn't agreed", "unknown")
                    params = await self._retry(params, result, flight)
                raise UpstreamError(self.name, f"it asked for input more than {limits.INPUT_ROUNDS} times in one call")
        except UnreadableError as error:
            raise UpstreamError(self.name, error.message, "unknown") from None
        except SessionNotFoundError:
            self.close()
            raise UpstreamError(self.name, "it had ended our session, so the call didn't run") from None
        except MCPError as error:
            if error.code == PARSE_ERROR and error.message.startswith(_UNREADABLE):
                raise UpstreamError(self.name, "its answer was dropped: it isn't valid JSON-RPC", "unknown") from None
            if not isinstance(error, ConnectionClosedError) and not error.message.startswith(_LOST):
                raise
            self._trusted_until = -math.inf
            outcome: Literal["unknown", "error"] = "error" if isinstance(error.__cause__, UNSENT) else "unknown"
            raise UpstreamError(self.name, self.why_closed(error), outcome) from None
        finally:
            del self._flights[number]
        self._trusted_until = -math.inf
        raise UpstreamError(self.name, f"no answer in {flight.seconds:g} s (its `timeoutSeconds`)", "unknown")

    def why_closed(self, error: BaseException) -> str:
        if isinstance(error.__cause__, HttpError):
            return str(error.__cause__)
        if isinstance(error.__cause__, UNSENT):
            return f"it couldn't be reached ({type(error.__cause__).__name__})"
        if self.link.child:
            return "its process ended before it answered"
        return f"the connection failed ({self.spec.unfilled(str(error))})"

    @property
    def doubted(self) -> bool:
        return self._trusted_until < math.inf and self._trusted_until < anyio.current_time()

    async def probe(self) -> None:
        """Close a connection that no longer answers, unless calls are waiting on it, so that no call is lost on it."""
        method = "server/discover" if self.modern else "ping"
        options: CallOptions = {**self._options(method, {}), "timeout": limits.PROBE_SECONDS}
        try:
            with anyio.fail_after(2 * limits.PROBE_SECONDS):  # The write itself may be what is stuck.
                await self._peer.send_raw_request(method, self._stamped({}, None), options)
        except (ConnectionClosedError, SessionNotFoundError):
            self.close()
        except (RequestTimeoutError, TimeoutError):
            if not self._flights:
                self.close()
        except MCPError as error:
            if error.message.startswith(_LOST):
                self.close()
            self._answered()
        else:
            self._answered()

    async def listen(self, uris: set[str]) -> None:
        """Have a modern server tell us of its changes, and of those to `uris`."""
        kinds = [kind for kind in _KINDS if _flag(self.capabilities.get(kind), "listChanged")]
        wanted: Json = {f"{kind}ListChanged": True for kind in kinds}
        wanted |= {"resourceSubscriptions": sorted(uris)} if uris else {}
        previous, self._listening, self._acknowledged = self._listening, anyio.CancelScope(), anyio.Event()
        try:
            if wanted:
                self._group.start_soon(self._listen, wanted, self._listening, self._acknowledged)
                with anyio.move_on_after(limits.PROBE_SECONDS):
                    await self._acknowledged.wait()
        finally:
            previous.cancel()

    async def _listen(self, wanted: Json, scope: anyio.CancelScope, acknowledged: anyio.Event) -> None:
        method, params = "subscriptions/listen", self._stamped({"notifications": wanted}, None)
        with scope:
            while True:
                id = f"listen-{next(self._numbers)}"
                options: CallOptions = {**self._options(method, {}), "request_id": id}
                self._stream = id, anyio.CancelScope()
                try:
                    with self._stream[1]:
                        await self._peer.send_raw_request(method, params, options)
                except MCPError as error:
                    if error.code != CONNECTION_CLOSED:
                        acknowledged.set()
                        return
                self._was_deaf = True
                await anyio.sleep(limits.PROBE_SECONDS)

    async def roots_changed(self, roots: Json | None = None) -> None:
        """Have a handshake-era server ask for its roots again; with `roots`, we answer for the client."""
        self._next_roots, self._roots_fetched = roots, anyio.Event()
        await self._peer.notify("notifications/roots/list_changed", None)
        if roots is not None:
            with anyio.move_on_after(1):
                await self._roots_fetched.wait()

    async def roots_taken(self) -> None:
        """Roots move the folder that relative paths start from, and nothing tells when a server has taken them in."""
        while self._roots_asked or anyio.current_time() < self._roots_due:
            await anyio.sleep(_RETRY_SECONDS / 4)

    def _answered(self) -> None:
        # A remote session that has lain idle may have expired.
        self._trusted_until = math.inf if self.spec.type == "stdio" else anyio.current_time() + _IDLE_SECONDS

    def _stamped(self, params: Json, caller: Caller | None, number: int = 0) -> Json:
        meta = dict(caller.meta) if caller else {}
        if "progressToken" in meta:
            meta["progressToken"] = number
        if self.modern:
            meta[PROTOCOL_VERSION_META_KEY] = self.version
            meta[CLIENT_INFO_META_KEY] = dict(self._profile.info)
            meta[CLIENT_CAPABILITIES_META_KEY] = dict((caller or self._profile).capabilities)
            if caller and caller.log_level:
                meta[LOG_LEVEL_META_KEY] = caller.log_level
        return {**params, "_meta": meta} if meta else params

    def _options(self, method: str, params: Json, schema: Any = None) -> CallOptions:
        if self.spec.type != "http":
            return sdk.untraced()
        headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: self.version}
        if self.modern:
            headers[inbound.MCP_METHOD_HEADER] = method
            if key := inbound.NAME_BEARING_METHODS.get(method):
                headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(params[key])
            if schema:
                headers |= inbound.mcp_param_headers(inbound.x_mcp_header_map(schema), params.get("arguments", {}))
        return {**sdk.untraced(), "headers": headers}

    async def _retry(self, params: Json, result: Json, flight: Flight) -> Json:
        questions = result.get("inputRequests") or {}
        if not isinstance(questions, dict) or not all(map(is_question, questions.values())):
            raise UpstreamError(self.name, "it asked for a kind of input that can't be governed")
        retry = {key: value for key, value in params.items() if key not in ("inputResponses", "requestState")}
        with asking([flight]):
            if questions:
                retry["inputResponses"] = await (flight.caller or self.idle).ask(questions)
            else:
                await anyio.sleep(_RETRY_SECONDS)
        return retry | ({"requestState": result["requestState"]} if "requestState" in result else {})

    def _caller(self) -> Caller:
        """Who a message that names no request is taken to be for: the latest call under way."""
        return next((flight.caller for flight in reversed(self._flights.values()) if flight.caller), self.idle)

    def _intercept(self, method: str, params: Mapping[str, Any] | None) -> bool:
        # This runs in the order of arrival, which the dispatcher's own progress callbacks don't promise.
        body = dict(params or {})
        if method == "notifications/progress":
            token = body.get("progressToken")
            if isinstance(token, int) and (flight := self._flights.get(token)) and flight.caller:
                flight.restart_clock()
                flight.caller.notify(method, body)
        elif method in ("notifications/message", "notifications/elicitation/complete"):
            self._caller().notify(method, body)
        elif method in LISTEN_STREAM_METHODS:
            self.changed(method, body)
        elif method == "notifications/subscriptions/acknowledged":
            self._acknowledged.set()
            for kind in _KINDS if self._was_deaf else ():  # A change may have come between two streams.
                self.changed(f"notifications/{kind}/list_changed", {})
            self._was_deaf = False
        elif method == "notifications/cancelled" and body.get("requestId") == self._stream[0]:
            self._stream[1].cancel()
        return True

    async def _on_notify(self, context: Any, method: str, params: Mapping[str, Any] | None) -> None:
        """Never reached: `_intercept` takes every notification."""

    async def _on_request(self, context: Any, method: str, params: Mapping[str, Any] | None) -> Json:
        if method == "ping":
            return {}
        if QUESTIONS.get(method) not in self._profile.capabilities:
            raise MCPError(METHOD_NOT_FOUND, "Method not found", method)
        question = {"input": {"method": method, "params": dict(params or {})}}
        with asking(list(self._flights.values())):
            answer = await self._roots(question) if method == "roots/list" else await self._caller().ask(question)
        if not isinstance(result := answer.get("input"), dict):
            raise MCPError(INVALID_REQUEST, "The client didn't answer.")
        return result

    async def _roots(self, question: Json) -> Json:
        roots, self._next_roots = self._next_roots, None
        caller = self._caller()
        self._roots_asked += caller is self.idle
        try:
            with suppress(MCPError):
                roots = roots or (await caller.ask(question)).get("input")
        finally:
            self._roots_asked -= caller is self.idle
        self.wants_roots = roots is None
        if roots is not None:
            self.roots, self._roots_due = roots, anyio.current_time() + _RETRY_SECONDS
        self._roots_fetched.set()
        return {"input": roots}


def _flag(capability: Any, name: str) -> bool:
    return isinstance(capability, dict) and bool(capability.get(name))
