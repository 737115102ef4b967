"""What happens at each of Inspect's seams. Outside a governed sample, every wrapper only passes the call on."""

import copy
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace
from functools import cache, partial, wraps
from typing import Any

from inspect_ai.event import Event, ToolEvent
from inspect_ai.log import EvalError, EvalRetryError, EvalSample
from inspect_ai.model import ChatMessage, GenerateConfig, Model, ModelOutput
from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolCall, ToolDef

from harness import diagnostics
from harness.evals import bridged, hosted, internals, scrub, session, shown
from harness.evals.describe import describe, name_mcp_tool, pin_listing
from harness.evals.sample import GovernedSample, agent_sample, current_session, find_sample, solving_sample

Sync = Callable[..., Any]
Async = Callable[..., Awaitable[Any]]

_latest_call: ContextVar[ToolEvent] = ContextVar("harness_latest_call")
"""The tool event that this task logged last, which Inspect does just before it runs the tool."""

_in_turn: ContextVar[bool] = ContextVar("harness_in_turn", default=False)
"""A turn of the agent's is under way. A call made inside it, such as the guard's, is no turn."""


@cache
def install() -> None:
    for name in internals.SEAMS:
        internals.find_seam(name)
    for name, wrapper in _WRAPPERS.items():
        internals.wrap(name, wrapper)


async def _run_task(original: Async, options: Any, *args: Any, **kwargs: Any) -> Any:
    task, spec = options.task, options.logger.eval
    if (policy := session.policy_of(task)) is None:
        return await original(options, *args, **kwargs)

    async def cleanup(state: TaskState) -> None:
        try:
            if task.cleanup:
                await task.cleanup(state)
        finally:
            if sample := find_sample():
                await sample.closers.aclose()

    options = replace(options, task=copy.copy(task))
    options.task.cleanup = cleanup
    id, open_ended = spec.eval_id, task.sample_source is not None or task.early_stopping is not None
    session.running[id] = session.Session(spec, policy, open_ended)
    try:
        return await original(options, *args, **kwargs)
    finally:
        await session.running.pop(id).close()


async def _turn(original: Async, model: Model, input: Any, tools: Any = (), *args: Any, **kwargs: Any) -> Any:
    if _in_turn.get() or internals.current_origin() != "agent" or (sample := find_sample()) is None:
        return await original(model, input, tools, *args, **kwargs)
    outer = _in_turn.set(True)
    try:
        return await sample.turns.generate(
            model, lambda messages: original(model, messages, tools, *args, **kwargs), input, tools
        )
    finally:
        _in_turn.reset(outer)


async def _start_scoring(original: Async, *args: Any, **kwargs: Any) -> None:
    if (sample := find_sample()) and (state := internals.sample_state()):
        try:
            await sample.turns.before_scoring(state)
        except Exception as cause:  # Raising would end the whole eval. The answer stays withheld.
            diagnostics.warn("final answer not checked", cause=str(cause))
    await original(*args, **kwargs)


def _guarded(sample: GovernedSample, tool: ToolDef, body: Async, agent: str | None = None) -> Async:
    @wraps(body)
    async def governed(*args: Any, **kwargs: Any) -> Any:
        # By now the task's own approvers have had their say, and the event holds the arguments that will run.
        event = _latest_call.get()
        call = await describe(sample, tool, event.arguments, event.id)
        try:
            return await sample.run(call, event, partial(body, *args, **kwargs), agent)
        finally:
            governed.agent_span_id = getattr(body, "agent_span_id", None)  # type: ignore[attr-defined]

    return governed


async def _call_tool(
    original: Async, tools: list[ToolDef], text: str, id: str | None, call: ToolCall, *args: Any, **kwargs: Any
) -> Any:
    sample = agent_sample()
    tool = sample and next((tool for tool in tools if tool.name == call.function), None)
    if not sample or not tool:
        return await original(tools, text, id, call, *args, **kwargs)
    guarded = copy.copy(tool)
    if isinstance(tool.tool, internals.AgentTool):
        guarded.tool = copy.copy(tool.tool)
        guarded.tool.agent = _guarded(sample, tool, tool.tool.agent, tool.tool.name)  # type: ignore[assignment]
    else:
        guarded.tool = _guarded(sample, tool, tool.tool)
    called = await original([guarded], text, id, call, *args, **kwargs)
    sample.hearing.disown(called.messages)
    return called


async def _bridge_host_tool(original: Async, bridge: Any, name: str, tool: Async, *args: Any) -> Any:
    sample = agent_sample()
    return await original(bridge, name, _guarded(sample, ToolDef(tool, name), tool) if sample else tool, *args)


def _set_result(original: Sync, event: ToolEvent, *args: Any, **kwargs: Any) -> None:
    original(event, *args, **kwargs)
    if sample := agent_sample():
        sample.logged(event)


def _log_event(original: Sync, transcript: Any, event: Event) -> None:
    if isinstance(event, ToolEvent):
        _latest_call.set(event)
    elif event.event in scrub.EVENTS and (governed := current_session()):
        scrub.event(governed.policy, event)
    original(transcript, event)


def _buffer_event(original: Sync, logger: Any, id: int | str, epoch: int, event: Event, *args: Any) -> None:
    if not (shown.is_envelope(event) and internals.buffer_envelope(logger, id, epoch, event)):
        original(logger, id, epoch, event, *args)


def _restore_events(
    original: Sync, transcript: Any, events: Sequence[Event], attachments: Mapping[str, str], **kwargs: Any
) -> None:
    original(transcript, events, attachments, **kwargs)
    if sample := agent_sample():
        sample.resume(internals.resolve_events_attachments(list(events), attachments))
        sample.hearing.resumed()


async def _prepare_input(
    original: Async, model: Model, input: list[ChatMessage], tools: Any, tool_choice: Any, config: GenerateConfig
) -> Any:
    sample = solving_sample()
    if sample and internals.current_origin() == "tool":  # A tool that asks a model about what it has read.
        input = [scrub.message(sample.governor.policy, each) for each in input]
    prepared = await original(model, input, tools, tool_choice, config)
    if sample:
        hosted.check_offered(sample, model, prepared.tools, config)
        if internals.current_origin() == "agent" and not sample.in_subagent:
            sample.hearing.listen(input, bridged=bridged.__name__ in sample.gateways)
    return prepared


async def _generate(original: Async, *args: Any, **kwargs: Any) -> ModelOutput:
    output: ModelOutput = await original(*args, **kwargs)
    if sample := solving_sample():
        hosted.record_used(sample, output)
    return output


async def _bridge_request(original: Async, bridge: Any, input: list[ChatMessage]) -> None:
    if sample := agent_sample():
        await bridged.screen_request(sample, input)
    await original(bridge, input)


async def _bridge_response(
    original: Async, bridge: Any, output: ModelOutput, history: Any, tools: Any, **kwargs: Any
) -> Any:
    sample = agent_sample()
    if sample and any(choice.message.tool_calls for choice in output.choices[1:]):
        # The agent could run the calls of any choice, and only those of the first are decided.
        output = output.model_copy(update={"choices": output.choices[:1]})
    reviewed = await original(bridge, output, history, tools, **kwargs)
    if not sample or reviewed.output.empty:
        return reviewed
    if reviewed.rejection is not None:
        bridged.turn_away(sample, output.message.tool_calls or [], "an approver of the task's rejected the response.")
        return reviewed
    return reviewed._replace(rejection=await bridged.decide_response(sample, bridge, reviewed.output, tools))


async def _mcp_list(original: Async, connection: Any, *args: Any) -> Any:
    listed = await original(connection, *args)
    return pin_listing(sample, connection, listed) if (sample := agent_sample()) else listed


def _mcp_tool(original: Sync, connection: Any, listed: Any) -> ToolDef:
    tool: ToolDef = original(connection, listed)
    if sample := agent_sample():
        name_mcp_tool(sample, connection, tool)
    return tool


def _end_attempt(original: Sync, *, failure: Any, **kwargs: Any) -> Any:
    """Every attempt passes here, however it ended, after its cleanup and before it is saved."""
    try:
        active, state = internals.sample_active(), internals.sample_state()
        if active and state and (sample := find_sample()):
            error = failure and failure.error
            if error:
                scrub.report(sample.governor.policy, error)
            scrub.store(sample.governor.policy, state.store)
            sample.seal(active, state, error)
    except Exception as cause:  # Raising would cost the sample its record. Unsealed, it fails verification.
        diagnostics.warn("sample not sealed", cause=str(cause))
    return original(failure=failure, **kwargs)


def _with_evidence(retry: EvalRetryError, events: Sequence[Event]) -> EvalRetryError:
    """Inspect keeps only a failed attempt's last events. Its calls and envelopes are put back before them."""
    if not any(map(shown.is_envelope, events)):
        return retry
    kept = {event.uuid for event in retry.events or ()}
    calls = [each for each in events if each.uuid not in kept and (each.event == "tool" or shown.is_envelope(each))]
    return retry.model_copy(update={"events": [*calls, *(retry.events or ())]})


def _retry_sample(original: Sync, *args: Any, **kwargs: Any) -> EvalRetryError:
    retry: EvalRetryError = original(*args, **kwargs)
    return _with_evidence(retry, internals.whole_transcript()) if session.running else retry


def _retry_task(original: Sync, sample: EvalSample) -> EvalRetryError:
    retry: EvalRetryError = original(sample)
    return _with_evidence(retry, internals.resolve_events_attachments(sample.events, sample.attachments, "full"))


async def _finish_log(original: Async, logger: Any, *args: Any, **kwargs: Any) -> Any:
    if governed := session.running.get(logger.eval.eval_id):
        for error in (*args, *kwargs.values()):
            if isinstance(error, EvalError):
                scrub.report(governed.policy, error)
        header = governed.header(await logger.sample_summaries() or ())
        logger.eval.metadata = {**(logger.eval.metadata or {}), "phionyx": header}
    return await original(logger, *args, **kwargs)


_WRAPPERS: dict[str, Sync] = {
    "run_task": _run_task,
    "turn": _turn,
    "start_scoring": _start_scoring,
    "call_tool": _call_tool,
    "set_result": _set_result,
    "log_event": _log_event,
    "buffer_event": _buffer_event,
    "restore_events": _restore_events,
    "prepare_input": _prepare_input,
    "generate": _generate,
    "bridge_request": _bridge_request,
    "bridge_response": _bridge_response,
    "bridge_host_tool": _bridge_host_tool,
    "mcp_list": _mcp_list,
    "mcp_tool": _mcp_tool,
    "end_attempt": _end_attempt,
    "retry_sample": _retry_sample,
    "retry_task": _retry_task,
    "finish_log": _finish_log,
}
