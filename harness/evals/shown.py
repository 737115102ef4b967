"""What a log shows of a call or an eval. The writer signs it; the verifier works it out again."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeGuard

from inspect_ai.event import Event, InfoEvent
from inspect_ai.log import EvalSpec
from inspect_ai.model import ContentText
from inspect_ai.tool import ToolCallError

from harness.values import Json, digest

SOURCE = "phionyx.envelope"
EVALUATOR = frozenset({"scorer", "approval", "review", "sentinel"})
"""Origins whose tool calls are the evaluator's own, not the agent's. They aren't governed."""


def is_envelope(event: Event) -> TypeGuard[InfoEvent]:
    return isinstance(event, InfoEvent) and event.source == SOURCE


def envelopes_in(events: Iterable[Event]) -> Iterator[Any]:
    return (event.data for event in events if is_envelope(event))


def content(value: Any) -> Any:
    if not isinstance(value, list):
        return value if isinstance(value, str) else str(value)
    return [part.text if isinstance(part, ContentText) else part.model_dump(exclude_none=True) for part in value]


def text_of(value: Any) -> str:
    shown = content(value)
    return shown if isinstance(shown, str) else "\n".join(part for part in shown if isinstance(part, str))


def result(value: Any, error: ToolCallError | None) -> Json:
    shown = {"content": content(value)} if value != "" or not error else {}
    return shown | ({"error": error.message} if error else {})


def tally(seal: Json) -> Json:
    """Our part of a sample's metadata. The flat keys become columns of `samples_df`."""
    own = seal["path"][-1]
    summary = {"trace_id": own["trace"], **own["counts"], "last_hash": seal["integrity"]["current"]}
    return {"phionyx": summary, **{f"phionyx_{decision}": count for decision, count in own["counts"].items()}}


def subject(spec: EvalSpec) -> Json:
    """What a header says was evaluated."""
    return {"task": spec.task, "model": spec.model, "dataset": spec.dataset.samples}


def members(sample_ids: Iterable[int | str] | None, epochs: int | None) -> list[str]:
    """Every run that an eval plans."""
    return sorted(member(id, epoch) for id in sample_ids or () for epoch in range(1, (epochs or 1) + 1))


def member(sample_id: int | str, epoch: int) -> str:
    return f"{sample_id} (epoch {epoch})"


def roll(task_id: str, last_hashes: Mapping[str, str | None]) -> str:
    """The text whose signature says that these samples, sealed with these hashes, and no others, are in a log."""
    return f"harness roll 1 {digest([task_id, sorted(last_hashes.items())])}"
