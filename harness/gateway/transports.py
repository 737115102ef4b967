"""The ways to reach a server."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, NamedTuple

import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from harness.errors import HarnessError
from harness.gateway import limits
from harness.gateway.config import ServerSpec
from harness.gateway.lines import Lines
from harness.gateway.pipes import Child, child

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
        async with sse_client(
            spec.url, httpx_client_factory=lambda *_, **__: _client(spec), max_sse_event_size=limits.MESSAGE_BYTES
        ) as streams:
            yield Link(*streams)
    else:
        async with (
            _client(spec) as client,
            streamable_http_client(
                spec.url, http_client=client, max_sse_event_size=limits.MESSAGE_BYTES, keep_open_on_network_error=True
            ) as streams,
        ):
            yield Link(streams[0], streams[1])


def _client(spec: ServerSpec) -> httpx2.AsyncClient:
    timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
    return httpx2.AsyncClient(headers=spec.headers, timeout=timeout, event_hooks={"response": [_inspect]})


async def _inspect(response: httpx2.Response) -> None:
    if response.status_code in (401, 403):
        raise HttpError(f"it refused our credentials (HTTP {response.status_code}). Check the entry's `headers`.")
    if response.status_code in (502, 503, 504):
        raise HttpError(f"it, or a proxy before it, answered with HTTP {response.status_code}")
    if "text/event-stream" not in response.headers.get("content-type", ""):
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
