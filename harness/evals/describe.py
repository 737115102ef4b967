"""An Inspect tool's call as the policy must see it: its name, its descriptor, and where its files are."""

import inspect
import re
from collections.abc import Callable, Sequence
from functools import cache
from types import CodeType
from typing import Any

from inspect_ai.tool import ToolDef, ToolInfo
from inspect_ai.util import SandboxEnvironment, sandbox

from harness.evals import internals, scrub
from harness.evals.sample import DESCRIBE, Describe, GovernedSample
from harness.policy import Call, Descriptor
from harness.values import Json

_CALL_DEPTH = 3
"""How far a tool's own helpers are followed in search of a sandbox."""


async def describe(sample: GovernedSample, tool: ToolDef, arguments: Json, id: str) -> Call:
    own: Describe | None = getattr(tool.tool, DESCRIBE, None)
    if own:
        return await own(arguments, id)
    descriptor = descriptor_of(tool)
    active = internals.sample_active()
    if not (active and active.sandbox_environments and _uses_sandbox(tool.tool, _CALL_DEPTH)):
        return Call(tool.name, arguments, id, descriptor)
    options = internals.registry_params(tool.tool) if internals.has_registry_params(tool.tool) else {}
    name = options.get("sandbox")
    return Call(tool.name, arguments, id, descriptor, *await place(sample, name if isinstance(name, str) else None))


def descriptor_of(tool: ToolDef | ToolInfo) -> Descriptor:
    schema = tool.parameters.model_dump(exclude_none=True)
    return Descriptor({"name": tool.name, "description": tool.description, "inputSchema": schema})


async def place(sample: GovernedSample, name: str | None = None) -> tuple[str | None, bool]:
    """A sandbox's working folder, and whether its files are out of this machine's sight."""
    box = sandbox(name)
    if box not in sample.gateways:
        sample.gateways[box] = await _locate(box)
    start, apart = sample.gateways[box]
    chosen = internals.sandbox_operation_cwd(box, None)
    if chosen and start and not chosen.startswith("/"):
        return f"{start}/{chosen}", apart
    return chosen or start, apart


async def _locate(box: SandboxEnvironment) -> tuple[str | None, bool]:
    try:
        return box.as_type(internals.LocalSandboxEnvironment).directory.name, False
    except TypeError:
        with internals.without_sandbox_events(box):
            answer = await box.exec(["pwd"])
        return answer.stdout.strip() if answer.success else None, True


def _uses_sandbox(function: Callable[..., Any], depth: int) -> bool:
    """Inspect doesn't say where a tool works, but one that works in a sandbox has to ask for it by name."""
    function = inspect.unwrap(function)
    if not hasattr(function, "__code__"):
        function = type(function).__call__
    code = getattr(function, "__code__", None)
    if code is None:
        return False
    names = _names(code)
    if any("sandbox" in name.lower() for name in names):
        return True
    reached = [function.__globals__.get(name) for name in names]
    for cell in function.__closure__ or ():
        try:
            reached.append(cell.cell_contents)
        except ValueError:
            continue
    return depth > 0 and any(_uses_sandbox(each, depth - 1) for each in reached if inspect.iscoroutinefunction(each))


@cache
def _names(code: CodeType) -> frozenset[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return frozenset((*code.co_names, *code.co_freevars)).union(*inner)


def _server(sample: GovernedSample, connection: Any) -> str:
    # A server with no name goes by its command or URL, which may hold slashes or a credential.
    return re.sub(r"[\s/]+", "_", scrub.hidden(sample.governor.policy, internals.mcp_server_name(connection)))


def pin_listing(sample: GovernedSample, connection: Any, listed: Sequence[Any]) -> list[Any]:
    """What the model may see of the tools that one of Inspect's own MCP servers lists."""
    server = _server(sample, connection)
    latest = {tool.name: Descriptor(tool.model_dump(mode="json", by_alias=True, exclude_none=True)) for tool in listed}
    sample.gateways[connection] = latest
    offered = sample.governor.offer(server, latest)
    return [type(tool).model_validate(offered[tool.name].raw) for tool in listed if tool.name in offered]


def name_mcp_tool(sample: GovernedSample, connection: Any, tool: ToolDef) -> None:
    async def own(arguments: Json, id: str) -> Call:
        descriptor = sample.gateways.get(connection, {}).get(tool.name)
        return Call(f"{_server(sample, connection)}/{tool.name}", arguments, id, descriptor)

    setattr(tool.tool, DESCRIBE, own)
