"""Verifying one sample of an Inspect log, as numbered steps that stop at the first fault."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from itertools import zip_longest

from inspect_ai.event import Event, ModelEvent, SpanBeginEvent, SpanEndEvent, ToolEvent
from inspect_ai.log import EvalSample
from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool

from harness.evals import shown
from harness.evals.contents import Contents, marks, split_scoring
from harness.evidence.envelope import stamp
from harness.evidence.verify import Fault, Runs, check_envelope
from harness.values import Json, digest

_PARTS = {
    "input": "its input, choices or target",
    "output": "its final output",
    "error": "its error",
    "retries": "the record of its failed attempts",
}


def check_sample(sample: EvalSample, trusted: Set[str]) -> list[Json]:
    """The envelopes of a sample, read with `resolve_attachments=True`, if it is the one that was sealed."""
    # 1. Its envelopes are signed, and are one whole run.
    envelopes, runs = _check_run(sample.events, trusted)
    runs.check_sealed()
    seal = envelopes[-1]
    signed = stamp(seal).get("contents")
    if not signed:
        raise Fault("coverage", "its envelopes weren't written by govern()")
    # 2. The run was of this sample.
    member = stamp(envelopes[0])["cohort"]["member"]
    if member != shown.member(sample.id, sample.epoch):
        raise Fault("coverage", f"its envelopes were signed for sample {member}")
    # 3. Every call has its envelope, and every envelope its call.
    closing = _check_calls(sample.events, envelopes)
    # 4. What a reader sees is what was sealed.
    events, retries = sample.events, sample.error_retries or []
    contents = Contents(
        sample.input, sample.target, sample.choices, events, sample.messages, sample.output, sample.error, retries
    )
    found = contents.facts()
    covered, scoring = split_scoring(events)
    if found["events"] != signed["events"]:
        raise Fault("coverage", _event_difference(covered, found["events"], signed["events"], closing))
    if found["messages"] != signed["messages"]:
        raise Fault("coverage", _message_difference(sample, found["messages"], signed["messages"]))
    for part, name in _PARTS.items():
        if found[part] != signed[part]:
            raise Fault("coverage", f"{name} isn't what was sealed")
    unsigned: Counter[str] = Counter(found["scorer_calls"]) - Counter(signed["scorer_calls"])
    for event in scoring:
        if isinstance(event, ToolEvent) and contents.event(event).hex() in unsigned:
            raise Fault("coverage", f"{_call(event)} was added among the scorers' events after the seal")
    # 5. So are the envelopes of earlier attempts, whose hashes the seal has just vouched for.
    earlier = list(shown.envelopes_in(event for retry in retries for event in retry.events or ()))
    for envelope in earlier:
        check_envelope(envelope, trusted)
    # 6. The summary in its metadata is the seal's.
    if any(sample.metadata.get(key) != value for key, value in shown.tally(seal).items()):
        raise Fault("coverage", "the phionyx summary in its metadata doesn't match its seal")
    return envelopes


def check_events(events: Sequence[Event], trusted: Set[str]) -> tuple[list[Json], Runs]:
    """What can be checked while a sample is scored: its envelopes hold, and say what its tool events say."""
    envelopes, runs = _check_run(events, trusted)
    closing = _check_calls(events, envelopes)
    for event in events:
        if isinstance(event, ToolEvent) and (difference := _call_difference(event, closing, media=False)):
            raise Fault("coverage", difference)
    return envelopes, runs


def _check_run(events: Sequence[Event], trusted: Set[str]) -> tuple[list[Json], Runs]:
    for envelope in shown.envelopes_in(events):
        check_envelope(envelope, trusted)
    envelopes, runs = list(shown.envelopes_in(_own(events))), Runs()
    if not envelopes:
        raise Fault("coverage", "it has no envelopes")
    for envelope in envelopes:
        if not stamp(envelope) or stamp(envelope)["run"] != stamp(envelopes[0])["run"]:
            raise Fault("hashes", "it holds an envelope of another run")
    try:
        for envelope in envelopes:
            runs.follow(envelope)
    except Fault as fault:
        try:
            _check_calls(events, envelopes)
        except Fault as call:
            raise Fault(fault.aspect, f"{call}; {fault}") from fault
        raise
    return envelopes, runs


def _own(events: Iterable[Event]) -> Iterable[Event]:
    """Without the events that a checkpoint restored from an earlier attempt."""
    restored = None
    for event in events:
        if restored is None and isinstance(event, SpanBeginEvent) and event.type == "prior_run":
            restored = event.id
        elif isinstance(event, SpanEndEvent) and event.id == restored:
            restored = None
        elif restored is None:
            yield event


def _check_calls(events: Sequence[Event], envelopes: Sequence[Json]) -> dict[str | None, Json]:
    """The envelope that closes each tool event, by the event's id."""
    closing = {own["event"]: each for each in envelopes if "event" in (own := stamp(each)) and own["kind"] != "release"}
    unmatched = dict(closing)
    for event in _own(events):
        governed = isinstance(event, ToolEvent) and event.origin not in shown.EVALUATOR
        if unmatched.pop(event.uuid, None) is None and governed:
            raise Fault("coverage", f"{_call(event)} has no envelope")  # type: ignore[arg-type]
    for own in map(stamp, unmatched.values()):
        if not own.get("event_optional"):
            raise Fault("coverage", f"call {own['call']} ({own['tool']}) was signed, but its tool event is gone")
    return closing


def _call(event: ToolEvent) -> str:
    return f"call {event.id} ({event.function})"


def _call_difference(event: ToolEvent, closing: dict[str | None, Json], media: bool) -> str | None:
    """How `event` departs from its envelope. Unless `media`, a part from which a log dropped media is passed over."""
    if (envelope := closing.get(event.uuid)) is None:
        return None
    own, hashes = stamp(envelope), envelope["mcp_tool_audit"]["tool_call_io_hash"]
    if (own["call"], own["function"]) != (event.id, event.function):
        return f"{_call(event)} was signed as call {own['call']} ({own['function']})"
    parts = [("arguments", event.arguments, hashes["input_hash"])]
    if not (event.error and event.error.type == "cancelled") and own["outcome"] != "unknown":
        parts.append(("result", shown.result(event.result, event.error), hashes["output_hash"]))
    for name, value, signed in parts:
        if digest(value) != signed and (media or "<base64-data-removed>" not in str(value)):
            return f"{_call(event)}: what was signed differs from the {name} in its tool event"
    return None


def _first_difference(found: Json, signed: Json) -> int | None:
    pairs = enumerate(zip_longest(marks(found), marks(signed)))
    return next((at for at, (one, other) in pairs if one != other), None)


def _event_difference(events: Sequence[Event], found: Json, signed: Json, closing: dict[str | None, Json]) -> str:
    at = _first_difference(found, signed)
    if at is None or at >= len(events):
        return "its events aren't the ones that were sealed"
    event = events[at]
    if Counter(marks(found)) == Counter(marks(signed)):
        how = "was moved"
    else:
        how = "was altered" if len(found["marks"]) == len(signed["marks"]) else "was added, or one before it removed"
    if isinstance(event, ToolEvent):
        return _call_difference(event, closing, media=True) or f"the tool event of {_call(event)} {how}"
    if isinstance(event, ModelEvent):
        messages = [*event.input, *(choice.message for choice in event.output.choices)]
        if call := _departure(messages, events):
            return f"{call} {how} in a model event (event {at + 1})"
    return f"event {at + 1} ({event.event}) {how}"


def _message_difference(sample: EvalSample, found: Json, signed: Json) -> str:
    at = _first_difference(found, signed)
    if at is None:
        return "its messages aren't the ones that were sealed"
    if len(found["marks"]) < len(signed["marks"]):
        kept = {each.tool_call_id for each in sample.messages if isinstance(each, ChatMessageTool)}
        gone = [each for each in sample.events if isinstance(each, ToolEvent) and each.id not in kept]
        return f"message {at + 1} was removed" + (f"; the result of {_call(gone[0])} is absent" if gone else "")
    message = sample.messages[at]
    how = "altered" if len(found["marks"]) == len(signed["marks"]) else "added"
    call = _departure([message], sample.events) or next(iter(_calls_in(message)), f"a message ({message.role})")
    return f"{call} was {how} in the messages (message {at + 1})"


def _calls_in(message: ChatMessage) -> dict[str, tuple[str | None, str]]:
    """Each call that `message` shows, in words, with its id and a hash of what is shown."""
    if isinstance(message, ChatMessageTool):
        words = f"the result of call {message.tool_call_id} ({message.function})"
        return {words: (message.tool_call_id, digest(shown.result(message.content, message.error)))}
    calls = message.tool_calls or [] if isinstance(message, ChatMessageAssistant) else []
    return {f"call {call.id} ({call.function})": (call.id, digest([call.function, call.arguments])) for call in calls}


def _departure(messages: Sequence[ChatMessage], events: Sequence[Event]) -> str | None:
    """The first call that `messages` show otherwise than the tool events do."""
    known = {
        (event.id, digest(part))
        for event in events
        if isinstance(event, ToolEvent)
        for part in ([event.function, event.arguments], shown.result(event.result, event.error))
    }
    return next((words for each in messages for words, key in _calls_in(each).items() if key not in known), None)
