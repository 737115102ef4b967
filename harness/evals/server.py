"""`governance_server()`: the gateway as an Inspect tool provider, in process."""

from functools import partial
from typing import Any, Self

import anyio
from inspect_ai.model import ContentAudio, ContentImage, ContentText
from inspect_ai.tool import MCPServer, Tool, ToolDef, ToolError, ToolParams, ToolResult
from inspect_ai.util import background, store

from harness.errors import HarnessError
from harness.evals import internals
from harness.evals.sample import DESCRIBE, current_sample, released_call
from harness.gateway import Gateway, Listed, ServersSource, Upstream, UpstreamError, load_servers
from harness.values import Json


def governance_server(servers: ServersSource) -> MCPServer:
    """The tools of `servers`, behind the policy of the governed task that uses them.

    Each sample gets its own server processes. In a server's entry, `${store.KEY}` is that sample's `store()` value.

    Args:
        servers: A file or dict in `.mcp.json` form.
    """
    return GovernanceServer(servers)


class GovernanceServer(MCPServer):
    def __init__(self, servers: ServersSource) -> None:
        self._specs = load_servers(servers)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        """Servers live as long as the sample, however many agents connect."""

    async def tools(self) -> list[Tool]:
        sample = current_sample()
        if self not in sample.gateways:
            variables = {f"store.{key}": str(value) for key, value in store().items()}
            upstreams = [Upstream(name, spec.expanded(name, variables)) for name, spec in self._specs.items()]
            sample.gateways[self] = Gateway(upstreams, sample.governor), anyio.Event()
            background(_keep_running, *sample.gateways[self])
        gateway, ready = sample.gateways[self]
        await ready.wait()
        return [_as_tool(gateway, listed) for listed in await gateway.tools()]


async def _keep_running(gateway: Gateway, ready: anyio.Event) -> None:
    async with anyio.create_task_group() as group:
        for upstream in gateway.upstreams:
            await group.start(upstream.run)
        ready.set()


def _as_tool(gateway: Gateway, listed: Listed) -> Tool:
    async def execute(**kwargs: Any) -> ToolResult:
        call = released_call.get()
        if call is None or call.tool != f"{listed.upstream.name}/{listed.tool}":
            raise HarnessError(f"{listed.name} was called directly. Call it through execute_tools().")
        try:
            result = await gateway.forward(listed, call.arguments)
        except UpstreamError as error:
            raise ToolError(str(error)) from error
        parts = [_as_content(block) for block in result.get("content", [])]
        if result.get("isError"):
            raise ToolError("\n".join(part.text for part in parts if isinstance(part, ContentText)))
        return list(parts)

    setattr(execute, DESCRIBE, partial(gateway.describe, listed))
    raw = listed.shown.raw
    parameters = ToolParams.model_validate(internals.resolve_schema_references(raw["inputSchema"]))
    for name, parameter in parameters.properties.items():
        parameter.description = parameter.description or name
    return ToolDef(execute, listed.name, raw.get("description") or listed.name, parameters).as_tool()


def _as_content(block: Json) -> ContentText | ContentImage | ContentAudio:
    match block["type"]:
        case "image":
            return ContentImage(image=f"data:{block['mimeType']};base64,{block['data']}")
        case "audio":
            kind = block["mimeType"]
            return ContentAudio(audio=f"data:{kind};base64,{block['data']}", format="wav" if "wav" in kind else "mp3")
        case "resource":
            return ContentText(text=block["resource"].get("text", block["resource"]["uri"]))
        case _:
            return ContentText(text=block.get("text") or block.get("uri") or "")
