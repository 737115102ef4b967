"""Putting a held call to the person at the terminal, through Inspect's human approver."""

import os
import sys

from inspect_ai.approval import human_approver
from inspect_ai.tool import ToolCall, ToolCallContent, ToolCallView
from inspect_ai.util import display_type

from harness.governor import Approval, Ticket, visible


async def ask_person(ticket: Ticket) -> Approval | None:
    if not person_present():
        return None
    reasons = "\n".join(visible(f"Rule '{each.rule}': {each.reason}") for each in ticket.asking)
    why = ToolCallContent(title=visible(f"Allow this call of {ticket.call.tool}?"), format="text", content=reasons)
    call = ToolCall(ticket.call.id, ticket.call.tool, ticket.shown_arguments)
    answer = await human_approver(["approve", "reject"])("", call, ToolCallView(context=why), [])
    if (answer.metadata or {}).get("cancelled"):  # Inspect says "reject", but no person did.
        return None
    return Approval(answer.decision == "approve", "inspect-human-approver")


def person_present() -> bool:
    """Someone can see a question and answer it. Otherwise asking would wait for ever."""
    if display_type() in ("none", "log"):
        return False
    # Inspect's full display replaces sys.stdin and sys.stdout, so the process's own are asked.
    if not all(stream and not stream.closed and stream.isatty() for stream in (sys.__stdin__, sys.__stdout__)):
        return False
    try:
        return not hasattr(os, "tcgetpgrp") or os.tcgetpgrp(0) == os.getpgrp()  # A background job can't read.
    except OSError:
        return False
