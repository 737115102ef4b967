"""JSON-RPC messages, one to a line, between a byte stream and the SDK's dispatcher.

The SDK's own stdio transports put threads and queues between the pipe and the dispatcher, and have no size limit. Here
the dispatcher's own task reads the pipe. Every message is parsed and written afresh, so a peer never gets bytes that
it might read differently from us.
"""

import json
import re
from collections import deque
from contextlib import suppress
from typing import Any, Protocol, Self

import anyio
import pydantic_core
from mcp.shared.dispatcher import as_request_id
from mcp.shared.exceptions import MCPError
from mcp.shared.message import SessionMessage
from mcp_types import (
    INVALID_REQUEST,
    PARSE_ERROR,
    ErrorData,
    JSONRPCError,
    JSONRPCMessage,
    JSONRPCNotification,
    JSONRPCRequest,
    JSONRPCResponse,
)

from harness.gateway import limits, sdk
from harness.values import Json

_CHUNK = 2**16  # What a pipe holds. A larger buffer costs a fresh memory mapping for each read.
_EDGE = 1024
_CANCEL_SECONDS = 0.5
_FIRST_KEYS = re.compile(rb'\s*\{\s*(?:"\w+"\s*:\s*(?:"[^"\\]*"|-?\d+)\s*,\s*)*"\w+"\s*:')
_LAST_ID = re.compile(rb'[,{]\s*"id"\s*:\s*(-?\d+|"[^"\\]*")\s*(?:,\s*"\w+"\s*:\s*"[^"\\]*"\s*)*\}\s*$')
_GONE = (anyio.EndOfStream, anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


class ByteStream(Protocol):
    async def receive(self, max_bytes: int = ..., /) -> bytes: ...

    async def send(self, item: bytes, /) -> None: ...


class UnreadableError(MCPError):
    """A request was answered, but with something malformed or past a limit."""


class Lines:
    """Both of the streams that a `JSONRPCDispatcher` takes. A bad line costs only the request that it belongs to."""

    def __init__(self, stream: ByteStream, *, from_client: bool) -> None:
        self._stream, self._from_client = stream, from_client
        self._lines: deque[bytes] = deque()
        self._parts: list[bytes] = []
        self._size = 0
        self._writing = anyio.Lock(fast_acquire=True)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        """The byte stream is its opener's to close."""

    aclose = __aexit__

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> SessionMessage:
        while True:
            while not self._lines:
                try:
                    self._split(await self._stream.receive(_CHUNK))
                except _GONE:
                    if not self._size:
                        await self.ended()
                        raise StopAsyncIteration from None
                    self._split(b"\n")
            line = self._lines.popleft()
            try:
                return SessionMessage(self._decode(line))
            except ValueError as error:
                if line.strip() and (failure := await self._refuse(line, error)):
                    return failure

    receive = __anext__

    async def ended(self) -> None:
        """Awaited at the end of the input, before the dispatcher learns of it."""

    async def send(self, item: SessionMessage) -> None:
        message = item.message
        try:
            data = message.__pydantic_serializer__.to_json(message, exclude_unset=True)
        except ValueError:  # A lone surrogate, which only an escape can carry.
            fields = {key: value for key, value in message if key in message.model_fields_set}
            data = json.dumps(fields, default=dict).encode()
        if self._from_client or not isinstance(message, JSONRPCNotification):
            await self._write(data)
            return
        with anyio.move_on_after(_CANCEL_SECONDS):  # Cancelling a call mustn't wait on a server that reads no more.
            await self._write(data)

    async def _write(self, data: bytes) -> None:
        try:
            self._writing.acquire_nowait()
        except anyio.WouldBlock:
            await self._writing.acquire()
        try:
            await self._stream.send(data + b"\n")
        except OSError as error:
            raise anyio.BrokenResourceError from error
        finally:
            self._writing.release()

    def _split(self, chunk: bytes) -> None:
        start = 0
        while start < len(chunk):
            end = chunk.find(b"\n", start)
            piece = chunk[start:] if end < 0 else chunk[start:end]
            self._size += len(piece)
            self._parts.append(piece)
            if self._size > limits.MESSAGE_BYTES:  # The id is at one end or the other; the middle is let go.
                kept = b"".join(self._parts)
                self._parts = [kept[:_EDGE], kept[_EDGE:][-_EDGE:]]
            if end < 0:
                return
            line = b"".join(self._parts)
            self._lines.append(_Oversized(line) if self._size > limits.MESSAGE_BYTES else line)
            self._parts, self._size, start = [], 0, end + 1

    def _decode(self, line: bytes) -> JSONRPCMessage:
        if isinstance(line, _Oversized):
            raise ValueError(f"it is over the limit of {limits.MESSAGE_BYTES:,} bytes")
        try:
            data = pydantic_core.from_json(line)
        except ValueError:
            data = _parse_slowly(line, "strict" if self._from_client else "replace")
        match data:
            case {"method": _} if "result" not in data and "error" not in data:
                return (JSONRPCRequest if "id" in data else JSONRPCNotification).model_validate(data)
            case {"result": _} if data.get("error") is None and "method" not in data:
                return JSONRPCResponse.model_validate(data)
            case {"error": _} if "method" not in data:
                return JSONRPCError.model_validate(data)
        raise ValueError("it isn't one JSON-RPC request, notification or response")

    async def _refuse(self, line: bytes, error: ValueError) -> SessionMessage | None:
        """Answer a bad request, or make the failure that stands in for a bad response."""
        why = "it isn't valid JSON-RPC 2.0" if isinstance(error, pydantic_core.ValidationError) else str(error)
        seen = _outline(line)
        id = as_request_id(seen.get("id"))
        asks, answers = bool(seen.keys() & {"method", "params"}), bool(seen.keys() & {"result", "error"})
        if id is not None and not asks and (answers or (not self._from_client and "jsonrpc" in seen)):
            failure = ErrorData(code=PARSE_ERROR, message=f"its answer was dropped: {why}")
            metadata = sdk.ErrorMetadata(error_type=UnreadableError)
            return SessionMessage(JSONRPCError(jsonrpc="2.0", id=id, error=failure), metadata)
        if self._from_client or (id is not None and asks and "jsonrpc" in seen):
            code = PARSE_ERROR if isinstance(error, _NotJson) else INVALID_REQUEST
            refusal = ErrorData(code=code, message=f"Message refused: {why}.")
            with suppress(*_GONE):
                await self.send(SessionMessage(JSONRPCError(jsonrpc="2.0", id=id, error=refusal)))
        return None


class _Oversized(bytes):
    """The two ends of a line that was too long."""


class _NotJson(ValueError):
    pass


def _parse_slowly(line: bytes, errors: str) -> Any:
    """The standard parser takes the lone surrogates that JavaScript writes."""
    too_deep = ValueError(f"it is nested deeper than the limit of {limits.NESTING} levels")
    try:
        data = json.loads(line.decode("utf-8-sig", errors))
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise _NotJson("it isn't JSON") from None
    level = [data]
    for _ in range(limits.NESTING + 1):
        level = [
            item
            for each in level
            for item in (each.values() if isinstance(each, dict) else each if isinstance(each, list) else ())
        ]
    if level:
        raise too_deep
    return data


def _outline(line: bytes) -> Json:
    """The top-level keys that can be made out at the two ends of a bad line."""
    seen: Json = {}
    with suppress(ValueError):
        if first := _FIRST_KEYS.match(line[:_EDGE]):
            seen = pydantic_core.from_json(first[0] + b"null}")
        if seen and seen.get("id") is None and (last := _LAST_ID.search(line[-_EDGE:])):
            seen["id"] = pydantic_core.from_json(last[1])
    return seen
