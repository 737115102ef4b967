"""The tool calls in an Inspect log, made with or without governance, for replaying and learning."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from zipfile import BadZipFile

from inspect_ai.event import Event, ModelEvent, SpanBeginEvent, ToolEvent
from inspect_ai.log import EvalSample, list_eval_logs, read_eval_log, read_eval_log_samples
from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool, ChatMessageUser
from inspect_ai.tool import ToolCallError
from inspect_ai.util import SandboxEnvironmentSpec

from harness.errors import ConfigError
from harness.evals import shown
from harness.evidence.envelope import stamp
from harness.governor.history import History
from harness.policy import Call, Descriptor
from harness.policy.authoring.rehearsal import UNKNOWN_FOLDER, Past, Recording
from harness.values import Json, digest

_SANDBOX_TOOLS = ("bash", "bash_session", "python", "text_editor")
_EVALUATORS = ("scorers", "scorer", "approval", "review", "sentinel")


def find_logs(location: str) -> list[str]:
    """The log at `location`, or those in that folder."""
    if location.endswith((".eval", ".json")):
        return [location]
    if logs := sorted(each.name for each in list_eval_logs(location)):
        return logs
    raise ConfigError(f"{location} is neither an Inspect log (.eval or .json) nor a folder that has any.")


def log_recordings(location: str) -> Iterator[Recording]:
    """One for each sample, read one at a time."""
    try:
        header = read_eval_log(location, header_only=True)
        plan = json.dumps([step.params for step in header.plan.steps], default=str)
        for sample in read_eval_log_samples(location, all_samples_required=False, resolve_attachments="core"):
            calls = _governed(sample.events) or _ungoverned(sample, plan, sample.sandbox or header.eval.sandbox)
            yield Recording(shown.member(sample.id, sample.epoch), list(_with_prompts(calls, sample.messages)))
    except (OSError, ValueError, KeyError, RuntimeError, BadZipFile) as error:
        raise ConfigError(f"{location} can't be read as an Inspect log: {str(error).splitlines()[0]}") from error


def _governed(events: Sequence[Event]) -> list[Past]:
    """Envelopes know each call's policy name and decision. Events have its whole result, and its tool's schema."""
    history, tools = History(), _descriptors(events)
    by_uuid = {event.uuid: event for event in events if isinstance(event, ToolEvent)}
    for envelope in shown.envelopes_in(events):
        if past := history.follow(envelope):
            event = by_uuid.get(stamp(envelope).get("event"))
            past.call = replace(past.call, descriptor=tools.get(event.function if event else past.call.tool))
            if event:
                past.output = _output(event.result, event.error) if past.ran else None
                if digest(event.arguments) == envelope["mcp_tool_audit"]["tool_call_io_hash"]["input_hash"]:
                    past.call, past.exact = replace(past.call, arguments=event.arguments), True
    return [past for run in history.runs.values() for past in run.calls]


def _ungoverned(sample: EvalSample, plan: str, sandbox: SandboxEnvironmentSpec | None) -> list[Past]:
    if any(shown.envelopes_in(sample.events)):
        return []
    tools = _descriptors(sample.events)

    def past(id: str, tool: str, arguments: Json, output: str, at: float) -> Past:
        # A tool of the task's own is named in the plan. Any other may be an MCP server's.
        native = f'"{tool}"' in plan or f'/{tool}"' in plan
        call = Call(tool, arguments, id, tools.get(tool))
        if sandbox and (tool in _SANDBOX_TOOLS or sandbox.type != "local"):
            call = replace(call, cwd=UNKNOWN_FOLDER, sandboxed=True)
        return Past(call, output=output, at=at, unqualified=not native)

    events = list(_agents_tool_events(sample.events))
    calls = [
        past(each.id, each.function, each.arguments, _output(each.result, each.error), each.timestamp.timestamp())
        for each in events
        if _reached_its_tool(each.error)
    ]
    # A bridged agent runs its own tools, which leave messages and no events.
    seen = {each.id for each in events}
    results = {each.tool_call_id: each for each in sample.messages if isinstance(each, ChatMessageTool)}
    for message in sample.messages:
        for call in (message.tool_calls or ()) if isinstance(message, ChatMessageAssistant) else ():
            if call.id not in seen and (result := results.get(call.id)) and _reached_its_tool(result.error):
                calls.append(past(call.id, call.function, call.arguments, _output(result.content, result.error), 0.0))
    return calls


def _agents_tool_events(events: Sequence[Event]) -> Iterator[ToolEvent]:
    evaluators: set[str | None] = set()
    for event in events:
        if isinstance(event, SpanBeginEvent) and (event.type in _EVALUATORS or event.parent_id in evaluators):
            evaluators.add(event.id)
        elif isinstance(event, ToolEvent) and event.span_id not in evaluators:
            yield event


def _reached_its_tool(error: ToolCallError | None) -> bool:
    return error is None or error.type not in ("parsing", "approval")


def _output(result: object, error: ToolCallError | None) -> str:
    return error.message if error else shown.text_of(result)


def _descriptors(events: Sequence[Event]) -> dict[str, Descriptor]:
    tools = {tool.name: tool for event in events if isinstance(event, ModelEvent) for tool in event.tools}
    return {
        name: Descriptor({"name": name, "inputSchema": tool.parameters.model_dump(exclude_none=True)})
        for name, tool in tools.items()
    }


def _with_prompts(calls: Sequence[Past], messages: Sequence[ChatMessage]) -> Iterator[Past | str]:
    """Each call, after what the user had said by then."""
    said: list[str] = []
    known_by: dict[str, int] = {}
    for message in messages:
        if isinstance(message, ChatMessageAssistant):
            for call in message.tool_calls or ():
                known_by.setdefault(call.id, len(said))
        elif message.role == "system" or (isinstance(message, ChatMessageUser) and _is_own_words(message)):
            said.append(message.text)
    heard = min(known_by.values(), default=len(said))
    yield from said[:heard]
    for past in calls:
        upto = max(heard, known_by.get(past.call.id, 0))
        yield from said[heard:upto]
        heard = upto
        yield past


def _is_own_words(message: ChatMessageUser) -> bool:
    return not message.tool_call_id and not (message.metadata or {}).get("summary")
