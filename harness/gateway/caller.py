"""The client, as a server's connection knows it: who it is, what it may be asked, and its requests under way."""

import math
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import anyio
from mcp.shared.exceptions import MCPError
from mcp_types import INVALID_REQUEST, MISSING_REQUIRED_CLIENT_CAPABILITY
from mcp_types.version import LATEST_HANDSHAKE_VERSION

from harness import __version__
from harness.values import Json

INFO = {"name": "harness", "version": __version__}
QUESTIONS = {"sampling/createMessage": "sampling", "elicitation/create": "elicitation", "roots/list": "roots"}
"""What a server may ask of a client, and the capability that each needs."""


class Profile(NamedTuple):
    """The client that a server is started for. Where it can, the gateway speaks to the server as that client would."""

    version: str = LATEST_HANDSHAKE_VERSION
    capabilities: Mapping[str, Any] = {}
    info: Mapping[str, Any] = INFO


async def nobody(questions: Json) -> Json:
    if questions:
        raise MCPError(INVALID_REQUEST, "The server asked for input that this client can't give.")
    return {}


@dataclass(eq=False, slots=True)
class Caller:
    """Who a request is for."""

    capabilities: Mapping[str, Any] = field(default_factory=dict)
    meta: Json = field(default_factory=dict)
    log_level: str | None = None
    notify: Callable[[str, Json], None] = lambda method, params: None
    ask: Callable[[Json], Awaitable[Json]] = nobody
    """Takes requests by key, and gives their results by key."""


@dataclass(eq=False, slots=True)
class Flight:
    caller: Caller | None
    scope: anyio.CancelScope
    seconds: float
    questions: int = 0

    def restart_clock(self) -> None:
        self.scope.deadline = math.inf if self.questions else anyio.current_time() + self.seconds


@contextmanager
def asking(flights: list[Flight]) -> Iterator[None]:
    """A time limit measures the server, so it doesn't run while the client is being asked."""
    for flight in flights:
        flight.questions += 1
        flight.restart_clock()
    try:
        yield
    finally:
        for flight in flights:
            flight.questions -= 1
            flight.restart_clock()


def is_question(value: Any) -> bool:
    return isinstance(value, dict) and str(value.get("method")) in QUESTIONS


def require(questions: Json, capabilities: Mapping[str, Any]) -> None:
    """Refuse questions that need a capability which the client hasn't declared."""
    missing: Json = {}
    for question in questions.values():
        name = QUESTIONS[question["method"]]
        if name not in capabilities:
            missing.setdefault(name, {})
        if name == "elicitation":
            mode = "url" if question["params"].get("mode") == "url" else "form"
            if mode not in (capabilities.get(name, {}).keys() & {"form", "url"} or {"form"}):
                missing.setdefault(name, {})[mode] = {}
    if missing:
        why = f"The server needs {' and '.join(missing)} of a kind that this client lacks."
        raise MCPError(MISSING_REQUIRED_CLIENT_CAPABILITY, why, {"requiredCapabilities": missing})
