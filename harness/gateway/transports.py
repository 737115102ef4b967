"""The ways to reach a server."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, NamedTuple

import anyio
import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from harness.errors import HarnessError
from harness.gateway import limits
from harness.gateway.config import ServerSpec
from harness.gateway.lines import Lines
from harness.gateway.pipes import Child, child

UNSENT = (httpx2.ConnectError, httpx2.ConnectTimeout)
"""Failures that come before any of a request has left."""
_CONNECT_SECONDS = 30


class Link(NamedTuple):
    incoming: Any
    outgoing: Any
    child: Child | None = None


Transport = Callable[[ServerSpec], AbstractAsyncContextManager[Link]]


class HttpError(httpx2.RequestError):
    """Unlike httpx's own errors, which may quote a URL or a header, this one is fit to show."""


@asynccontextmanager
async def connect(spec: ServerSpec) -> AsyncIterator[Link]:
    if spec.sandbox or spec.per_sample:
        raise HarnessError("`sandbox` and ${store.KEY} work only in Inspect, through governance_server().")
    if problem := spec.missing():
        raise HarnessError(problem)
    if spec.type == "stdio":
        async with child(spec) as running:
            lines = Lines(running.stream, from_client=False)
            yield Link(lines, lines, running)
    elif spec.type == "sse":
        client = _Client(spec)
        async with sse_client(
            spec.url, httpx_client_factory=lambda *_, **__: client, max_sse_event_size=limits.MESSAGE_BYTES
        ) as streams:
            with client.posting:  # After a failed POST the SDK sends no more, and leaves its callers waiting.
                yield Link(*streams)
    else:
        async with (
            _Client(spec) as client,
            streamable_http_client(
                spec.url, http_client=client, max_sse_event_size=limits.MESSAGE_BYTES, keep_open_on_network_error=True
            ) as streams,
        ):
            yield Link(streams[0], streams[1])


class _Client(httpx2.AsyncClient):
    def __init__(self, spec: ServerSpec) -> None:
        timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
        # Each call under way holds a connection, so a limit on those would make calls wait on one another.
        pool = httpx2.Limits(max_connections=None, max_keepalive_connections=20)
        headers = {name: value.strip() for name, value in spec.headers.items()}
        super().__init__(headers=headers, timeout=timeout, limits=pool, event_hooks={"response": [_inspect]})
        self.posting = anyio.CancelScope()
        """Cancelled when a POST fails."""

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        failed = True
        try:
            response = await super().send(request, **options)
            failed = response.is_error
            return response
        finally:
            if failed and request.method == "POST":
                self.posting.cancel()


async def _inspect(response: httpx2.Response) -> None:
    if response.status_code in (401, 403):
        raise HttpError(f"it refused our credentials (HTTP {response.status_code}). Check the entry's `headers`.")
    if response.status_code in (502, 503, 504):
        raise HttpError(f"it, or a proxy before it, answered with HTTP {response.status_code}")
    kind, request = response.headers.get("content-type", ""), response.request
    opening = request.method == "POST" and "mcp-session-id" not in request.headers
    if opening and response.status_code in (404, 405) and "json" not in kind:
        advice = 'Check its `url`; a server of the older kind needs "type": "sse".'
        raise HttpError(f"it answered with HTTP {response.status_code}. {advice}")
    if "text/event-stream" not in kind:
        response.stream = _Limited(response.stream)


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > limits.MESSAGE_BYTES:
                raise HttpError(f"its answer was dropped: it is over the limit of {limits.MESSAGE_BYTES:,} bytes")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
