"""Reading calls back from envelopes: the reverse of `records`."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from harness.errors import ConfigError
from harness.evidence.envelope import stamp
from harness.evidence.run import NO_PROMPT
from harness.evidence.store import read_chain
from harness.evidence.traces import find_trace
from harness.policy import Action, Call, Descriptor
from harness.policy.authoring.rehearsal import Past, Recording, Tools
from harness.policy.presets import PRESETS
from harness.values import Json, digest

_NOT_THE_POLICY = ("pins", "halt", "host")


class History:
    """Follows a trace's envelopes, and keeps each run's calls in the order in which they were recorded."""

    def __init__(self) -> None:
        self.runs: dict[str, Recording] = {}
        self._released: dict[tuple[str, str, str], list[Past]] = {}

    def follow(self, envelope: Json) -> Past | None:
        """The call that this envelope is about, if the policy had the last word on it."""
        own = stamp(envelope)
        if not own:
            return None
        if own["run"] not in self.runs:
            name = own.get("cohort", {}).get("member") or f"run {len(self.runs) + 1}"
            prompt = envelope["input"]["user_text"]
            self.runs[own["run"]] = Recording(name, [] if prompt == NO_PROMPT else [prompt], whole=False)
        if own["kind"] not in ("release", "result", "call"):
            return None
        if any(step["block"] in _NOT_THE_POLICY and step["disposition"] == "block" for step in envelope["path"]):
            return None
        input_hash = envelope["mcp_tool_audit"]["tool_call_io_hash"]["input_hash"]
        waiting = self._released.setdefault((own["run"], own["call"], input_hash), [])
        if own["kind"] == "result" and waiting:
            past = waiting.pop(0)
        else:
            past = _past(envelope, own, input_hash)
            self.runs[own["run"]].steps.append(past)
        if own["kind"] == "release":
            waiting.append(past)
        past.output = envelope["output"]["text"]
        past.ran = envelope["reasoning"]["runtime_decision"] in ("release", "redact") and own["outcome"] != "not_run"
        return past


def trace_recordings(root: Path, name: str, tools: Tools) -> list[Recording]:
    """The runs of a stored trace. Envelopes hold no descriptors, so those come from `tools`."""
    history, trace = History(), find_trace(root, name).name
    for envelope in read_chain(root, trace):
        if past := history.follow(envelope):
            past.call = replace(past.call, descriptor=tools.get(past.call.tool, past.call.descriptor))
    if not history.runs:
        raise ConfigError(f"Trace {trace} wasn't written by harness, so it doesn't hold the calls' arguments.")
    return list(history.runs.values())


def _past(envelope: Json, own: Json, input_hash: str) -> Past:
    arguments = envelope["reasoning"]["model_proposed_action"]["arguments"]
    agent = envelope.get("subagent_chain", {}).get("agent_id")
    within = tuple(agent.split("/")) if agent else ()
    known = _well_known(own["tool"], arguments, envelope["mcp_tool_audit"])
    call = Call(own["tool"], arguments, own["call"], known, own.get("cwd"), own.get("sandboxed", False), within)
    dispositions = {step["disposition"] for step in envelope["path"]}
    was: Action = "deny" if "block" in dispositions else "ask" if "defer" in dispositions else "allow"
    at = datetime.fromisoformat(envelope["subject"]["timestamp_utc"]).timestamp()
    return Past(call, was, at=at, exact=digest(arguments) == input_hash)


def _well_known(tool: str, arguments: Json, audit: Json) -> Descriptor | None:
    """A preset trusts a tool to be read-only by its descriptor, which isn't on record. That it was trusted is."""
    if not audit["tool_descriptor_hash"] or audit["tool_permission_scope"] != ["read"]:
        return None
    name = tool.rpartition("/")[2]
    for names in (tools[name].arguments.split() for tools in PRESETS.values() if name in tools):
        if set(arguments) <= set(names):
            return Descriptor({"name": name, "inputSchema": {"properties": {each: {} for each in names}}})
    return None
