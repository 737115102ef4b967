"""One connection to one MCP server. Messages stay plain dicts, so that no unknown field is dropped."""

import sys
from collections.abc import Mapping
from typing import Any

import anyio
from anyio.abc import TaskStatus
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.shared.exceptions import MCPError
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp_types import METHOD_NOT_FOUND
from mcp_types.version import LATEST_HANDSHAKE_VERSION

from harness import __version__
from harness.errors import HarnessError
from harness.gateway.config import ServerSpec
from harness.policy import Descriptor
from harness.values import Json


class UpstreamError(HarnessError):
    """A server couldn't be reached, or answered with an error."""


class Upstream:
    def __init__(self, name: str, spec: ServerSpec) -> None:
        self.name, self.spec = name, spec
        self._version: str | None = None
        self._tools: dict[str, Descriptor] | None = None

    async def run(self, *, task_status: TaskStatus[None] = anyio.TASK_STATUS_IGNORED) -> None:
        """Keep the server running until cancelled."""
        parameters = StdioServerParameters(**self.spec.model_dump())
        async with (
            stdio_client(parameters, sys.__stderr__ or sys.stderr) as streams,
            anyio.create_task_group() as group,
        ):
            self._peer: JSONRPCDispatcher[Any] = JSONRPCDispatcher(*streams)
            await group.start(self._peer.run, self._on_request, self._on_notify, self._intercept)
            client = {"name": "harness", "version": __version__}
            hello = {"protocolVersion": LATEST_HANDSHAKE_VERSION, "capabilities": {}, "clientInfo": client}
            self._version = (await self.request("initialize", hello))["protocolVersion"]
            await self._peer.notify("notifications/initialized", None)
            task_status.started()

    async def request(self, method: str, params: Json | None = None) -> Json:
        try:
            return await self._peer.send_raw_request(method, params)
        except MCPError as error:
            raise UpstreamError(f"Server {self.name!r}: {error}") from error

    async def tools(self) -> dict[str, Descriptor]:
        if self._tools is None:
            pages = [await self.request("tools/list")]
            while cursor := pages[-1].get("nextCursor"):
                pages.append(await self.request("tools/list", {"cursor": cursor}))
            self._tools = {raw["name"]: Descriptor(raw, self._version) for page in pages for raw in page["tools"]}
        return self._tools

    def _intercept(self, method: str, params: Mapping[str, Any] | None) -> bool:
        if method == "notifications/tools/list_changed":
            self._tools = None
        return True

    async def _on_request(self, context: Any, method: str, params: Mapping[str, Any] | None) -> Json:
        if method != "ping":
            raise MCPError(code=METHOD_NOT_FOUND, message="Method not found")
        return {}

    async def _on_notify(self, context: Any, method: str, params: Mapping[str, Any] | None) -> None:
        pass
