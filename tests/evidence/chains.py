"""Chains for tests: ours, written by the real writer, and another runtime's, written from the format's description."""

import hashlib
import json
from pathlib import Path

from click.testing import CliRunner

from harness.cli import main
from harness.errors import StoreError
from harness.evidence.keys import Signer
from harness.evidence.run import Run
from harness.evidence.store import Chain
from harness.evidence.traces import Entry
from harness.evidence.verify import ChainCheck
from harness.values import digest

SIGNER = Signer(bytes(range(32)))
TRUSTED = {SIGNER.public}


def cli(*args):
    """Run `harness` in this process."""
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def verify_chain(envelopes, trusted):
    """Envelopes in the order of their chain. Whole runs dropped from its end show only in `verify_trace`."""
    check = ChainCheck(trusted)
    try:
        for envelope in envelopes:
            check.add(Entry(envelope))
    except StoreError as error:
        check.add(Entry(None, str(error)))
    return check.finish(None, head_required=False)


def open_run(chain, id="run", producer="test", **facts):
    run = Run(chain, id, producer, digest("policy"))
    run.write("open", "Run opened.", facts=facts)
    return run


def call(run, tool="files/read", arguments=None, text="contents", rule=None, kind="call", id=None):
    """One call, released or, with a `rule`, blocked."""
    arguments = {"path": "a.txt", "size": 5.0} if arguments is None else arguments
    step = {"block": "rules", "disposition": "block", "rule": rule, "reason": "No."} if rule else None
    audit = {
        "status": "active",
        "tool_call_io_hash": {"input_hash": digest(arguments), "output_hash": digest(text)},
        "signed_envelope_ref": None,
    }
    return run.write(
        kind,
        f"Blocked by rule '{rule}': No." if rule else "Allowed by policy.",
        verdict="block" if rule else "release",
        steps=[step or {"block": "rules", "disposition": "admit"}],
        action={"tool": tool, "arguments": arguments},
        text=None if rule or kind == "release" else text,
        facts={"call": id or f"call-{run.length}", "tool": tool, "outcome": "not_run" if rule else "ok"},
        blocks={"mcp_tool_audit": audit},
    )


def ours(root, trace="t", runs=2, calls=2, signer=SIGNER):
    """A sealed chain: `runs` runs one after another, in each of which the last call is blocked."""
    chain = Chain(trace, Path(root), signer)
    for number in range(runs):
        run = open_run(chain, f"run-{number}")
        for turn in range(calls):
            call(run, rule="no-reading" if turn == calls - 1 else None)
        run.write("seal", "Run sealed.")
    chain.close()
    return chain.folder


def foreign(root, trace="f", turns=(1, 2, 3), version="v0_2", signer=SIGNER, change=lambda record: None):
    folder, previous, envelopes = Path(root, trace), "sha256:" + "0" * 64, []
    for turn in turns:
        record = {
            "schema": f"phionyx.governed_response_envelope.{version}",
            "subject": {
                "runtime": "other",
                "version": "1.0",
                "producer": "example.host",
                "turn_index": turn,
                "timestamp_utc": "2026-05-01T10:00:00Z",
            },
            "input": {"user_text": f"Question {turn}", "safety": {"allowed": True, "reason": None}},
            "path": [
                {"block": "gate", "disposition": "escalate", "reason": "unsure"},
                {"block": "audit_layer", "disposition": "record"},
            ],
            "output": {"redacted": False, "text": f"Answer {turn}"},
        }
        if version == "v0_2":
            record["reasoning"] = {"runtime_decision": "release", "decision_reason": "fine"}
            record["mcp_tool_audit"] = {"status": "active", "tool_permission_scope": ["read"]}
        change(record)
        current = "sha256:" + hashlib.sha256(dump({"record": record, "previous": previous})).hexdigest()
        signature = signer.sign(current) if signer else "unsigned"
        integrity = {"previous": previous, "current": current, "signature": signature, "canonical_json": True}
        envelopes.append({**record, "integrity": integrity})
        previous = current
    save(folder, envelopes)
    return folder


def dump(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def edit(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))


def load(folder):
    return [json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))]


def save(folder, envelopes, renumber=False):
    """Replace a trace's envelopes, with an index to match, as a careful forger would."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.glob("*.json"):
        path.unlink()
    with open(folder / "chain.jsonl", "w") as index:
        for position, envelope in enumerate(envelopes, 1):
            turn = position if renumber else envelope["subject"]["turn_index"]
            (folder / f"{turn:06d}.json").write_bytes(dump(envelope))
            line = {
                "turn_index": turn,
                "current_hash": envelope.get("integrity", {}).get("current"),
                "previous_hash": envelope.get("integrity", {}).get("previous"),
                "envelope_path": f"{folder.name}/{turn:06d}.json",
            }
            index.write(json.dumps(line) + "\n")
