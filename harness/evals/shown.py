"""What a log shows of a call or a conversation. The writer signs its hash; the verifier recomputes it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from inspect_ai.event import Event, InfoEvent
from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool, ContentText
from inspect_ai.tool import ToolCallError

from harness.values import Json, digest

SOURCE = "phionyx.envelope"


def envelopes_in(events: Iterable[Event]) -> Iterator[Any]:
    return (event.data for event in events if isinstance(event, InfoEvent) and event.source == SOURCE)


def content(value: Any) -> Any:
    if not isinstance(value, list):
        return value if isinstance(value, str) else str(value)
    return [part.text if isinstance(part, ContentText) else part.model_dump(exclude_none=True) for part in value]


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else "\n".join(part for part in content(value) if isinstance(part, str))


def result(value: Any, error: ToolCallError | None) -> Json:
    shown = {"content": content(value)} if value != "" or not error else {}
    return shown | ({"error": error.message} if error else {})


def message(each: ChatMessage) -> Json:
    if isinstance(each, ChatMessageTool):
        return {"role": "tool", "id": each.tool_call_id, "name": each.function, **result(each.content, each.error)}
    calls = each.tool_calls or [] if isinstance(each, ChatMessageAssistant) else []
    return {
        "role": each.role,
        "content": content(each.content),
        "calls": [[call.id, call.function, call.arguments] for call in calls],
    }


def conversation_hash(messages: Sequence[ChatMessage]) -> str:
    return digest([message(each) for each in messages])


def members(sample_ids: Iterable[int | str] | None, epochs: int | None) -> list[str]:
    """Every run that an eval plans."""
    return sorted(member(id, epoch) for id in sample_ids or () for epoch in range(1, (epochs or 1) + 1))


def member(sample_id: int | str, epoch: int) -> str:
    return f"{sample_id} (epoch {epoch})"
