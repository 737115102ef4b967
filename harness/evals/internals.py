"""Everything that harness needs from Inspect's private modules.

Approvers and reviewers can be replaced by an option or by any agent, can't change a result, and hooks can't refuse
anything. So governance wraps the few private functions that every call passes whatever the options. `SEAMS` lists
them, and `intercept` says what happens at each.
"""

import inspect
import traceback
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, chdir, contextmanager, nullcontext
from functools import wraps
from importlib import import_module
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any

from inspect_ai import Task
from inspect_ai._eval import eval_set_pruning
from inspect_ai._eval.loader import create_tasks, load_tasks
from inspect_ai._eval.task.constants import TASK_ALL_PARAMS_ATTR, TASK_FILE_ATTR
from inspect_ai._eval.task.images import message_without_base64_content
from inspect_ai._sentinel._scope import current_origin
from inspect_ai._util.background import run_in_background
from inspect_ai._util.constants import BASE_64_DATA_REMOVED
from inspect_ai._util.error import PrerequisiteError
from inspect_ai._util.registry import (
    RegistryInfo,
    has_registry_params,
    registry_params,
    set_registry_info,
    set_registry_params,
)
from inspect_ai._util.url import is_data_uri
from inspect_ai.agent._bridge._approval import rejection_messages
from inspect_ai.agent._handoff import AgentTool
from inspect_ai.event import Event, InfoEvent
from inspect_ai.log import transcript
from inspect_ai.log._condense import (
    WalkContext,
    resolve_event_calls,
    resolve_events_attachments,
    walk_chat_message,
    walk_event,
)
from inspect_ai.log._samples import ActiveSample, sample_active
from inspect_ai.log._transcript import suppress_events
from inspect_ai.model import ChatMessage
from inspect_ai.model._call_tools import decisive_tool_exception, tool_call_error, tool_result_content_list
from inspect_ai.model._model import collect_model_events
from inspect_ai.solver._task_state import sample_state
from inspect_ai.tool._mcp._remote import is_mcp_server_tool
from inspect_ai.tool._tool import ToolApprovalError
from inspect_ai.util._limit import suspend_limits
from inspect_ai.util._sandbox.context import sandbox_default_context_var
from inspect_ai.util._sandbox.events import without_sandbox_events
from inspect_ai.util._sandbox.identity import sandbox_operation_cwd
from inspect_ai.util._sandbox.local import LocalSandboxEnvironment
from pydantic_core import to_json

from harness.errors import ConfigError, HarnessError

__all__ = [
    "ActiveSample",
    "AgentTool",
    "LocalSandboxEnvironment",
    "ToolApprovalError",
    "collect_model_events",
    "current_origin",
    "decisive_tool_exception",
    "has_registry_params",
    "is_mcp_server_tool",
    "load_tasks",
    "registry_params",
    "rejection_messages",
    "resolve_events_attachments",
    "run_in_background",
    "sample_active",
    "sample_state",
    "sandbox_default_context_var",
    "sandbox_operation_cwd",
    "suppress_events",
    "suspend_limits",
    "tool_call_error",
    "tool_result_content_list",
    "without_sandbox_events",
]

SEAMS = {
    "run_task": ("_eval.run:task_run", "options"),
    "turn": ("model._model:Model.generate", "self input tools"),
    "start_scoring": ("hooks._hooks:emit_sample_scoring", "eval_set_id"),
    "call_tool": ("model._call_tools:call_tool", "tools message message_id call event"),
    "set_result": ("event._tool:ToolEvent._set_result", "self"),
    "log_event": ("log._transcript:Transcript._event", "self event"),
    "buffer_event": ("_eval.task.log:TaskLogger.log_sample_event", "self id epoch event"),
    "restore_events": ("log._transcript:Transcript._extend_restored_events", "self events attachments"),
    "prepare_input": ("model._model:Model._prepare_input", "self input tools tool_choice config"),
    "generate": ("model._model:Model._generate_prepared", "self"),
    "bridge_request": ("agent._bridge.util:sentinel_tool_results", "bridge input"),
    "bridge_response": ("agent._bridge.util:apply_bridge_tool_approval", "bridge output history tools"),
    "bridge_host_tool": (
        "agent._bridge.sandbox.host_tool:_execute_granted",
        "bridge tool tool_fn arguments grant metadata",
    ),
    "mcp_list": ("tool._mcp._local:MCPServerLocalSession._list_tools", "self"),
    "mcp_tool": ("tool._mcp._local:MCPServerLocalSession._tool_def_from_mcp_tool", "self mcp_tool"),
    "end_attempt": ("_eval.task.run:_attempt_outcome", "failure"),
    "retry_sample": ("_eval.task.run:_eval_retry_error", "error"),
    "retry_task": ("_eval.task.run:_eval_retry_error_from_sample", "sample"),
    "finish_log": ("_eval.task.log:TaskLogger.log_finish", "self status stats results reductions error"),
}
"""Where each wrapped function is, and the first parameters that its wrapper counts on."""

_PLAIN_ROW = 20_000
"""Characters up to which an event gains little from having its long strings stored apart."""


def find_seam(name: str) -> tuple[Any, str]:
    """The owner and attribute name of a seam. An Inspect that has changed it is refused, not run ungoverned."""
    place, parameters = SEAMS[name]
    module, _, path = place.partition(":")
    *owners, attribute = path.split(".")
    try:
        owner = import_module(f"inspect_ai.{module}")
        for each in owners:
            owner = getattr(owner, each)
        found = list(inspect.signature(getattr(owner, attribute)).parameters)
    except (ImportError, AttributeError):
        found = []
    if found[: len(parameters.split())] != parameters.split():
        raise HarnessError(f"harness can't govern this version of Inspect, which has changed {place}. Update harness.")
    return owner, attribute


def wrap(name: str, wrapper: Callable[..., Any]) -> None:
    """Send each call of a seam to `wrapper`, with the original function before its arguments."""
    owner, attribute = find_seam(name)
    original = getattr(owner, attribute)

    @wraps(original)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    @wraps(original)
    async def awaited(*args: Any, **kwargs: Any) -> Any:
        return await wrapper(original, *args, **kwargs)

    setattr(owner, attribute, awaited if inspect.iscoroutinefunction(original) else wrapped)


class _Unready(ConfigError, PrerequisiteError):
    pass


@contextmanager
def without_traceback() -> Iterator[None]:
    """Have the `inspect` command show a fault in the user's files as its message alone."""
    try:
        yield
    except ConfigError as error:
        raise _Unready(str(error), markup=False) from None


def where_typed(path: object) -> AbstractContextManager[object]:
    """Go back to the user's own folder, if `path` is among the arguments that they gave a task file.

    Inspect builds such a task in its file's folder. That suits a path written in the file, but not one from `-T`.
    """
    loads = [frame.f_locals for frame, _ in traceback.walk_stack(None) if frame.f_code is create_tasks.__code__]
    if isinstance(path, str | PurePath):
        for value in (value for load in loads for value in load["task_args"].values()):
            if isinstance(value, str | PurePath) and PurePath(value) == PurePath(path):
                return chdir(loads[-1]["root_dir"])
    return nullcontext()


def building_task() -> bool:
    """The caller is inside a `@task` function."""
    return eval_set_pruning._constructing > 0


def task_origin(task: Task) -> str:
    """What `inspect eval` must be given to build `task`, which came from a `@task` function."""
    file = getattr(task, TASK_FILE_ATTR, None)
    return f"{file}@{task.registry_name}" if file else str(task.registry_name)


def relabel(task: Task, registry_name: str, arguments: dict[str, Any]) -> None:
    """Make a retry build `task` through another `@task` function. It keeps its name and its folder."""
    task._name = task.name
    vars(task).pop(TASK_FILE_ATTR, None)
    set_registry_info(task, RegistryInfo(type="task", name=registry_name, metadata={"attribs": task.attribs}))
    set_registry_params(task, arguments)
    setattr(task, TASK_ALL_PARAMS_ATTR, arguments)


def mcp_parts() -> SimpleNamespace:
    """The names that cost an import of the MCP SDK."""
    from inspect_ai.tool._mcp._local import MCPServerLocal
    from inspect_ai.tool._mcp._sandbox import sandbox_client
    from inspect_ai.tool._mcp.sampling import sampling_fn

    return SimpleNamespace(MCPServerLocal=MCPServerLocal, sandbox_client=sandbox_client, sampling_fn=sampling_fn)


def mcp_server_name(connection: Any) -> str:
    return str(connection._name)


def add_event(event: Event) -> None:
    transcript()._event(event)


def buffer_envelope(logger: Any, sample_id: int | str, epoch: int, event: InfoEvent) -> bool:
    """Put an envelope in the live log as it is, if it needs no escaping.

    Inspect's own way walks and validates each of its fields in Python, which costs more than deciding and signing.
    """
    fields = {name: getattr(event, name) for name in ("uuid", "span_id", "working_start", "event", "source", "data")}
    row = to_json(fields | {"timestamp": event.timestamp.isoformat()}).decode()
    if logger.buffer_db is None or len(row) > _PLAIN_ROW or '"attachment://' in row or '"tc://' in row:
        return False
    # An event of Inspect's own comes just before or after each envelope, and tells the viewers that there is news.
    with logger.buffer_db._get_connection() as connection:
        insert = "INSERT INTO events (event_id, sample_id, sample_epoch, data) VALUES (?, ?, ?, ?)"
        connection.execute(insert, (event.uuid, str(sample_id), epoch, row))
    return True


def event_updated(event: Event) -> None:
    transcript()._event_updated(event)


def whole_transcript() -> list[Event]:
    """The running sample's events, also those evicted from memory, with every attachment in place."""
    log = transcript()
    attachments: Mapping[str, str] = log.attachments
    if log.history.resident_events_truncated and log.history.provider:
        attachments = ChainMap(log.attachments, dict(log.history.provider.attachments()))
    return [
        resolve_event_calls([each], attachments)[0] if each.event == "model" and each.call else each
        for each in log.events[:]
    ]


def _without_data(text: str) -> str:
    return BASE_64_DATA_REMOVED if is_data_uri(text) else text


def event_without_media(event: Event) -> Event:
    """`event` as `--no-log-images` saves it."""
    return walk_event(event, _without_data, WalkContext(message_cache={}, only_core=False))


def message_without_media(message: ChatMessage) -> ChatMessage:
    """`message` as `--no-log-images` saves it."""
    context = WalkContext(message_cache={}, only_core=False)
    return walk_chat_message(message_without_base64_content(message), _without_data, context)
