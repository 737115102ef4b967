"""One sample's tool calls, taken through its governor."""

import copy
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any
from uuid import uuid4

from inspect_ai.event import ToolEvent
from inspect_ai.log import transcript
from inspect_ai.model import ContentText
from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolDef, ToolError

from harness.errors import HarnessError
from harness.evals import internals, shown
from harness.evals.session import Session
from harness.governor import Governor, Outcome, Ticket
from harness.policy import Call, Descriptor, Policy
from harness.values import Json

Describe = Callable[[Json, str], Awaitable[Call]]
DESCRIBE = "harness_describe"
"""The attribute under which a gateway tool carries its `Describe`."""

released_call: ContextVar[Call | None] = ContextVar("harness_released_call", default=None)
"""The call whose body is running."""


class GovernedSample:
    def __init__(self, session: Session, policy: Policy, state: TaskState) -> None:
        self.session = session
        self.gateways: dict[object, Any] = {}
        """Each `governance_server()` keeps its connections for this sample here."""
        self._tickets: dict[str | None, Ticket] = {}
        log = transcript()
        self.governor = Governor(
            policy,
            session.chain,
            uuid4().hex,
            "inspect",
            pins=session.pins,
            listener=lambda envelope: log.info(envelope, source=shown.SOURCE),
            prompt="\n".join(message.text for message in state.messages if message.role in ("system", "user")),
            facts={"cohort": {**session.cohort, "member": shown.member(state.sample_id, state.epoch)}},
        )

    def guard(self, tool: ToolDef, event: ToolEvent) -> ToolDef:
        handoff = isinstance(tool.tool, internals.AgentTool)
        body: Callable[..., Awaitable[Any]] = tool.tool.agent if handoff else tool.tool  # type: ignore[attr-defined]

        @wraps(body)
        async def governed(*args: Any, **kwargs: Any) -> Any:
            # By now the task's own approvers have had their say, and the event holds the arguments that will run.
            ticket = await self.governor.admit(await self._describe(tool, event), None, self._notes(event))
            self._tickets[event.execution_id] = ticket
            if not ticket.released:
                raise internals.ToolApprovalError(ticket.message)
            if handoff:
                return await body(*args, **kwargs)
            released_call.set(ticket.call)
            try:
                result = await body(*args, **kwargs)
            except Exception as error:
                if mapped := internals.tool_call_error(error, tool.name):
                    message = self.governor.screen(ticket, mapped.error.message)
                    if message != mapped.error.message:
                        raise ToolError(message) from None
                raise
            return self._screen(ticket, result)

        guarded = copy.copy(tool)
        if handoff:
            guarded.tool = copy.copy(tool.tool)
            guarded.tool.agent = governed  # type: ignore[attr-defined]
        else:
            guarded.tool = governed
        return guarded

    def logged(self, event: ToolEvent) -> None:
        ticket = self._tickets.pop(event.execution_id, None)
        output = shown.result(event.result, event.error)
        cancelled = event.error is not None and event.error.type == "cancelled"
        if ticket is None:
            why = f"Not run by Inspect: {event.error.message if event.error else 'an error came first'}"
            notes = self._notes(event) | ({"event_optional": True} if cancelled or event.failed else {})
            self.governor.turned_away(Call(event.function, event.arguments, event.id), why, output, notes)
        elif ticket.released:
            outcome: Outcome = "cancelled" if cancelled else "error" if event.error or event.failed else "ok"
            self.governor.finish(ticket, outcome, output, output.get("error") or shown.text_of(event.result))

    def seal(self, state: TaskState) -> None:
        self.governor.seal({"messages": shown.conversation_hash(state.messages)})
        run = self.governor.run
        state.metadata["phionyx"] = {"trace_id": run.chain.trace_id, **self.governor.counts, "last_hash": run.last_hash}

    async def _describe(self, tool: ToolDef, event: ToolEvent) -> Call:
        describe: Describe | None = getattr(tool.tool, DESCRIBE, None)
        if describe:
            return await describe(event.arguments, event.id)
        schema = tool.parameters.model_dump(exclude_none=True)
        descriptor = Descriptor({"name": tool.name, "description": tool.description, "inputSchema": schema})
        return Call(tool.name, event.arguments, event.id, descriptor)

    def _screen(self, ticket: Ticket, result: Any) -> Any:
        parts = internals.tool_result_content_list(result)
        texts = [str(result)] if parts is None else [part.text for part in parts if isinstance(part, ContentText)]
        screened = self.governor.screen(ticket, texts)
        if screened == texts:
            return result
        if parts is None:
            return screened[0]
        new = iter(screened)
        return [
            part.model_copy(update={"text": next(new)}) if isinstance(part, ContentText) else part for part in parts
        ]

    @staticmethod
    def _notes(event: ToolEvent) -> Json:
        return {"event": event.execution_id, "function": event.function}


def current_sample() -> GovernedSample:
    active = internals.interceptor.get()
    if not isinstance(active, GovernedSample):
        raise HarnessError("governance_server() works only in a governed task. Wrap the task: govern(Task(...)).")
    return active
