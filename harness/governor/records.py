"""How a ticket is written down."""

import re
from typing import Any

from harness.evidence.run import Run
from harness.governor.ticket import Ticket
from harness.policy import Finding
from harness.values import Json, clip, map_strings

_DISPOSITION = {"allow": "admit", "ask": "defer", "deny": "block"}
_REPEATED_ARGUMENT_LIMIT = 1000
_DATA_URI = re.compile(r"(data:[^,]*;base64,)([A-Za-z0-9+/=]*)")
_CONTAINERS = (dict, list, tuple)
DEPTH_LIMIT = 64
"""Logs and JSON parsers give up not far beyond this."""
PENDING = "pending"
"""The output hash of a call that hasn't run yet."""


def recordable(arguments: Json) -> tuple[Json, bool]:
    """The arguments as an envelope can hold them, and whether they are within the depth limit."""
    level: list[Any] = [arguments]
    inline = False
    for _ in range(DEPTH_LIMIT):
        below = []
        for each in level:
            for item in (*each, *each.values()) if isinstance(each, dict) else each:
                if isinstance(item, str):
                    inline = inline or item.startswith("data:")
                elif isinstance(item, _CONTAINERS):
                    below.append(item)
        if not (level := below):
            break
    if level:
        arguments = _cut(arguments, DEPTH_LIMIT)
    return map_strings(arguments, without_inline_data) if inline else arguments, not level


def _cut(value: Any, depth: int) -> Any:
    if not isinstance(value, _CONTAINERS):
        return value
    if depth == 0:
        return "[nested too deep]"
    if isinstance(value, dict):
        return {key: _cut(item, depth - 1) for key, item in value.items()}
    return [_cut(item, depth - 1) for item in value]


def without_inline_data(text: str) -> str:
    """Inspect may strip a data URI from a log, and an envelope that held one would then fail its hash."""
    match = _DATA_URI.match(text)
    if match is None:
        return text
    # Whatever isn't base64 is kept, or an agent could hide any text behind this prefix.
    return f"[inline] {match[1]}[{len(match[2])} characters]{text[match.end() :]}"


def step(finding: Finding, enforcing: bool) -> Json:
    written = {"block": finding.check, "disposition": _DISPOSITION[finding.action]}
    if finding.action != "allow" and not enforcing:
        written |= {"disposition": "bypass", "would": finding.action}
    if finding.rule:
        written |= {"rule": finding.rule, "reason": finding.reason}
    return written


def _anomaly(ticket: Ticket, pin: Finding | None) -> Json:
    ruling = ticket.decision.ruling
    if ruling.check == "halt":
        return {"anomaly": True, "source": "manual_override", "severity": "block", "detail": ruling.reason}
    if pin and pin.rule:
        severity = "warn" if ticket.released else "block"
        return {"anomaly": True, "source": "behavioral_drift", "severity": severity, "detail": pin.reason}
    if ticket.anomaly:
        return {"anomaly": True, "source": "behavioral_drift", "severity": "warn", "detail": ticket.anomaly}
    return {"anomaly": False, "source": "behavioral_drift", "severity": "info"}


def _abridged(text: str) -> str:
    return text if len(text) <= _REPEATED_ARGUMENT_LIMIT else clip(text, _REPEATED_ARGUMENT_LIMIT)


def write_call(run: Run, ticket: Ticket, enforcing: bool, outcome: str, output_hash: str, text: str | None) -> Json:
    """Kinds: `release` comes before an effect, `result` after it, and `call` is both in one."""
    call, approval = ticket.call, ticket.approval
    kind = "result" if ticket.release_hash else "release" if output_hash == PENDING else "call"
    arguments = ticket.shown_arguments
    if kind == "result":
        arguments = map_strings(arguments, _abridged)
    steps = [step(finding, enforcing) for finding in ticket.decision.findings]
    if ticket.redactions is not None:
        steps.append({"block": "redaction", "disposition": "admit", "hidden": sorted(set(ticket.redactions))})
    pin = next((finding for finding in ticket.decision.findings if finding.check == "pins"), None)
    audit = {
        "status": "active",
        "tool_descriptor_hash": call.descriptor.hash if call.descriptor else None,
        "descriptor_change_detected": pin and pin.action != "allow",
        "tool_permission_scope": [ticket.facts.effect],
        "tool_call_io_hash": {"input_hash": ticket.input_hash, "output_hash": output_hash},
        "user_approval_state": approval
        and {"approved": approval.approved, "approval_ref": approval.by, "approved_at_utc": approval.at},
        "runtime_anomaly_flag": _anomaly(ticket, pin),
        "signed_envelope_ref": None,
    }
    blocks = {"mcp_tool_audit": audit}
    if call.agent:
        blocks["subagent_chain"] = {
            "status": "active",
            "agent_id": "/".join(call.agent),
            "role": "child",
            "parent_envelope_hash": ticket.notes.get("parent"),
        }
    facts = {**ticket.notes, "call": call.id, "tool": call.tool, "outcome": outcome}
    if ticket.facts.shell:
        facts["shell"] = list(ticket.facts.shell)
    if kind != "result" and (call.cwd or call.sandboxed):
        facts |= {"cwd": call.cwd, "sandboxed": call.sandboxed}
    return run.write(
        kind,
        ticket.message,
        verdict=ticket.verdict,
        steps=steps,
        action={"tool": call.tool, "arguments": arguments},
        text=text,
        facts=facts,
        blocks=blocks,
    )
