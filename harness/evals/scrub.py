"""Keeping a tool's secrets out of the parts of a log that aren't its result."""

from collections.abc import Sequence
from typing import Any

from inspect_ai.event import ErrorEvent, Event, LoggerEvent, StateEvent, StoreEvent
from inspect_ai.log import EvalError
from inspect_ai.model import ChatMessage, ContentText
from inspect_ai.util import Store
from pydantic_core import to_jsonable_python

from harness.evals import shown
from harness.policy import Policy

_FIELDS = {"sandbox": ("cmd", "options", "input", "output"), "info": ("data",), "subtask": ("input", "result")}
EVENTS = frozenset({*_FIELDS, "error", "logger", "state", "store"})
"""The kinds of event through which a tool's work reaches the log."""


def hidden(policy: Policy, value: Any) -> Any:
    return policy.redactor.redact(value)[0] if policy.enforcing and policy.protects("secrets") else value


def event(policy: Policy, each: Event) -> None:
    if isinstance(each, ErrorEvent):
        report(policy, each.error)
    elif isinstance(each, LoggerEvent):
        _fields(policy, each.message, ("message",))
    elif isinstance(each, StoreEvent | StateEvent):
        for change in each.changes:
            if isinstance(each, StoreEvent) or change.path.startswith("/store"):
                _fields(policy, change, ("value", "replaced"))
    elif not shown.is_envelope(each):
        _fields(policy, each, _FIELDS[each.event])


def report(policy: Policy, error: EvalError) -> None:
    plain = error.traceback
    _fields(policy, error, ("message", "traceback", "traceback_ansi"))
    if error.traceback != plain:  # The coloured form wraps its lines, which can split a secret.
        error.traceback_ansi = error.traceback


def error(policy: Policy, raised: BaseException) -> None:
    """Hide secrets in an exception and in those behind it, keeping their types, which Inspect acts on."""
    pending, seen = [raised], set()
    while pending:
        each = pending.pop()
        if id(each) not in seen:
            seen.add(id(each))
            texts = [name for name, value in vars(each).items() if isinstance(value, str)]
            _fields(policy, each, (*texts, *(("strerror", "filename") if isinstance(each, OSError) else ())))
            each.args = tuple(hidden(policy, arg) if isinstance(arg, str) else arg for arg in each.args)
            pending += filter(None, (each.__cause__, each.__context__, *getattr(each, "exceptions", ())))


def store(policy: Policy, values: Store) -> None:
    for key, value in list(values.items()):
        saved = to_jsonable_python(value, exclude_none=True, fallback=lambda _: None)
        if (clean := hidden(policy, saved)) is not saved:
            values.set(key, clean)


def message(policy: Policy, each: ChatMessage) -> ChatMessage:
    texts = [part.text for part in each.content_list if isinstance(part, ContentText)]
    if (clean := hidden(policy, texts)) == texts:
        return each
    content = clean[0] if isinstance(each.content, str) else with_texts(each.content, clean)
    return each.model_copy(update={"content": content})


def with_texts(parts: Sequence[Any], texts: Sequence[str]) -> list[Any]:
    """`parts` with `texts` in place of their own."""
    new = iter(texts)
    return [part.model_copy(update={"text": next(new)}) if isinstance(part, ContentText) else part for part in parts]


def _fields(policy: Policy, owner: object, names: Sequence[str]) -> None:
    for name in names:
        value = getattr(owner, name)
        if (clean := hidden(policy, value)) is not value:
            setattr(owner, name, clean)
