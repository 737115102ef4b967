"""Serving hosts over Streamable HTTP, on the SDK's transports for both eras.

Each identity has one run, so its own taint, budgets and approvals, and its own server processes. With tokens, the
token alone is the identity. Without, which only loopback allows, a client is who it says it is.
"""

import hmac
import ipaddress
import os
import re
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import anyio
import uvicorn
from anyio.abc import TaskGroup
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.context import CallNext, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.exceptions import MCPError
from mcp.shared.inbound import validate_mcp_param_headers
from mcp_types import INTERNAL_ERROR, INVALID_REQUEST
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from harness.errors import ConfigError, HarnessError
from harness.gateway import eras, limits, sdk
from harness.gateway.client import Client
from harness.gateway.config import TOKENS
from harness.gateway.front import Front, Host
from harness.gateway.gateway import Gateway
from harness.gateway.serve import Service
from harness.gateway.stream import until_signalled
from harness.governor import Governor
from harness.policy.load import PolicySource
from harness.values import Json, clip, digest, portable

PATH = "/mcp"
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_TOKEN_LENGTH = 16
_IDENTITY = "harness.identity"


def read_tokens() -> dict[str, str]:
    """Client names by token, from `NAME:TOKEN,NAME:TOKEN`. A lone token needs no name."""
    tokens: dict[str, str] = {}
    for number, entry in enumerate(filter(None, re.split(r"[,\s]+", os.environ.get(TOKENS, ""))), 1):
        name, _, token = entry.rpartition(":")
        if len(token) < _TOKEN_LENGTH or token in tokens:
            raise ConfigError(
                f"Token {number} of {TOKENS} must be unique and at least {_TOKEN_LENGTH} characters long."
            )
        tokens[token] = name or f"token-{number}"
    return tokens


class App:
    """The ASGI application."""

    def __init__(self, service: Service, group: TaskGroup, tokens: dict[str, str], hosts: Sequence[str]) -> None:
        self._service, self._group, self._tokens = service, group, tokens
        self._governors: dict[str, Governor] = {}
        self._fronts: dict[tuple[str, str], Front] = {}
        server: Server[Any] = Server("harness")
        server.middleware[:] = [self._serve]
        names = [pattern for host in {*_LOOPBACK, *hosts} for pattern in (host, f"{host}:*")]
        origins = [f"{scheme}://{name}" for scheme in ("http", "https") for name in names]
        security = TransportSecuritySettings(allowed_hosts=names, allowed_origins=origins)
        self.sessions = StreamableHTTPSessionManager(
            server, security_settings=security, max_request_body_size=limits.MESSAGE_BYTES
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, given = Headers(scope=scope).get("authorization", "").strip().partition(" ")
        given = given.strip() if scheme.lower() == "bearer" else ""
        known = [name for token, name in self._tokens.items() if hmac.compare_digest(token.encode(), given.encode())]
        if self._tokens and not known:
            refusal = PlainTextResponse("Send `Authorization: Bearer TOKEN`.", 401, {"WWW-Authenticate": "Bearer"})
            await refusal(scope, receive, send)
        elif scope["path"].rstrip("/") != PATH:
            await PlainTextResponse(f"The MCP endpoint is {PATH}.", 404)(scope, receive, send)
        else:
            scope[_IDENTITY] = known[0] if known else given and f"bearer-{digest(given)[-12:]}"
            if scope[_IDENTITY]:  # The SDK then lets only this identity use its sessions.
                scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=scope[_IDENTITY], scopes=[]))
            await self.sessions.handle_request(scope, receive, send)

    async def _serve(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> Json | None:
        channel, connection = sdk.channels(ctx)
        method, params = ctx.method, dict(ctx.params or {})
        front: Front | None = connection.state.get("front")
        client: Client = connection.state.get("client") or Client(channel=connection.outbound)
        if ctx.request_id is None:
            if front:
                await front.notified(client, method)
            return None
        assert ctx.request is not None
        identity = ctx.request.scope[_IDENTITY]
        if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
            client = eras.modern_client(method, params)
            front, governor = self._front(identity or client.info["name"], "modern")
            if method == "tools/call":
                await _check_headers(front, governor, client, params, ctx.request.headers)
        else:
            eras.check(method, client.version, params)
            if method == "initialize" and front is None:
                kind = digest(eras.governable(params["capabilities"]))
                front, _ = self._front(identity or params["clientInfo"]["name"], kind)
                connection.state.update(front=front, client=client)
                connection.exit_stack.push_async_callback(front.changes.leave, client)
        if front is None:
            raise MCPError(INVALID_REQUEST, "Received a request before initialization was complete.")
        # The SDK's HTTP transports can't write a lone surrogate.
        result: Json = portable(await front.answer(client, channel, method, params))
        return result

    def _front(self, identity: str, kind: str) -> tuple[Front, Governor]:
        """Servers learn a client's era and capabilities when they start, so each `kind` of session has its own."""
        if (identity, kind) not in self._fronts:
            if len(self._fronts) >= limits.CLIENTS:
                raise MCPError(INTERNAL_ERROR, f"The gateway already serves its limit of {limits.CLIENTS} clients.")
            try:
                governor = self._governors.get(identity) or self._service.open_run(client=clip(identity, 200))
            except HarnessError as error:
                raise MCPError(INTERNAL_ERROR, str(error)) from None
            self._governors[identity] = governor
            self._fronts[identity, kind] = Front(Gateway(self._service.servers), Host(lambda _: governor), self._group)
        return self._fronts[identity, kind], self._governors[identity]


async def _check_headers(front: Front, governor: Governor, client: Client, params: Json, headers: Headers) -> None:
    front.meet(client)
    try:
        listed = await front.gateway.find(governor, params["name"])
    except HarnessError:  # The call meets the same failure, and records it.
        return
    schema = listed and listed.shown.raw.get("inputSchema")
    if rejection := validate_mcp_param_headers(schema, params.get("arguments") or {}, headers):
        raise MCPError(rejection.code, rejection.message)


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are ours: uvicorn would wait for every open stream, then raise the signal again before the seal."""
        yield


def _bind(host: str, port: int, tokens: dict[str, str]) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not tokens and not ipaddress.ip_address(address[0]).is_loopback:
            raise ConfigError(f"Serving on {host} needs bearer tokens. Set {TOKENS}=NAME:TOKEN, or leave out --host.")
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise ConfigError(f"Can't listen on {host}, port {port}: {error.strerror}. Choose another.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def serve_http(config: Path, policy: PolicySource, host: str, port: int, names: Sequence[str] = ()) -> None:
    """`names` are further names that clients reach this machine by."""
    tokens = read_tokens()
    if names and not tokens:
        raise ConfigError(f"--allow-host opens the gateway to other machines. Set {TOKENS}=NAME:TOKEN.")
    bound = f"[{host}]" if ":" in host else host
    async with until_signalled():
        with _bind(host, port, tokens) as listener, Service(config, policy) as service:
            async with anyio.create_task_group() as group:
                app = App(service, group, tokens, [*names, *([] if host in ("0.0.0.0", "::") else [bound])])
                server = _Uvicorn(uvicorn.Config(app, lifespan="off", ws="none", log_config=None, access_log=False))
                async with app.sessions.run():
                    url = f"http://{bound}:{listener.getsockname()[1]}{PATH}"
                    print(f"harness: serving {url}, trace {service.chain.trace_id}", file=sys.stderr, flush=True)
                    with service:  # Sealed before the servers are stopped, which may be slow.
                        await server.serve([listener])
