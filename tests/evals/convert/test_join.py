import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from inspect_ai import Task
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import mcp_server_stdio, mcp_tools, think

from harness import govern
from harness.evals.convert.verify import verify_any
from harness.evals.shown import envelopes_in, is_envelope
from harness.evidence.keys import trusted_keys
from harness.evidence.store import read_head
from tests.evidence.chains import SIGNER, TRUSTED, cli, foreign, load
from tests.support import BIN, playing, policy_file, run

pytestmark = pytest.mark.xdist_group("join")

SERVER = """
import json, sys
TOOLS = [{"name": name, "description": name, "inputSchema": {"type": "object", "properties": {
    "size": {"type": "number", "description": "How much."}}}} for name in ("count", "text", "fail", "wipe")]
count = 0
for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    method, params = request["method"], request.get("params", {})
    if method == "initialize":
        reply = {"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}},
                            "serverInfo": {"name": "s", "version": "1"}}}
    elif method == "tools/list":
        reply = {"result": {"tools": TOOLS}}
    elif method == "tools/call":
        count += 1
        parts = [str(count)] if params["name"] == "count" else ["word " * params["arguments"]["size"], "the end"]
        reply = {"result": {"content": [{"type": "text", "text": part} for part in parts],
                            "isError": params["name"] == "fail"}}
    else:
        reply = {"error": {"code": -32601, "message": "Method not found"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""
MOVES = [
    ("count", {}),
    ("count", {}),
    ("text", {"size": 9000}),
    ("fail", {"size": 2}),
    ("wipe", {}),
    ("think", {"thought": "tc://hm"}),
]


def gateway(folder, trace="t"):
    servers = folder / "servers.json"
    servers.write_text(json.dumps({"mcpServers": {"s": {"command": sys.executable, "args": ["-c", SERVER]}}}))
    policy = policy_file(folder, rules=[{"id": "keep", "tool": "s/wipe", "action": "deny", "reason": "No."}])
    settings = {
        "PHIONYX_TRACE_ID": trace,
        "PHIONYX_MCP_AUDIT_ROOT": str(folder / "store"),
        "PHIONYX_MCP_SIGNING_KEY": bytes(range(32)).hex(),
    }
    arguments = ["serve", "--config", str(servers), "--policy", str(policy)]
    return mcp_server_stdio(name=trace, command=str(BIN / "harness"), args=arguments, env=settings)


def join(root, log, *options, trace="t"):
    return cli("convert", "--trace", trace, "--audit-root", root, "--key", SIGNER.public, "--into", log, *options)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    dataset = [Sample("Go.", target="Finished", metadata={"own": n}) for n in range(2)]
    task = Task(dataset=dataset, solver=react(tools=[gateway(folder), think()]), scorer=includes())
    log = run(task, playing(*MOVES), log_dir=str(folder / "logs"))
    assert log.status == "success"
    joined = shutil.copy(log.location, folder / "joined.eval")
    ran = join(folder / "store", joined)
    assert ran.exit_code == 0, ran.output
    return SimpleNamespace(root=folder / "store", original=log.location, joined=str(joined))


def test_joining_adds_each_envelope_beside_its_call_and_loses_nothing(served):
    before, after = (read_eval_log(each, resolve_attachments=True) for each in (served.original, served.joined))
    held = [envelope for sample in after.samples for envelope in envelopes_in(sample.events)]
    assert sorted(held, key=lambda envelope: envelope["subject"]["turn_index"]) == load(served.root / "t")
    for sample in after.samples:
        assert len({envelope["path"][-1]["run"] for envelope in envelopes_in(sample.events)}) == 1
        called = None
        for event in sample.events:
            called = event.function if event.event == "tool" else called
            assert not is_envelope(event) or event.data["path"][-1].get("function", called) == called
        assert sample.metadata.pop("phionyx")["block"] == 1
        sample.events = [event for event in sample.events if not is_envelope(event)]
    for metadata in (after.eval.metadata, after.metadata):
        del metadata["harness_bridge"]
    after.eval.metadata = after.eval.metadata or before.eval.metadata
    assert after.model_dump() == before.model_dump()


def test_a_joined_log_verifies_and_says_what_is_not_covered(served):
    report = verify_any(served.joined, TRUSTED)
    assert (report.fault, set(report.aspects.values())) == (None, {"passed"})
    assert "4 calls didn't pass through the gateway, and aren't covered: submit, think." in report.notes
    assert not verify_any(served.joined, set()).verified


def test_a_report_counts_the_calls_that_passed_the_gateway_by(served):
    sections = json.loads(cli("report", served.joined, "--json").stdout)["sections"]
    (rows,) = (each["rows"] for each in sections if each["title"] == "Decisions by tool")
    assert {row["tool"]: row["ungoverned"] for row in rows if row["ungoverned"]} == {"think": 2, "submit": 2}


def test_joining_again_adds_nothing_and_a_copy_can_be_asked_for(served):
    before = Path(served.joined).read_bytes()
    assert join(served.root, served.joined, "--logs-dir", "out").exit_code == 0
    assert Path(served.joined).read_bytes() == before
    assert verify_any("out/phionyx_governed_replay/t.eval", TRUSTED) == verify_any(served.joined, TRUSTED)


def tool_event(sample, name):
    return next(event for event in sample.events if event.event == "tool" and event.function == name)


def alter_middle(event):
    event.result[0].text = event.result[0].text[:20000] + "!" + event.result[0].text[20001:]


CHANGES = {
    "argument": lambda sample: tool_event(sample, "text").arguments.update(size=1),
    "result": lambda sample: setattr(tool_event(sample, "count"), "result", "7"),
    "middle of a long result": lambda sample: alter_middle(tool_event(sample, "text")),
    "refusal": lambda sample: setattr(tool_event(sample, "wipe"), "error", None),
    "event dropped": lambda sample: sample.events.remove(tool_event(sample, "wipe")),
    "event added": lambda sample: sample.events.append(tool_event(sample, "count").model_copy()),
    "envelope dropped": lambda sample: sample.events.remove(next(filter(is_envelope, sample.events))),
    "message": lambda sample: setattr(next(m for m in sample.messages if m.role == "tool"), "content", "7"),
    "counts": lambda sample: sample.metadata["phionyx"].update(block=0),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_to_a_joined_call_is_caught(served, change):
    log = read_eval_log(served.joined, resolve_attachments=True)
    CHANGES[change](log.samples[0])
    write_eval_log(log, "changed.eval")
    assert not verify_any("changed.eval", TRUSTED).verified


def test_a_chain_with_calls_that_the_log_lacks_is_joined_with_a_warning(served):
    log = read_eval_log(served.original)
    log.samples.pop()
    write_eval_log(log, "part.eval")
    assert "was signed, but no tool event" in join(served.root, "part.eval").stderr
    assert join(served.root, served.original, "--logs-dir", "out").stderr == ""


def test_the_wrong_log_or_chain_is_refused_and_nothing_changes(served):
    other = run(Task(dataset=[Sample("Go.")]), playing()).location
    before = Path(other).read_bytes()
    assert "Is it the log of the same run?" in join(served.root, other).stderr
    assert "harness serve" in join(foreign("store").parent, other, trace="f").stderr
    assert "There is no log" in join(served.root, "absent.eval").stderr
    assert Path(other).read_bytes() == before


@pytest.mark.parametrize("layout", ["turns", "conversation", "joined"])
def test_relabelling_a_governed_log_buys_no_weaker_check(home, layout):
    log = run(govern(Task(dataset=[Sample("Go.")], solver=react(tools=[think()]))), playing(MOVES[-1]))
    assert verify_any(log.location, trusted_keys()).verified
    trace = log.eval.run_id = log.samples[0].metadata["phionyx"]["trace_id"]
    heads = {trace: read_head(home / ".phionyx/mcp_audit" / trace)}
    log.eval.metadata = {"harness_bridge": {"format": 1, "layout": layout, "heads": heads, "broken": {}}}
    log.samples[0].messages[-1].content = "Forged."
    write_eval_log(log, "relabelled.eval")
    assert verify_any("relabelled.eval", trusted_keys()).aspects["coverage"] == "failed"


@pytest.mark.slow
def test_a_gateway_started_for_each_call_joins_too(tmp_path):
    task = Task(dataset=[Sample("Go."), Sample("Go.")], solver=[use_tools(gateway(tmp_path)), generate()])
    log = run(task, playing(*MOVES[:2], ("fail", {"size": 9000})), log_format="json")
    assert join("store", log.location).exit_code == 0
    assert verify_any(log.location, TRUSTED).fault is None


@pytest.mark.slow
def test_two_gateways_chains_join_one_log(tmp_path):
    tools = [mcp_tools(gateway(tmp_path, name), tools=[name]) for name in ("count", "text")]
    log = run(Task(dataset=[Sample("Go.")], solver=react(tools=tools)), playing(MOVES[0], ("text", {"size": 1})))
    assert [join("store", log.location, trace=name).stderr for name in ("count", "text")] == ["", ""]
    report = verify_any(log.location, TRUSTED)
    assert (report.verified, report.notes[-1].endswith("aren't covered: submit.")) == (True, True)
