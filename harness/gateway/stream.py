"""Serving one host over a byte stream, such as standard input and output."""

import signal
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any

import anyio
from mcp.shared.dispatcher import DispatchContext
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp_types import PROTOCOL_VERSION_META_KEY

from harness.gateway import eras
from harness.gateway.client import Client
from harness.gateway.front import Front, Host
from harness.gateway.gateway import Gateway
from harness.gateway.lines import ByteStream, Lines
from harness.values import Json

_DRAIN_SECONDS = 3.0


class _HostLines(Lines):
    """Requests that came just before the end of the input, as from a shell's pipe, get a moment to be answered."""

    working = 0

    async def ended(self) -> None:
        with anyio.move_on_after(_DRAIN_SECONDS):
            await anyio.sleep(0.001)
            while self.working:
                await anyio.sleep(0.01)


async def serve_connection(
    stream: ByteStream, gateway: Gateway, host: Host, ended: Callable[[], object] = lambda: None
) -> None:
    """Serve a host of either era until its input ends, then stop the servers. Opens and seals no run.

    `ended` is called between the two. It is the time to seal: a host may kill us while a server is slow to stop.
    """
    lines = _HostLines(stream, from_client=True)
    dispatcher: JSONRPCDispatcher[Any] = JSONRPCDispatcher(lines, lines)
    session = Client(channel=dispatcher)

    async def on_request(channel: DispatchContext[Any], method: str, given: Mapping[str, Any] | None) -> Json:
        params, client = dict(given or {}), session
        if (
            method != "initialize"
            and isinstance(meta := params.get("_meta"), dict)
            and PROTOCOL_VERSION_META_KEY in meta
        ):
            client = eras.modern_client(method, params)
        else:
            eras.check(method, session.version, params)
        ends = method != "subscriptions/listen"
        lines.working += ends
        try:
            return await front.answer(client, channel, method, params)
        finally:
            lines.working -= ends

    async def on_notify(channel: DispatchContext[Any], method: str, params: Mapping[str, Any] | None) -> None:
        await front.notified(session, method)

    async with anyio.create_task_group() as group:
        front = Front(gateway, host, group)
        try:
            await dispatcher.run(on_request, on_notify)
        finally:
            ended()
        group.cancel_scope.cancel()


@asynccontextmanager
async def until_signalled() -> AsyncIterator[None]:
    """Cancel the body on SIGTERM, SIGINT or SIGHUP, and go on after it. Further signals wait for it to clean up."""
    if sys.platform == "win32":  # Its hosts end a server by closing its input, and Ctrl-C cancels by itself.
        yield
        return

    async def watch() -> None:
        await anext(signals)
        group.cancel_scope.cancel()

    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        try:
            async with anyio.create_task_group() as group:
                group.start_soon(watch)
                yield
                group.cancel_scope.cancel()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None  # The body's own error, as it would be without the watch.
