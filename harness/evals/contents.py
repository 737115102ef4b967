"""Hashes of everything in a sample where a reader can see a call. The seal signs them.

Theory of operation. The writer hashes the sample just before Inspect saves it, and the verifier hashes what it reads
back, so whatever a trip through a log may change is left out or spelt one way: times, message ids, lone surrogates and
floats that JSON lacks. A field at its default is left out, so that a later Inspect, with more fields, reads the same.
Scoring is left out because a log may be scored again.

Each part has one full hash, which is the proof, and a few digits of each item's hash, which only serve to say which
item was changed.
"""

import hashlib
import json
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from inspect_ai.event import Event, ModelEvent, SampleInitEvent, SpanBeginEvent, SpanEndEvent, ToolEvent
from inspect_ai.log import EvalError, EvalRetryError
from inspect_ai.model import ChatMessage, ModelOutput
from pydantic import BaseModel

from harness.evals import internals, shown
from harness.values import Json, canonical, portable, sha256

MARK = 4
"""Hex digits kept of each item's hash."""

_UNCOVERED = ("score", "score_edit", "logger")
_TIMES = {"timestamp", "working_start", "working_time", "completed"}
_MODEL_FIELDS = {"uuid", "span_id", "model", "role", "tools", "tool_choice", "error", "call", "metadata"}


@dataclass
class Contents:
    input: str | list[ChatMessage]
    target: str | list[str]
    choices: list[str] | None
    events: Sequence[Event]
    messages: Sequence[ChatMessage]
    output: ModelOutput
    error: EvalError | None
    retries: Sequence[EvalRetryError]
    drop_media: bool = False
    """Hash these as `--no-log-images` will save them."""
    _hashed: dict[int, tuple[ChatMessage, bytes]] = field(default_factory=dict)
    _asked: tuple[Sequence[ChatMessage], Any] = field(default_factory=lambda: ((), hashlib.sha256()))
    """The last model event's input, and its hash so far. The next one's mostly starts with it."""

    def facts(self) -> Json:
        events, scoring = split_scoring(self.events)
        error = self.error and [self.error.message, self.error.traceback]
        retries = [[each.message, [self.event(event).hex() for event in each.events or ()]] for each in self.retries]
        return {
            "input": _hash([self._input(self.input), self.target, self.choices]).hex(),
            "events": _listing([self.event(event) for event in events]),
            "messages": _listing([self._message(message) for message in self.messages]),
            "output": _hash(self._output(self.output, drop_media=False)).hex(),
            "error": _hash(error).hex(),
            "retries": _hash(retries).hex(),
            "scorer_calls": [self.event(event).hex() for event in scoring if isinstance(event, ToolEvent)],
        }

    def event(self, event: Event) -> bytes:
        if shown.is_envelope(event):
            signed = event.data["integrity"]["current"]  # type: ignore[index,call-overload]
            return hashlib.sha256(f"envelope {signed} in {event.span_id!r}".encode()).digest()
        if isinstance(event, ModelEvent):
            parts = self._conversation(event.input), self._output(event.output, self.drop_media)
            if self.drop_media:
                event = internals.event_without_media(event.model_copy(update={"input": []}))
            return _hash([event.event, _dump(event, include=_MODEL_FIELDS), *parts])
        if self.drop_media:
            event = internals.event_without_media(event)
        if isinstance(event, SampleInitEvent):
            return _hash([self._input(event.sample.input), event.sample.target, event.sample.choices, event.state])
        return _hash([event.event, _dump(event, exclude=_TIMES)])

    def _conversation(self, messages: Sequence[ChatMessage]) -> str:
        known, running = self._asked
        if len(messages) < len(known) or not all(map(operator.is_, known, messages)):
            known, running = (), hashlib.sha256()
        running.update(b"".join(map(self._message, messages[len(known) :])))
        self._asked = messages, running
        return str(running.hexdigest())

    def _input(self, input: str | list[ChatMessage]) -> Any:
        return input if isinstance(input, str) else [self._message(message).hex() for message in input]

    def _output(self, output: ModelOutput, drop_media: bool) -> Any:
        choices = [[_message_hash(each.message, drop_media).hex(), each.stop_reason] for each in output.choices]
        # Inspect's reader fills in an empty completion.
        completion = output.completion or (output.message.text if output.choices else "")
        return [output.model, choices, completion, output.error]

    def _message(self, message: ChatMessage) -> bytes:
        # Successive model events share most of their messages. The entry keeps the object, and so its id, alive.
        if id(message) not in self._hashed:
            self._hashed[id(message)] = message, _message_hash(message, self.drop_media)
        return self._hashed[id(message)][1]


def split_scoring(events: Sequence[Event]) -> tuple[list[Event], list[Event]]:
    """The events that a seal covers, and those of scorers."""
    covered: list[Event] = []
    scoring: list[Event] = []
    spans: set[str | None] = set()
    for event in events:
        if isinstance(event, SpanBeginEvent):
            if event.parent_id in spans or (event.type == "scorers" and event.parent_id is None):
                spans.add(event.id)
            inside = event.id in spans
        else:
            inside = (event.id if isinstance(event, SpanEndEvent) else event.span_id) in spans
        if inside:
            scoring.append(event)
        elif event.event not in _UNCOVERED:
            covered.append(event)
    while covered and shown.is_envelope(covered[-1]):  # Sealing adds these, and their own run vouches for them.
        covered.pop()
    return covered, scoring


def marks(listing: Json) -> Iterator[str]:
    return (listing["marks"][at : at + MARK] for at in range(0, len(listing["marks"]), MARK))


def _listing(hashes: list[bytes]) -> Json:
    return {"hash": sha256(b"".join(hashes)), "marks": "".join(each.hex()[:MARK] for each in hashes)}


def _message_hash(message: ChatMessage, drop_media: bool) -> bytes:
    dumped = _dump(internals.message_without_media(message) if drop_media else message, exclude={"id"})
    return _hash(dumped | {"role": message.role, "tool_calls": dumped.get("tool_calls") or None})


def _dump(model: BaseModel, **selection: Any) -> Json:
    return model.model_dump(
        mode="json", exclude_none=True, exclude_defaults=True, fallback=lambda _: None, warnings=False, **selection
    )


def _hash(value: Any) -> bytes:
    data = canonical(value)
    if b"\\ud" in data or b"NaN" in data or b"Infinity" in data:
        data = canonical(portable(json.loads(data, parse_constant=lambda _: None)))
    return hashlib.sha256(data).digest()
