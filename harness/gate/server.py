"""`harness gate`: the gate's tools over MCP."""

import inspect
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any
from uuid import uuid4

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations

from harness import __version__, settings
from harness.errors import HarnessError
from harness.evidence.store import Chain
from harness.gate.gate import Gate
from harness.gate.introductions import introduced
from harness.gate.tools import NAMES, READ_ONLY, Tools
from harness.governor import Governor
from harness.policy import Policy
from harness.values import Json

_INSTRUCTIONS = "Before you report that tests pass or that you changed a file, check the report with verify_claim."
_TOOL_USE_ID = "claudecode/toolUseId"


class Desk:
    """Answers for whichever conversation calls. It holds no run open, so being killed leaves nothing unsealed."""

    def __init__(self, policy: Policy, project: Path, hooked: bool) -> None:
        """With `hooked`, the host's hooks take each conversation's baseline. Otherwise it is taken now."""
        self._gate = Gate(policy, project)
        self._opening = {} if hooked else self._gate.opening()
        self._lock = threading.Lock()

    @cached_property
    def _new_trace(self) -> str:
        return settings.trace_id()

    def answer(self, name: str, arguments: Json, tool_use_id: str | None) -> Json:
        with self._lock:
            trace_id = self._trace_of(tool_use_id)
            folder = settings.audit_root() / trace_id
            tools = Tools(
                self._gate, trace_id, lambda: self._gate.ledger.read_store(folder), lambda: self._run(trace_id)
            )
            answer: Json = getattr(tools, name)(**arguments)
            return answer

    def _trace_of(self, tool_use_id: str | None) -> str:
        if tool_use_id is None:
            return settings.trace_id() if settings.active_trace_file().is_file() else self._new_trace
        if trace_id := introduced(tool_use_id):
            return trace_id
        raise HarnessError("No hook saw this call, so its conversation isn't known. Run `harness init`, and restart.")

    @contextmanager
    def _run(self, trace_id: str) -> Iterator[Governor]:
        with closing(Chain(trace_id)) as chain:
            governor = Governor(self._gate.policy, chain, uuid4().hex, "gate", facts=self._opening)
            try:
                yield governor
            finally:
                governor.seal()


def build_server(desk: Desk) -> MCPServer:
    server = MCPServer("harness-gate", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    for name in NAMES:
        hints = ToolAnnotations(read_only_hint=name in READ_ONLY, destructive_hint=False, open_world_hint=False)
        server.add_tool(_handler(desk, name), name, description=inspect.getdoc(getattr(Tools, name)), annotations=hints)
    return server


def _handler(desk: Desk, name: str) -> Callable[..., Json]:
    """A function with the parameters of the tool's method, which is where the SDK takes the schema from."""

    def handle(context: Context, **arguments: Any) -> Json:
        tool_use_id = (context.request_context.meta or {}).get(_TOOL_USE_ID)
        try:
            return desk.answer(name, arguments, None if tool_use_id is None else str(tool_use_id))
        except HarnessError as error:
            raise ToolError(str(error)) from error

    signature = inspect.signature(getattr(Tools, name))
    parameters = [inspect.signature(handle).parameters["context"], *list(signature.parameters.values())[1:]]
    handle.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    handle.__name__ = name
    return handle
