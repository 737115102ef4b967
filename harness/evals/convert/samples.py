"""An envelope as a sample, and the pieces that other layouts share.

Samples are built as the plain data of `EvalSample`, several times faster than the models themselves. They depend on the
envelopes alone, with no clock or random id, so a verifier can build them again and compare. That makes the layout a
stored format: any change to it needs a new `FORMAT`.
"""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from pydantic_core import to_json

from harness.errors import StoreError
from harness.evals.shown import SOURCE
from harness.evidence.models import Envelope, parse
from harness.values import Json, canonical, portable

FORMAT = 1
BLOCK_EVENT = "phionyx.pipeline.block"
TOOL_EVENT = "phionyx.mcp.tool_call"
_AUDIT_FIELDS = (
    "tool_descriptor_hash",
    "descriptor_change_detected",
    "tool_permission_scope",
    "tool_call_io_hash",
    "user_approval_state",
    "runtime_anomaly_flag",
)
_SUMMARY_FIELDS = ("id", "epoch", "input", "target", "uuid", "started_at", "completed_at")


class Read(NamedTuple):
    """An envelope, ready to be shown."""

    envelope: Envelope
    data: Json | str
    """What its event holds: the envelope, or its JSON text where a log couldn't give it back unchanged."""
    time: str


class Layout(Protocol):
    """Turns envelopes into samples, each given as soon as it is whole."""

    def add(self, read: Read) -> Iterator[Json]: ...

    def finish(self) -> Iterator[Json]: ...


def read(envelope: Json) -> Read:
    text = _in_a_log(envelope)
    fits = bool(text) and ((b"NaN" not in text and b"Infinity" not in text) or portable(envelope) == envelope)
    if not fits and not _in_a_log(portable(envelope)):
        raise StoreError("nested too deeply for a log")
    typed = parse(envelope if fits else portable(envelope))
    data = in_reading_order(envelope) if fits else canonical(envelope).decode()
    return Read(typed, data, typed.subject.timestamp_utc.isoformat())


def _in_a_log(envelope: Json) -> bytes:
    """As JSON, nested as deep as a log puts any part of it. Nothing if that is too deep, or it has a lone surrogate."""
    try:
        return to_json([[[[[[[[envelope]]]]]]]])
    except ValueError:
        return b""


def in_reading_order(envelope: Json) -> Json:
    """The viewer shows an event's first lines, which should be the decision. No hash depends on the order."""
    return {key: envelope[key] for key in ("reasoning", "output", "path") if key in envelope} | envelope


def envelope_of(data: Any) -> Any:
    """The reverse of `Read.data`."""
    return json.loads(data) if isinstance(data, str) else data


def info(time: str, source: str, data: Any) -> Json:
    return {"event": "info", "timestamp": time, "working_start": 0.0, "source": source, "data": data}


def output(model: str, text: str) -> Json:
    choices = [{"message": {"role": "assistant", "content": text}, "stop_reason": "stop"}] if text else []
    return {"model": model, "choices": choices, "completion": text}


def error(message: str) -> Json:
    message = message.encode("unicode_escape").decode()  # Inspect prints this as terminal codes.
    return {"message": message, "traceback": message, "traceback_ansi": message}


def unreadable(position: int, why: str) -> Json:
    """Stands where a broken chain has something that can't be shown."""
    return {"id": f"unreadable-{position}", "epoch": 1, "input": "", "target": "", "error": error(why)}


def summary(sample: Json) -> Json:
    """The sample's row in lists and data frames, from which Inspect would drop a `phionyx` as long as ours."""
    row = {key: sample[key] for key in _SUMMARY_FIELDS if key in sample}
    row["metadata"] = {key: value for key, value in sample.get("metadata", {}).items() if key != "phionyx"}
    row["completed"], row["message_count"] = True, len(sample.get("messages", ()))
    if "error" in sample:
        row["error"] = sample["error"]["message"]
    return row


class Turns:
    """One sample for each envelope."""

    def __init__(self, trace_id: str) -> None:
        self._trace_id = trace_id

    def add(self, read: Read) -> Iterator[Json]:
        envelope, time = read.envelope, read.time
        subject, reasoning, audit, own = envelope.subject, envelope.reasoning, envelope.mcp_tool_audit, envelope.own
        events = [
            info(time, BLOCK_EVENT, {"event_name": BLOCK_EVENT, **step.model_dump(exclude_none=True)})
            for step in envelope.path
        ]
        if audit is not None:
            called = {"event_name": TOOL_EVENT, "tool": envelope.tool}
            events.append(info(time, TOOL_EVENT, called | {key: audit.get(key) for key in _AUDIT_FIELDS}))
        events.append(info(time, SOURCE, read.data))
        asked, text = envelope.input.user_text, (envelope.output.text or "") if envelope.released else ""
        trace_id = own.trace if own else self._trace_id
        yield {
            "id": subject.turn_index,
            "epoch": 1,
            "input": asked,
            "target": "",
            "messages": [{"role": "user", "content": asked}, *[{"role": "assistant", "content": text}] * bool(text)],
            "output": output(subject.producer, text),
            "metadata": {
                "trace_id": trace_id,
                "kind": own and own.kind,
                "tool": envelope.tool,
                "decision": reasoning.runtime_decision,
                "phionyx": {
                    "trace_id": trace_id,
                    "turn_index": subject.turn_index,
                    "envelope_schema": envelope.schema_,
                    "runtime": subject.runtime,
                    "version": subject.version,
                    "decision": reasoning.runtime_decision,
                    "decision_reason": reasoning.decision_reason,
                    "policy_basis": reasoning.runtime_policy_basis,
                    "path": [{"block": step.block, "disposition": step.disposition} for step in envelope.path],
                    "integrity": envelope.integrity.model_dump(),
                    "mcp_tool_audit": audit,
                },
            },
            "events": events,
            "started_at": time,
            "completed_at": time,
        }

    def finish(self) -> Iterator[Json]:
        yield from ()
