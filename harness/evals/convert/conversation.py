"""A chain as conversations: one sample for each run of an agent."""

from collections import Counter
from collections.abc import Iterator

from harness.evals.convert.samples import Read, info, output
from harness.evals.shown import SOURCE
from harness.evidence.envelope import VERDICTS
from harness.evidence.models import Envelope
from harness.evidence.run import NO_PROMPT
from harness.values import Json

_NO_OUTCOME = {"type": "unknown", "message": "This call was released, but its outcome was never recorded."}


class Conversations:
    def __init__(self, trace_id: str) -> None:
        self._trace_id = trace_id
        self._runs: dict[str | None, Conversation] = {}
        self._named: dict[str, Conversation] = {}
        """Those that a later run can take up again, as Claude Code's `--resume` does."""
        self._latest: Conversation | None = None
        self._count = 0

    def add(self, read: Read) -> Iterator[Json]:
        own = read.envelope.own
        run = own.run if own else None  # Another runtime's envelopes make one conversation.
        if run not in self._runs:
            self._runs[run] = self._conversation_for(read)
        conversation = self._latest = self._runs[run]
        conversation.add(read)
        if own and own.kind == "seal":
            del self._runs[run]
            if not conversation.name and conversation not in self._runs.values():
                self._latest = None
                yield conversation.sample()

    def finish(self) -> Iterator[Json]:
        for conversation in dict.fromkeys([*self._named.values(), *self._runs.values()]):
            yield conversation.sample()

    def _conversation_for(self, read: Read) -> "Conversation":
        own = read.envelope.own
        name = own and own.conversation
        if name in self._named:
            return self._named[name]
        if own and read.envelope.subject.producer == "gate" and self._latest:
            return self._latest  # A check of claims belongs with the work that it is about.
        self._count += 1
        conversation = Conversation(self._count, name or None, own.trace if own else self._trace_id, read)
        if name:
            self._named[name] = conversation
        return conversation


class Conversation:
    def __init__(self, id: int, name: str | None, trace_id: str, first: Read) -> None:
        self.name = name
        self._id, self._trace_id, self._first, self._last = id, trace_id, first, first
        self._messages: list[Json] = []
        self._events: list[Json] = []
        self._running: dict[tuple[str, str | None], Json] = {}
        self._counts: Counter[str] = Counter()
        self._prompts: list[str] = []
        self._answer = ""

    def add(self, read: Read) -> None:
        envelope, self._last = read.envelope, read
        own, text, reason = envelope.own, envelope.output.text, envelope.reasoning.decision_reason
        if own is None:
            if self._prompts[-1:] != [envelope.input.user_text]:
                self._hear(envelope.input.user_text)
            if envelope.tool:
                self._end_call(self._start_call(read), read)
            elif envelope.released:
                self._say(text)
            else:
                self._tell(f"Refused: {reason}")
        elif own.kind == "release":
            self._running[own.run, own.call] = self._start_call(read)
        elif own.kind in ("call", "result"):
            started = self._running.pop((own.run, own.call), {})
            self._end_call(started or self._start_call(read), read)
        elif own.kind in ("open", "prompt"):
            if own.kind == "open" or self._prompts != [envelope.input.user_text] or len(self._messages) > 1:
                self._hear(envelope.input.user_text)
        elif own.kind == "answer":
            self._say(text)
        elif own.kind == "claim":
            if text != self._answer:
                self._say(text)
            self._tell(f"Claims checked, verdict '{own.claim.verdict if own.claim else 'unknown'}': {reason}")
        if own and not envelope.released and own.call is None and own.kind != "claim":
            self._tell(f"{own.kind.capitalize()}: {reason}")
        self._events.append(info(read.time, SOURCE, read.data))

    def sample(self) -> Json:
        for event in self._running.values():
            event["error"] = _NO_OUTCOME
            self._reply(event)
        first, counts = (
            self._first.envelope,
            {key: self._counts[key] for key in VERDICTS},
        )
        run = first.own and (self.name or (first.own.cohort.member if first.own.cohort else first.own.run))
        return {
            "id": self._id,
            "epoch": 1,
            "input": self._prompts[0] if self._prompts else NO_PROMPT,
            "target": "",
            "messages": self._messages,
            "output": output(first.subject.producer, self._answer),
            "metadata": {
                "trace_id": self._trace_id,
                "run": run,
                **counts,
                "phionyx": {"trace_id": self._trace_id, **counts, "last_hash": self._last.envelope.integrity.current},
            },
            "events": self._events,
            "started_at": self._first.time,
            "completed_at": self._last.time,
        }

    def _hear(self, text: str) -> None:
        if text and text != NO_PROMPT:
            self._prompts.append(text)
            self._messages.append({"role": "user", "content": text})

    def _say(self, text: str | None) -> None:
        if text:
            self._answer = text
            self._messages.append({"role": "assistant", "content": text})

    def _tell(self, text: str) -> None:
        # Not a system message, which the viewer would move to the top.
        self._messages.append({"role": "user", "content": f"[harness] {text}"})

    def _start_call(self, read: Read) -> Json:
        envelope = read.envelope
        # A host's own call ids can repeat from one run to the next.
        call = {
            "id": f"call-{envelope.subject.turn_index}",
            "function": envelope.tool or "",
            "arguments": envelope.arguments,
        }
        self._messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        self._events.append({"event": "tool", "timestamp": read.time, "working_start": 0.0, **call, "result": ""})
        return self._events[-1]

    def _end_call(self, event: Json, read: Read) -> None:
        envelope = read.envelope
        event["completed"] = read.time
        if failure := _failure(envelope):
            event["error"] = failure
        else:
            event["result"] = envelope.output.text or ""
        self._counts[envelope.reasoning.runtime_decision or ""] += 1
        self._reply(event)

    def _reply(self, event: Json) -> None:
        reply = {"role": "tool", "content": event["result"], "tool_call_id": event["id"], "function": event["function"]}
        self._messages.append(reply | ({"error": event["error"]} if "error" in event else {}))


def _failure(envelope: Envelope) -> Json | None:
    outcome = envelope.own.outcome if envelope.own else "ok"
    if not envelope.released:
        return {"type": "approval", "message": envelope.reasoning.decision_reason or "Refused."}
    if outcome == "ok":
        return None
    return {"type": "unknown", "message": envelope.output.text or f"Outcome: {outcome}."}
