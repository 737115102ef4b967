"""`governance_server()`: the gateway as an Inspect tool provider, in process."""

import json
import math
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self
from uuid import uuid4

from inspect_ai.model import ContentAudio, ContentImage, ContentText
from inspect_ai.tool import MCPServer, Tool, ToolDef, ToolError, ToolParams, ToolResult
from inspect_ai.util import sandbox, store
from mcp import StdioServerParameters
from mcp.shared.exceptions import MCPError
from mcp_types import CreateMessageRequestParams, ErrorData
from pydantic import ValidationError

from harness import diagnostics
from harness.errors import ConfigError, HarnessError
from harness.evals import internals
from harness.evals.sample import DESCRIBE, current_sample, released_call
from harness.evals.server_schema import tool_names, tool_params
from harness.gateway import Gateway, Listed, ServerSpec, ServersSource, UpstreamError, load_servers
from harness.gateway.caller import Caller, Profile, require
from harness.gateway.config import where
from harness.gateway.cycle import hide, screen_questions
from harness.gateway.transports import Link, connect
from harness.gateway.upstream import Upstream
from harness.governor import Governor
from harness.policy import Call
from harness.values import Json, canonical

_RELIST_SECONDS = 10
"""How old a listing may be before a turn asks again, for servers that change their tools without saying so."""
_SAMPLING = Profile(capabilities={"sampling": {}})
_inspect = internals.mcp_parts()


@internals.without_traceback()
def governance_server(servers: ServersSource) -> MCPServer:
    """The tools of `servers`, behind the policy of the governed task that uses them.

    Each sample gets its own server processes, except those marked `"shared": true`. In a server's entry,
    `${store.KEY}` is that sample's `store()` value, and `"sandbox": true` runs it in the sample's sandbox.

    Args:
        servers: A file or dict in `.mcp.json` form.
    """
    with internals.where_typed(servers):
        specs = load_servers(servers)
        problems = [f"server {name!r}: {problem}" for name, spec in specs.items() if (problem := spec.missing())]
        if problems or not specs:
            why = " ".join(problems) or "it has no enabled server. Add one."
            raise ConfigError(f"Can't use the server list {where(servers)}: {why}")
    return GovernanceServer(specs)


class UnknownOutcomeError(ToolError):
    harness_outcome = "unknown"


@dataclass
class _Connected:
    """What one sample has of a server list."""

    gateway: Gateway
    listed: list[Listed] | None = None
    tools: list[Tool] = field(default_factory=list)


# Inspect's `mcp_tools()` filters only servers of this class.
class GovernanceServer(_inspect.MCPServerLocal):  # type: ignore[misc,name-defined]
    def __init__(self, specs: dict[str, ServerSpec]) -> None:
        self._specs = specs
        self._name = ", ".join(specs)
        self._tools: dict[tuple[str, str, str, str], Tool] = {}
        """Tools hold nothing of a sample, so each is built once for them all."""

    def __repr__(self) -> str:
        return f"governance_server({self._name})"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        """Servers live as long as the sample, however many agents connect."""

    async def tools(self) -> list[Tool]:
        connected, governor = self._connected(), current_sample().governor
        listed = await connected.gateway.tools(governor, _RELIST_SECONDS)
        if listed is not connected.listed:
            named = zip(listed, tool_names([each.name for each in listed]), strict=True)
            connected.listed, connected.tools = listed, [self._tool(governor, each, name) for each, name in named]
        return list(connected.tools)

    def _connected(self) -> _Connected:
        sample = current_sample()
        if self not in sample.gateways:
            upstreams = [self._upstream(name, spec) for name, spec in self._specs.items()]
            # A sample that began without a slow server's tools would be a different sample.
            sample.gateways[self] = _Connected(Gateway(upstreams, patience=math.inf))
        connected: _Connected = sample.gateways[self]
        return connected

    def _upstream(self, name: str, spec: ServerSpec) -> Upstream:
        sample = current_sample()
        if not spec.shared:
            spec = spec.for_sample(name, dict(store().items())) if spec.per_sample else spec
            upstream = _running(Upstream(name, spec, _in_sandbox if spec.sandbox else connect), sample.closers)
            if not spec.sandbox:  # Inspect's way into a sandbox carries nothing that a server sends unasked.
                upstream.profile = _SAMPLING
            return upstream
        shared: dict[object, Upstream] = sample.session.shared
        key = (name, spec.model_dump_json())  # A solver may build the same list anew in each sample.
        if key not in shared:
            shared[key] = _running(Upstream(name, spec), sample.session.closers)
        return shared[key]

    def _tool(self, governor: Governor, listed: Listed, name: str) -> Tool:
        raw = hide(governor, listed.shown.raw)
        server, own = listed.upstream.name, listed.tool
        key = (name, server, own, listed.shown.hash if raw is listed.shown.raw else canonical(raw).decode())
        if key not in self._tools:
            find = partial(self._find, name, server, own, listed.shown)
            description = str(raw.get("description") or name)
            self._tools[key] = ToolDef(_body(find), name, description, _parameters(name, raw)).as_tool()
        return self._tools[key]

    def _find(self, name: str, server: str, tool: str, shown: Any) -> tuple[Gateway, Listed]:
        gateway = self._connected().gateway
        return gateway, Listed(name, next(each for each in gateway.upstreams if each.name == server), tool, shown)


def _running(upstream: Upstream, closers: AsyncExitStack) -> Upstream:
    # The sample's own task group ends with its solver, and a scorer may still need the server.
    internals.run_in_background(upstream.run)
    closers.push_async_callback(upstream.stop)
    return upstream


def _parameters(name: str, descriptor: Json) -> ToolParams:
    try:
        return tool_params(descriptor.get("inputSchema"))
    except ValidationError:
        diagnostics.warn("invalid input schema; the tool is offered with no description of its arguments", tool=name)
        return ToolParams(additionalProperties=True)


def _body(find: Callable[[], tuple[Gateway, Listed]]) -> Callable[..., Any]:
    async def describe(arguments: Json, call_id: str) -> Call:
        gateway, listed = find()
        try:
            return await gateway.call_for(current_sample().governor, listed, arguments, call_id)
        except UpstreamError as error:
            raise ToolError(hide(current_sample().governor, str(error))) from None

    async def execute(**kwargs: Any) -> ToolResult:
        gateway, listed = find()
        call = released_call.get()
        if call and call.tool == f"{listed.upstream.name}/{listed.tool}":
            return await _forward(gateway, listed, call)
        call = await describe(kwargs, uuid4().hex)
        result: ToolResult = await current_sample().run_outside(call, partial(_forward, gateway, listed, call))
        return result

    setattr(execute, DESCRIBE, describe)
    return execute


async def _forward(gateway: Gateway, listed: Listed, call: Call) -> ToolResult:
    caller = Caller()
    if listed.upstream.profile is _SAMPLING:
        caller = Caller(_SAMPLING.capabilities, ask=partial(_sample, current_sample().governor, listed.upstream))
    try:
        result = await gateway.forward(listed, call, caller, {})
    except (UpstreamError, MCPError) as error:
        unknown = isinstance(error, UpstreamError) and error.outcome == "unknown"
        raise (UnknownOutcomeError if unknown else ToolError)(str(error)) from None
    blocks = result.get("content")
    parts = [_as_content(block) for block in blocks] if isinstance(blocks, list) else []
    if not parts and "structuredContent" in result:
        parts = [ContentText(text=json.dumps(result["structuredContent"], ensure_ascii=False))]
    if result.get("isError"):
        raise ToolError("\n".join(part.text for part in parts if isinstance(part, ContentText)))
    return list(parts)


async def _sample(governor: Governor, upstream: Upstream, questions: Json) -> Json:
    """Answer a server's sampling requests with the eval's model, as Inspect's own client does."""
    answers, questions = {}, await screen_questions(governor, upstream, questions)
    require(questions, _SAMPLING.capabilities)
    for key, question in questions.items():
        answer = await _inspect.sampling_fn(None, CreateMessageRequestParams.model_validate(question["params"]))
        if isinstance(answer, ErrorData):
            raise MCPError.from_error_data(answer)
        answers[key] = answer.model_dump(mode="json", by_alias=True, exclude_none=True)
    return answers


@asynccontextmanager
async def _in_sandbox(spec: ServerSpec) -> AsyncIterator[Link]:
    cwd = None if spec.cwd == "." else spec.cwd
    server = StdioServerParameters(command=spec.command, args=spec.args, env=spec.env or None, cwd=cwd)
    name = spec.sandbox if isinstance(spec.sandbox, str) else internals.sandbox_default_context_var.get(None)
    # Our own limit comes first, so that the outcome is recorded as unknown.
    timeout = math.ceil(max(spec.timeout_seconds, spec.start_seconds)) + 1
    async with AsyncExitStack() as stack:
        try:
            # Those events would hold the server's environment and its raw answers.
            stack.enter_context(internals.without_sandbox_events(sandbox(name)))
            streams = await stack.enter_async_context(
                _inspect.sandbox_client(server, sandbox_name=name, timeout=timeout)
            )
        except Exception as error:
            raise HarnessError(f"it couldn't be started in the sandbox: {spec.unfilled(str(error))}") from None
        yield Link(*streams)


def _as_content(block: Any) -> ContentText | ContentImage | ContentAudio:
    match block:
        case {"type": "text", "text": str(text)} | {"type": "resource", "resource": {"text": str(text)}}:
            return ContentText(text=text)
        case {"type": "resource_link", "uri": uri}:
            return ContentText(text=f"{block.get('description') or block.get('name')} ({uri})")
        case {"data": str(data), "mimeType": str(kind)} | {"resource": {"blob": str(data), "mimeType": str(kind)}}:
            if kind.startswith("image/"):
                return ContentImage(image=f"data:{kind};base64,{data}")
            if kind.startswith("audio/") and (wave := "wav" in kind) | kind.endswith(("mpeg", "mp3")):
                return ContentAudio(audio=f"data:{kind};base64,{data}", format="wav" if wave else "mp3")
            return ContentText(text=f"[{len(data) * 3 // 4} bytes of {kind}, which a model can't be shown]")
    return ContentText(text=json.dumps(block, ensure_ascii=False))
