"""What a governor sees of a server's traffic: results, errors, and the text that a server sends unasked."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from uuid import uuid4

import anyio
from mcp.shared.exceptions import MCPError
from mcp_types import INVALID_REQUEST

from harness.errors import HarnessError
from harness.gateway.connection import UpstreamError
from harness.gateway.upstream import Upstream
from harness.governor import Governor, Outcome, Ticket
from harness.policy import Call
from harness.values import Json, sha256

_TEXT_KEYS = ("content", "contents", "messages", "resource")


class RefusedError(HarnessError):
    """The policy didn't release a request."""


async def complete(governor: Governor, ticket: Ticket, upstream: Upstream, send: Callable[[], Awaitable[Json]]) -> Json:
    """Run a settled request, and record how it ended. Returns or raises only what the model may see."""

    def finish(outcome: Outcome, output: Any, text: str) -> None:
        # What lets a host's own log of the text be checked, whatever the record leaves out of it.
        ticket.notes = {**ticket.notes, "text_hash": sha256(text.encode(errors="backslashreplace"))}
        governor.finish(ticket, outcome, output, upstream.spec.unfilled(text, least=8))

    if not ticket.released:
        raise RefusedError(ticket.message)
    try:
        result: Json = governor.screen(ticket, await send())
    except MCPError as error:
        message, data = governor.screen(ticket, [error.message, error.data])
        finish("error", {"error": message}, message)
        raise MCPError(error.code, message, data) from None
    except UpstreamError as error:
        error.args = (hide(governor, str(error)),)
        finish(error.outcome, {"error": str(error)}, str(error))
        raise
    except anyio.get_cancelled_exc_class():
        with suppress(HarnessError):  # The release is on record, and the cancellation must go on.
            governor.finish(ticket, "cancelled")
        raise
    except Exception:
        governor.finish(ticket, "unknown")
        raise
    finish("error" if result.get("isError") else "ok", result, "\n".join(_texts(result)))
    return result


async def pass_on(governor: Governor, upstream: Upstream, what: str, value: Json) -> Json:
    """Govern what a server sends for a model or a person to read, as a call whose result it is."""

    async def give() -> Json:
        return value

    ticket = await governor.admit(Call(f"{upstream.name}/{what}", {}, uuid4().hex), None, {"event_optional": True})
    return await complete(governor, ticket, upstream, give)


async def screen_questions(governor: Governor, upstream: Upstream, questions: Json) -> Json:
    screened = {}
    for key, question in questions.items():
        method, params = question["method"], question.get("params")
        try:
            params = params if isinstance(params, dict) else {}
            params = {} if method == "roots/list" else await pass_on(governor, upstream, method, params)
        except HarnessError as error:
            raise MCPError(INVALID_REQUEST, str(error)) from None
        screened[key] = {"method": method, "params": params}
    return screened


def hide(governor: Governor, value: Any) -> Any:
    """Text that belongs to no call, such as a listing or a log message, without its secrets."""
    policy = governor.policy
    return policy.redactor.redact(value)[0] if policy.enforcing and policy.protects("secrets") else value


def _texts(value: Any) -> list[str]:
    match value:
        case list():
            return [text for item in value for text in _texts(item)]
        case {"type": "resource_link"}:
            return [f"{value.get('description')} ({value.get('uri')})"]
        case dict() if keys := [key for key in _TEXT_KEYS if key in value]:
            return [text for key in keys for text in _texts(value[key])]
        case {"text": str(text)} | {"message": str(text)}:
            return [text]
    return []
