"""The host's side: its session, its requests, and the two ways to put a question to it.

Theory of operation. Code that serves a request just awaits `request.ask(questions)`. A handshake-era client gets each
question as a request of ours. A modern client can't be sent requests, so its call runs as a task of its own in
`Rounds`: `ask` answers the request with `input_required` and a random state, and the task waits until the client
repeats the request with that state. Either way the call is decided, charged and sent once.
"""

import json
import math
import secrets
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import anyio
from anyio.abc import TaskGroup
from mcp.shared.dispatcher import DispatchContext, Outbound
from mcp.shared.exceptions import MCPError
from mcp_types import INTERNAL_ERROR, INVALID_PARAMS
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from harness.gateway import limits
from harness.gateway.caller import INFO, require
from harness.governor import Approval, Ticket, visible
from harness.values import Json

_LEVELS = ("debug", "info", "notice", "warning", "error", "critical", "alert", "emergency")
_APPROVE = {"type": "boolean", "title": "Run this call", "description": "Allows this exact call, once."}


class Outbox:
    """Notifications in the order posted, without making the server that caused them wait for a slow client."""

    def __init__(self, group: TaskGroup, channel: Outbound) -> None:
        self.channel, self._group = channel, group
        self._waiting: deque[tuple[str, Json]] = deque(maxlen=limits.BACKLOG)
        self._sending: anyio.Event | None = None

    def post(self, method: str, params: Json) -> None:
        self._waiting.append((method, params))
        if self._sending is None:
            self._sending = anyio.Event()
            self._group.start_soon(self._send, self._sending)

    async def flush(self) -> None:
        if self._sending:
            await self._sending.wait()

    async def _send(self, done: anyio.Event) -> None:
        try:
            while self._waiting:
                method, params = self._waiting.popleft()
                await self.channel.notify(method, params or None)
        finally:
            self._sending = None
            done.set()


@dataclass(eq=False)
class Client:
    """A handshake-era session, or what one modern request says of its sender."""

    version: str = ""
    capabilities: Json = field(default_factory=dict)
    info: Mapping[str, Any] = field(default_factory=lambda: INFO)
    log_level: str | None = None
    channel: Outbound | None = None
    """The way to a session, outside any request."""
    subscribed: set[str] = field(default_factory=set)
    initialized: anyio.Event | None = None

    @property
    def modern(self) -> bool:
        return self.version in MODERN_PROTOCOL_VERSIONS

    def wants_log(self, params: Json) -> bool:
        level = params.get("level")
        return self.log_level is not None and level in _LEVELS[_LEVELS.index(self.log_level) :]

    async def ask(self, channel: Outbound, questions: Json) -> Json:
        """Put questions to a handshake-era client, as requests."""
        require(questions, self.capabilities)
        answers = {}
        with anyio.move_on_after(limits.ANSWER_SECONDS):
            for key, question in questions.items():
                params = question["params"]
                if params.get("mode") == "url":  # Only this era requires an id.
                    params = {"elicitationId": secrets.token_urlsafe(12), **params}
                answers[key] = await channel.send_raw_request(question["method"], params)
        return answers


class Request:
    """One request of the host."""

    def __init__(self, client: Client, channel: DispatchContext[Any], method: str, params: Json, group: TaskGroup):
        self.client, self.channel, self.method, self.params = client, channel, method, params
        self.meta: Json = params.get("_meta") or {}
        self.round: _Round | None = None
        self._group = group
        self._outbox: Outbox | None = None

    def post(self, method: str, params: Json) -> None:
        if method == "notifications/progress":
            if "progressToken" not in self.meta:
                return
            params = {**params, "progressToken": self.meta["progressToken"]}
        elif (method == "notifications/message" and not self.client.wants_log(params)) or (
            method == "notifications/elicitation/complete" and self.client.modern
        ):
            return
        self._outbox = self._outbox or Outbox(self._group, self.channel)
        self._outbox.channel = self.channel
        self._outbox.post(method, params)

    async def flush(self) -> None:
        if self._outbox:
            await self._outbox.flush()

    async def ask(self, questions: Json) -> Json:
        """The client's answers, by key. One that it didn't give is missing."""
        await self.flush()
        return await (self.round.ask(questions) if self.round else self.client.ask(self.channel, questions))

    async def approve(self, ticket: Ticket) -> Approval | None:
        """Put a held call to the person at the host, if the host can show all of it in a form."""
        if self.client.modern and not self.round:
            return None
        reasons = [f"Rule '{each.rule}': {each.reason}" for each in ticket.asking]
        shown = json.dumps(ticket.shown_arguments, indent=2, ensure_ascii=False)
        if len(shown) > limits.FORM_CHARACTERS:  # Nobody may approve what they weren't shown.
            return None
        lines = [f"harness: allow this call of {ticket.call.tool}?", *shown.split("\n"), *reasons]
        form = {"type": "object", "properties": {"approve": _APPROVE}, "required": ["approve"]}
        question = {"message": "\n".join(map(visible, lines)), "requestedSchema": form}
        try:
            answers = await self.ask({"approval": {"method": "elicitation/create", "params": question}})
        except MCPError:  # Also when it has no forms.
            return None
        match answers.get("approval"):
            case {"action": "accept", "content": {"approve": bool(approved)}}:
                return Approval(approved, "mcp-elicitation")
            case {"action": "decline"}:
                return Approval(False, "mcp-elicitation")
        return None


class _Round:
    """A modern client's call, across the requests that carry it."""

    def __init__(self, request: Request) -> None:
        self.request, self.subject = request, _subject(request)
        self.scope = anyio.CancelScope()
        self.state = ""
        self.outcome: Json | Exception | None = None
        self.questions: Json | None = None
        self.answers: Json = {}
        self.news, self.answered, self.collected = anyio.Event(), anyio.Event(), anyio.Event()
        self._asking = anyio.Lock(fast_acquire=True)

    async def ask(self, questions: Json) -> Json:
        require(questions, self.request.client.capabilities)
        async with self._asking:
            self.questions, self.answered = questions, anyio.Event()
            self.news.set()
            try:
                await self.answered.wait()
            finally:
                self.questions = None
            return self.answers


class Rounds:
    """The calls of one modern client. A state is good for one retry of the very request that it answered."""

    def __init__(self, group: TaskGroup) -> None:
        self._group = group
        self._waiting: dict[str, _Round] = {}

    async def serve(self, request: Request, work: Callable[[Request], Awaitable[Json]]) -> Json:
        if request.params.get("requestState") is not None:
            call = self._resume(request)
        elif len(self._waiting) >= limits.WAITING_CALLS:
            raise MCPError(
                INTERNAL_ERROR, f"{limits.WAITING_CALLS} calls are already waiting for this client's answer."
            )
        else:
            call = request.round = _Round(request)
            self._group.start_soon(self._run, call, work)
        try:
            while call.outcome is None and call.questions is None:
                await call.news.wait()
                call.news = anyio.Event()
        except BaseException:
            call.scope.cancel()
            raise
        if call.outcome is not None:
            call.collected.set()
            if isinstance(call.outcome, Exception):
                raise call.outcome
            return call.outcome
        questions, call.questions, call.state = call.questions, None, secrets.token_urlsafe(24)
        call.scope.deadline = anyio.current_time() + limits.ANSWER_SECONDS
        self._waiting[call.state] = call
        return {"resultType": "input_required", "inputRequests": questions, "requestState": call.state}

    def _resume(self, request: Request) -> _Round:
        call = self._waiting.get(request.params["requestState"])
        if call is None or call.subject != _subject(request):
            raise MCPError(INVALID_PARAMS, "This requestState is used up, has expired, or belongs to another request.")
        del self._waiting[call.state]
        call.scope.deadline, call.state = math.inf, ""
        first = call.request
        first.channel, first.meta, first.client = request.channel, request.meta, request.client
        if call.questions is None:  # Otherwise the question was withdrawn, and these answers aren't for the new one.
            call.answers = request.params.get("inputResponses") or {}
            call.answered.set()
        return call

    async def _run(self, call: _Round, work: Callable[[Request], Awaitable[Json]]) -> None:
        with call.scope:
            try:
                call.outcome = await work(call.request)
            except Exception as error:
                call.outcome = error
            call.news.set()
            if call.state:
                await call.collected.wait()
        self._waiting.pop(call.state, None)


def _subject(request: Request) -> list[Any]:
    return [request.method, *(request.params.get(key) or None for key in ("name", "uri", "arguments"))]
