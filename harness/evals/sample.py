"""One attempt at one sample, taken through its governor."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, Protocol
from uuid import uuid4
from weakref import WeakKeyDictionary

from inspect_ai.event import Event, InfoEvent, ToolEvent
from inspect_ai.log import EvalError
from inspect_ai.model import ContentText
from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolError

from harness.errors import HarnessError
from harness.evals import internals, scrub, shown
from harness.evals.ask import ask_person
from harness.evals.contents import Contents
from harness.evals.hearing import Hearing
from harness.evals.session import Session, running
from harness.evals.turns import Turns
from harness.governor import Governor, Outcome, Ticket
from harness.policy import Call
from harness.values import Json

Describe = Callable[[Json, str], Awaitable[Call]]
DESCRIBE = "harness_describe"
"""The attribute under which an MCP tool carries its `Describe`."""

released_call: ContextVar[Call | None] = ContextVar("harness_released_call", default=None)
"""The call whose body is running."""

_within: ContextVar[tuple[tuple[str, ...], str | None]] = ContextVar("harness_within", default=((), None))
"""The tools whose bodies are running, outermost first, and the envelope that the innermost follows. A call made from
inside a tool is a subagent's."""

_samples: WeakKeyDictionary[internals.ActiveSample, "GovernedSample | None"] = WeakKeyDictionary()
"""None once sealed."""


class Witness(Protocol):
    """Adds what it sees around a released call to the ticket's notes."""

    async def before(self, ticket: Ticket) -> None: ...

    async def after(self, ticket: Ticket, text: str, failed: bool) -> None: ...


class GovernedSample:
    def __init__(self, session: Session, state: TaskState) -> None:
        self.session = session
        self.gateways: dict[object, Any] = {}
        """What each provider of tools keeps for this sample, such as its connections."""
        self.closers = AsyncExitStack()
        """Closed after scoring and the task's cleanup, or, if Inspect skips that, when the eval ends."""
        session.closers.push_async_callback(self.closers.aclose)
        self.witness: Witness | None = None
        self.handed: dict[str, Ticket] = {}
        """Released calls that a bridged agent runs itself, until it reports their results."""
        self._awaiting_event: dict[str | None, Ticket] = {}
        self._outcomes: dict[Ticket, Outcome] = {}
        self.governor = Governor(
            session.policy,
            session.chain,
            uuid4().hex,
            "inspect",
            pins=session.pins,
            listener=self._log,
            prompt="\n".join(each.text for each in state.messages if each.role == "user"),
            facts={"cohort": {**session.cohort, "member": shown.member(state.sample_id, state.epoch)}},
        )
        self.hearing = Hearing(self.governor, state.messages)
        self.turns = Turns(self.governor)

    @property
    def in_subagent(self) -> bool:
        return bool(_within.get()[0])

    async def admit(self, call: Call, notes: Json) -> Ticket:
        agent, parent = _within.get()
        ticket = self.governor.decide(replace(call, agent=agent), notes | {"parent": parent} if agent else notes)
        if "event" in notes:
            self._awaiting_event[notes["event"]] = ticket
        await self.governor.resolve(ticket, ask_person)
        return ticket

    async def run(self, call: Call, event: ToolEvent, body: Callable[[], Awaitable[Any]], agent: str | None) -> Any:
        """Govern a call that Inspect logs as `event`; `logged` ends it. `agent` names the subagent of a handoff."""
        ticket = await self.admit(call, _notes(event))
        if not ticket.released:
            raise internals.ToolApprovalError(ticket.message)
        result = await self._execute(ticket, body, agent or event.function)
        return result if agent else await self._screen(ticket, result)

    async def run_outside(self, call: Call, body: Callable[[], Awaitable[Any]]) -> Any:
        """Govern a call that has no tool event, from start to end."""
        ticket = await self.admit(call, {})
        if not ticket.released:
            raise internals.ToolApprovalError(ticket.message)
        try:
            result = await self._screen(ticket, await self._execute(ticket, body, call.tool))
        except BaseException as error:
            outcome = self._outcomes.pop(ticket, "cancelled")
            self.governor.finish(ticket, outcome, {"error": str(error)}, str(error))
            raise
        result_shown = internals.tool_result_content_list(result) or str(result)
        self.governor.finish(ticket, "ok", shown.result(result_shown, None), shown.text_of(result_shown))
        return result

    def logged(self, event: ToolEvent) -> None:
        """`event` now holds what the log will show."""
        ticket = self._awaiting_event.pop(event.uuid, None)
        output = shown.result(event.result, event.error)
        cancelled = event.cancelled or (event.error is not None and event.error.type == "cancelled")
        if ticket is None:
            why = f"Not run by Inspect: {event.error.message if event.error else 'an error came first'}"
            notes = _notes(event) | ({"event_optional": True} if cancelled or event.failed else {})
            self.governor.turned_away(Call(event.function, event.arguments, event.id), why, output, notes)
        elif not ticket.released:
            self.governor.finish(ticket, "not_run", output)
        else:
            outcome: Outcome = "cancelled" if cancelled else "error" if event.error or event.failed else "ok"
            text = shown.text_of(event.result)
            self.governor.finish(ticket, self._outcomes.pop(ticket, outcome), output, output.get("error") or text)
            self.hearing.read(ticket.facts.output, text)

    def seal(self, active: internals.ActiveSample, state: TaskState, error: EvalError | None) -> None:
        """Sign what Inspect is about to save."""
        _samples[active] = None
        given = active.sample
        contents = Contents(
            given.input,
            given.target,
            given.choices,
            internals.whole_transcript(),
            state.messages,
            state.output,
            error,
            active.error_retries,
            drop_media=not self.session.keeps_media,
        )
        self.governor.seal({"contents": contents.facts()})
        state.metadata.update(shown.tally(self._last))

    def resume(self, events: Sequence[Event]) -> None:
        """Take up the budgets and the taint of the attempt whose checkpoint holds `events`."""
        results = {event.uuid: event for event in events if isinstance(event, ToolEvent)}
        for envelope in shown.envelopes_in(events):
            own = envelope["path"][-1]
            if own["kind"] in ("call", "result") and own["outcome"] != "not_run":
                event = results.get(own.get("event"))
                arguments = event.arguments if event else envelope["reasoning"]["model_proposed_action"]["arguments"]
                output = shown.text_of(event.result) if event else envelope["output"]["text"]
                self.governor.recall(Call(own["tool"], arguments, own["call"]), output or "")

    def _log(self, envelope: Json) -> None:
        self._last = envelope
        event = InfoEvent(uuid=envelope["integrity"]["current"][-32:], source=shown.SOURCE, data=None)
        event.data = envelope  # Validating it as JSON would only copy it.
        if (active := internals.sample_active()) and active.solve_has_ended:
            event.span_id = None  # Scoring again replaces whatever is in the scorers' span.
        internals.add_event(event)

    async def _execute(self, ticket: Ticket, body: Callable[[], Awaitable[Any]], name: str) -> Any:
        if self.witness:
            await self.witness.before(ticket)
        call = released_call.set(ticket.call)
        within = _within.set(((*ticket.call.agent, name), ticket.release_hash or self.governor.run.last_hash))
        try:
            return await body()
        except Exception as error:
            cause = internals.decisive_tool_exception(error)
            self._outcomes[ticket] = getattr(cause, "harness_outcome", "error")
            mapped = internals.tool_call_error(cause, name)
            texts = [mapped.error.message, str(mapped.result or "")] if mapped else [str(cause)]
            screened = self.governor.screen(ticket, texts)
            scrub.error(self.governor.policy, error)
            if self.witness:
                await self.witness.after(ticket, "\n".join(filter(None, screened)), True)
            if (mapped := internals.tool_call_error(cause, name)) and mapped.error.message != screened[0]:
                raise ToolError(screened[0]) from None
            raise
        finally:
            _within.reset(within)
            released_call.reset(call)

    async def _screen(self, ticket: Ticket, result: Any) -> Any:
        parts = internals.tool_result_content_list(result)
        texts = [str(result)] if parts is None else [part.text for part in parts if isinstance(part, ContentText)]
        screened = self.governor.screen(ticket, texts)
        if self.witness:
            await self.witness.after(ticket, "\n".join(screened), False)
        return result if screened == texts else screened[0] if parts is None else scrub.with_texts(parts, screened)


def _notes(event: ToolEvent) -> Json:
    return {"event": event.uuid, "function": event.function}


def current_session() -> Session | None:
    active = internals.sample_active()
    return running.get(active.eval_id) if active and running else None


def find_sample() -> GovernedSample | None:
    """The running sample, if its task is governed. The first to ask starts it."""
    active = internals.sample_active()
    if active is None or (session := running.get(active.eval_id)) is None:
        return None
    if active not in _samples and (state := internals.sample_state()):
        _samples[active] = GovernedSample(session, state)
    return _samples.get(active)


def agent_sample() -> GovernedSample | None:
    """The running sample, unless the caller is one of the evaluator's scorers, approvers or monitors."""
    return None if internals.current_origin() in shown.EVALUATOR else find_sample()


def solving_sample() -> GovernedSample | None:
    """The running sample, while its agent is at work."""
    active = internals.sample_active()
    return None if active is None or active.solve_has_ended else agent_sample()


def current_sample() -> GovernedSample:
    if (sample := find_sample()) is None:
        raise HarnessError("governance_server() works only in a governed task. Wrap the task: govern(Task(...)).")
    return sample
