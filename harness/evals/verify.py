"""Verifying an Inspect log with nothing but public keys."""

from collections.abc import Sequence, Set

from inspect_ai.event import Event, ToolEvent
from inspect_ai.log import EvalSample, read_eval_log, read_eval_log_samples
from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool

from harness.evals import shown
from harness.evidence.envelope import stamp
from harness.evidence.verify import ASPECTS, Fault, Report, Runs, check_envelope
from harness.values import Json, digest


def verify_log(location: str, trusted: Set[str]) -> Report:
    spec = read_eval_log(location, header_only=True).eval
    planned = shown.members(spec.dataset.sample_ids, spec.config.epochs)
    cohort = {"id": spec.task_id, "size": len(planned), "hash": digest(planned)}
    report, missing = Report(), set(planned)
    with report.checking(*ASPECTS):
        for sample in read_eval_log_samples(location, all_samples_required=False, resolve_attachments=True):
            member = shown.member(sample.id, sample.epoch)
            missing.discard(member)
            try:
                report.envelopes += _check_sample(sample, trusted, {**cohort, "member": member})
            except Fault as fault:
                raise Fault(fault.aspect, f"sample {member}: {fault}") from fault
        if missing or not report.envelopes:
            raise Fault("coverage", f"sample {min(missing, default='list')} is missing from the log")
    return report


def check_events(events: Sequence[Event], trusted: Set[str]) -> tuple[list[Json], Runs]:
    """A sample's envelopes hold, and say what its tool events say."""
    envelopes, runs = list(shown.envelopes_in(events)), Runs()
    if not envelopes:
        raise Fault("coverage", "it has no envelopes")
    for envelope in envelopes:
        check_envelope(envelope, trusted)
    closing = {own["event"]: each for each in envelopes if "event" in (own := stamp(each)) and own["kind"] != "release"}
    for event in events:
        if isinstance(event, ToolEvent):
            _check_event(event, closing.pop(event.execution_id, None))
    for own in map(stamp, closing.values()):
        if not own.get("event_optional"):
            raise Fault("coverage", f"call {own['call']} ({own['tool']}) was signed, but its tool event is gone")
    for envelope in envelopes:
        if not stamp(envelope) or stamp(envelope)["run"] != stamp(envelopes[0])["run"]:
            raise Fault("hashes", "it holds an envelope of another run")
        runs.follow(envelope)
    return envelopes, runs


def _check_sample(sample: EvalSample, trusted: Set[str], cohort: Json) -> int:
    envelopes, runs = check_events(sample.events, trusted)
    runs.check_sealed()
    signed = stamp(envelopes[0]).get("cohort", {})
    if signed != cohort:
        was = f"{signed.get('member')}, one of {signed.get('size')} in eval {signed.get('id')}"
        raise Fault("coverage", f"it was signed as {was}, but the log's header lists other samples")
    if stamp(envelopes[-1])["messages"] != shown.conversation_hash(sample.messages):
        raise Fault("coverage", _first_difference(sample.messages, sample.events))
    return len(envelopes)


def _check_event(event: ToolEvent, envelope: Json | None) -> None:
    call = f"call {event.id} ({event.function})"
    if envelope is None:
        raise Fault("coverage", f"{call} has no envelope")
    own, hashes = stamp(envelope), envelope["mcp_tool_audit"]["tool_call_io_hash"]
    if (own["call"], own["function"]) != (event.id, event.function):
        raise Fault("coverage", f"{call} was signed as call {own['call']} ({own['function']})")
    if hashes["input_hash"] != digest(event.arguments):
        raise Fault("coverage", f"the arguments of {call} aren't the ones that were signed")
    if hashes["output_hash"] != digest(shown.result(event.result, event.error)):
        raise Fault("coverage", f"the result of {call} isn't the one that was signed")


def _first_difference(messages: Sequence[ChatMessage], events: Sequence[Event]) -> str:
    """Where messages that fail their hash depart from the events, which have been checked."""
    by_id = {event.id: event for event in events if isinstance(event, ToolEvent)}
    for message in messages:
        if isinstance(message, ChatMessageTool):
            event = by_id.get(message.tool_call_id or "")
            if not event or shown.result(message.content, message.error) != shown.result(event.result, event.error):
                return f"the result of call {message.tool_call_id} ({message.function}) was altered in the messages"
        elif isinstance(message, ChatMessageAssistant):
            for call in message.tool_calls or ():
                event = by_id.get(call.id)
                if not event or (call.function, digest(call.arguments)) != (event.function, digest(event.arguments)):
                    return f"call {call.id} ({call.function}) was altered in the messages"
    return "its messages aren't the ones that were sealed"
