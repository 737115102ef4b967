"""Everything that harness needs from Inspect's private modules.

Approvers and reviewers can be replaced by an option or by any agent, and can't change a result. So governance sits at
the two points that every call passes whatever the options: `call_tool`, and the finishing of the call's `ToolEvent`.
Outside a governed sample both wrappers only pass the call on.
"""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import cache
from typing import Any, Protocol

from inspect_ai.agent._handoff import AgentTool
from inspect_ai.event import ToolEvent
from inspect_ai.log._samples import sample_active
from inspect_ai.model import _call_tools
from inspect_ai.model._call_tools import CalledTool, tool_call_error, tool_result_content_list
from inspect_ai.tool import ToolCall, ToolDef
from inspect_ai.tool._tool import ToolApprovalError
from inspect_ai.util._json import resolve_schema_references

__all__ = [
    "AgentTool",
    "ToolApprovalError",
    "install",
    "interceptor",
    "resolve_schema_references",
    "sample_active",
    "tool_call_error",
    "tool_result_content_list",
]


class Interceptor(Protocol):
    def guard(self, tool: ToolDef, event: ToolEvent) -> ToolDef:
        """A stand-in for `tool` that governs this one call."""

    def logged(self, event: ToolEvent) -> None:
        """`event` now holds what the log will show."""


interceptor: ContextVar[Interceptor | None] = ContextVar("harness_interceptor", default=None)


@cache
def install() -> None:
    call_tool: Callable[..., Awaitable[CalledTool]] = _call_tools.call_tool
    set_result = ToolEvent._set_result

    async def governed_call_tool(
        tools: list[ToolDef], text: str, message_id: str | None, call: ToolCall, event: ToolEvent, *args: Any, **kw: Any
    ) -> CalledTool:
        active = interceptor.get()
        tool = next((tool for tool in tools if tool.name == call.function), None)
        if active is None or tool is None:
            return await call_tool(tools, text, message_id, call, event, *args, **kw)
        called = await call_tool([active.guard(tool, event)], text, message_id, call, event, *args, **kw)
        return called._replace(agent_span_id=getattr(tool.tool, "agent_span_id", None))

    def governed_set_result(event: ToolEvent, *args: Any, **kw: Any) -> None:
        set_result(event, *args, **kw)
        if active := interceptor.get():
            active.logged(event)

    _call_tools.call_tool = governed_call_tool  # type: ignore[assignment]
    ToolEvent._set_result = governed_set_result  # type: ignore[method-assign,assignment]
