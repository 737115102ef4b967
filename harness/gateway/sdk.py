"""Everything that harness needs from the MCP SDK's private names."""

from typing import Any, cast

from mcp.client.stdio import _create_platform_compatible_process as spawn
from mcp.client.stdio import _get_executable_command as executable
from mcp.server.connection import Connection
from mcp.server.context import ServerRequestContext
from mcp.shared._error_metadata import ErrorMetadata
from mcp.shared.dispatcher import CallOptions, DispatchContext

__all__ = ["ErrorMetadata", "channels", "executable", "spawn", "untraced"]


class _NoSpan:
    def start_attempt(self, request_id: object) -> None:
        pass


def untraced() -> CallOptions:
    """Options that open no OpenTelemetry span, which would take a server's errors before their secrets are hidden."""
    return {"_span": cast(Any, _NoSpan())}


def channels(context: ServerRequestContext[Any, Any]) -> tuple[DispatchContext[Any], Connection]:
    """A request's own way back to the client, and its session's. Unlike the public ones, they carry plain dicts."""
    return context.session._request_outbound, context.session._connection
