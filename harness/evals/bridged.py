"""Agents that run their own tools, and reach their model through Inspect's agent bridge.

Such an agent's calls are visible at two points only. A response that proposes calls is decided before the agent gets
it; if one is refused the agent never sees the response, and the model is told why and asked again. The agent's next
request carries the results, which are screened before the model gets them.
"""

from collections.abc import Sequence
from typing import Any

from inspect_ai.model import ChatMessage, ChatMessageTool, ContentText, ModelOutput
from inspect_ai.tool import Tool, ToolCall, ToolInfo

from harness.evals import internals, scrub, shown
from harness.evals.describe import descriptor_of, place
from harness.evals.sample import GovernedSample
from harness.governor import Ticket
from harness.policy import Call


async def decide_response(
    sample: GovernedSample, bridge: Any, output: ModelOutput, tools: Sequence[ToolInfo | Tool]
) -> list[ChatMessage] | None:
    """Release the calls of `output`, or return the messages that tell the model why none will run."""
    released: list[Ticket] = []
    calls = output.message.tool_calls or []
    for at, proposed in enumerate(calls):
        reviewed = bridge.reviewed_calls(proposed, tools)
        if any(reviewed.targets):  # A host tool, which is governed when Inspect runs it.
            continue
        ticket = await sample.admit(await _describe(sample, bridge, reviewed.calls[0], tools), {"bridged": True})
        if not ticket.released:
            for sibling in released:
                sample.governor.finish(sibling, "not_run")
            turn_away(sample, calls[at + 1 :], f"call {proposed.id} of the same response was refused.")
            return internals.rejection_messages(output, proposed, ticket.message)
        released.append(ticket)
    for ticket in released:
        if earlier := sample.handed.get(ticket.call.id):
            sample.governor.finish(earlier, "unknown")
        sample.handed[ticket.call.id] = ticket
        if sample.witness:
            await sample.witness.before(ticket)
    return None


def turn_away(sample: GovernedSample, calls: Sequence[ToolCall], why: str) -> None:
    for call in calls:
        refused = Call(call.function, call.arguments, call.id)
        sample.governor.turned_away(refused, f"Not run by Inspect: {why}", None, {"bridged": True})


async def screen_request(sample: GovernedSample, request: Sequence[ChatMessage]) -> None:
    """Record the new results in `request`, and hide secrets in all of them: the agent resends them as they were."""
    policy = sample.governor.policy
    clean: set[str] = sample.gateways.setdefault(__name__, set())
    # The last result under an id is the one that answers the call that is waiting.
    for message in reversed(request):
        if not isinstance(message, ChatMessageTool):
            continue
        parts = message.content_list
        texts = [part.text for part in parts if isinstance(part, ContentText)]
        texts += [message.error.message] if message.error else []
        ticket = sample.handed.pop(message.tool_call_id or "", None)
        if not ticket and clean.issuperset(texts):
            continue
        screened = sample.governor.screen(ticket, texts) if ticket else scrub.hidden(policy, texts)
        if screened == texts:
            clean.update(texts)
        else:
            message.content = screened[0] if isinstance(message.content, str) else scrub.with_texts(parts, screened)
            if message.error:
                message.error.message = screened[-1]
        if ticket:
            text = "\n".join(screened)
            if sample.witness:
                await sample.witness.after(ticket, text, message.error is not None)
            outcome = shown.result(message.content, message.error)
            sample.governor.finish(ticket, "error" if message.error else "ok", outcome, text)
            sample.hearing.read(ticket.facts.output, text)


async def _describe(sample: GovernedSample, bridge: Any, call: ToolCall, tools: Sequence[ToolInfo | Tool]) -> Call:
    tool = next((each for each in tools if isinstance(each, ToolInfo) and each.name == call.function), None)
    cwd, apart = await place(sample) if bridge.grants_tool_execution else (None, False)
    return Call(call.function, call.arguments, call.id, descriptor_of(tool) if tool else None, cwd, apart)
