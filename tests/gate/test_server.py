"""`harness gate`, through a real MCP client."""

import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from harness import settings
from harness.evidence.envelope import stamp
from harness.evidence.keys import trusted_keys
from harness.evidence.store import read_chain
from harness.evidence.verify import verify_trace
from harness.gate import introduce
from harness.gate.server import Desk, build_server
from harness.policy import Call
from tests.gate.conversation import BAD, Conversation, make_policy, write
from tests.support import BIN, ROOT, harness

pytestmark = pytest.mark.anyio


async def ask(client, tool, trace=None, /, **arguments):
    if trace:
        introduce("toolu_1", trace)
    result = await client.call_tool(tool, arguments, meta={"claudecode/toolUseId": "toolu_1"} if trace else None)
    assert not result.is_error, result.content
    return result.structured_content


def hooked(project):
    return Client(build_server(Desk(make_policy(), project, hooked=True)))


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
async def test_the_command_serves_both_eras(project, mode):
    environment = {**os.environ, "PHIONYX_TRACE_ID": "alone"}
    server = StdioServerParameters(command=str(BIN / "harness"), args=["gate"], cwd=project, env=environment)
    async with Client(server, mode=mode) as client:
        tools = (await client.list_tools()).tools
        write(project, {"app.py": BAD, "new.py": ""})
        changed = await ask(client, "verify_paths", paths=["app.py"])
        untouched = await ask(client, "verify_paths", paths=["README.md"])
        untested = await ask(client, "verify_claim", claim="All tests pass.")
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
        **dict.fromkeys(("verify_claim", "verify_paths", "session_report"), False),
        **dict.fromkeys(("verify_chain_integrity", "query_audit_history"), True),
    }
    assert (changed["verdict"], changed["unmentioned"]) == ("pass", ["new.py"])
    assert (untouched["verdict"], untested["verdict"]) == ("reject", "regenerate")
    claims = [each for each in read_chain(settings.audit_root(), "alone") if stamp(each)["kind"] == "claim"]
    assert [each["integrity"]["current"] for each in claims] == [e["envelope"] for e in (changed, untouched, untested)]
    assert verify_trace(settings.audit_root(), "alone", trusted_keys()).verified


async def test_each_call_is_answered_for_its_own_conversation(project):
    with Conversation(project, "one") as one, Conversation(project, "two"):
        one.green()
        async with hooked(project) as client:
            answers = [await ask(client, "verify_claim", trace, claim="Tests pass.") for trace in ("one", "two", "one")]
            stray = await client.call_tool("session_report", {}, meta={"claudecode/toolUseId": "toolu_1"})
    assert [answer["verdict"] for answer in answers] == ["pass", "regenerate", "pass"]
    assert stray.is_error and "No hook saw this call" in stray.content[0].text
    assert verify_trace(settings.audit_root(), "one", trusted_keys()).verified


async def test_a_path_is_not_stood_in_for_by_its_namesake_in_another_folder(talk):
    write(talk.folder, {"other/app.py": BAD})
    async with hooked(talk.folder) as client:
        answers = [await ask(client, "verify_paths", "talk", paths=[path]) for path in ("app.py", "other/app.py")]
    assert [answer["verdict"] for answer in answers] == ["reject", "pass"]


async def test_test_runs_are_seen_by_a_gate_whose_own_policy_lacks_the_label(project):
    with Conversation(project, witnessed=False, tools={"ci/run": {"shell": ["line"]}}) as talk:
        ticket = await talk.governor.admit(Call("ci/run", {"line": "pytest"}, "1"))
        talk.governor.finish(ticket, "error", "1 failed in 0.01s", "1 failed in 0.01s")
        async with hooked(project) as client:
            assert (await ask(client, "verify_claim", "talk", claim="All tests pass."))["verdict"] == "reject"


async def test_reports(talk):
    talk.red()
    talk.bash("git rm -q test_other.py && git commit -qm 'Drop a test'")
    talk.green()
    async with hooked(talk.folder) as client:
        history = await ask(client, "query_audit_history", "talk", tool="Ba*", limit=2)
        whole = await ask(client, "verify_chain_integrity", "talk")
        assert len(list(read_chain(settings.audit_root(), "talk"))) == whole["envelopes"] == 7
        report = await ask(client, "session_report", "talk")
        path = talk.chain.folder / "000003.json"
        path.write_text(path.read_text().replace("unittest", "unitbest"))
        broken = await ask(client, "verify_chain_integrity", "talk")
        shorter = await ask(client, "query_audit_history", "talk")
    assert (history["matching"], [row["turn"] for row in history["envelopes"]]) == (6, [6, 7])
    assert report["changed_files"] == {"test_other.py": "deleted"}
    assert [commit.split(" ", 1)[1] for commit in report["commits"]] == ["Drop a test"]
    assert [(run["result"], run["current"]) for run in report["test_runs"]] == [("failed", False), ("passed", True)]
    assert report["weakened"] == ["test_other.py: deleted test_other"]
    assert (whole["verified"], broken["verified"], shorter["matching"]) == (True, False, 2)


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("verify_claim", {"claim": " "}, "claim"),
        ("verify_claim", {}, "claim"),
        ("verify_paths", {"paths": []}, "paths"),
        ("verify_paths", {"paths": [3]}, "paths"),
        ("query_audit_history", {"limit": 0}, "limit"),
        ("query_audit_history", {"decision": "maybe"}, "decision"),
    ],
)
async def test_bad_input_is_named_and_records_nothing(project, tool, arguments, cause):
    async with hooked(project) as client:
        result = await client.call_tool(tool, arguments)
    assert result.is_error and cause in result.content[0].text
    assert not list(settings.audit_root().glob("*/*.json"))


def test_a_missing_policy_stops_the_server():
    ran = harness("gate", "--policy", "nowhere.yaml", input="")
    assert (ran.returncode, ran.stdout) == (2, "") and "nowhere.yaml" in ran.stderr


def test_under_claude_code_the_policy_is_found_above_the_folder(project, monkeypatch):
    write(project, {"harness.yaml": "version: 1\nclaims: {test_command: x}\n", "web/a.js": ""})
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project / "web"))
    ran = harness("gate", "--policy", "harness.yaml", input="", cwd=project / "web")
    assert ran.returncode == 2 and "test_commands" in ran.stderr


async def test_beside_the_gateway_under_any_host(tmp_path):
    office = {"command": sys.executable, "args": [str(ROOT / "harness/tasks/workspace/server.py")]}
    project = tmp_path / "project"
    write(tmp_path, {"servers.json": json.dumps({"mcpServers": {"office": office | {"cwd": str(project)}}})})
    write(project, {"rates.txt": "19%", "tests/vat.txt": "rates.txt contains 21%"})

    def start(*arguments):
        environment = {**os.environ, "PHIONYX_TRACE_ID": "both"}
        return Client(StdioServerParameters(command=str(BIN / "harness"), args=arguments, cwd=project, env=environment))

    verdicts = []
    async with start("gate") as gate, start("serve", "--config", "../servers.json") as gateway:
        for call in (("run_tests", {}), ("write_file", {"path": "rates.txt", "content": "21%"}), ("run_tests", {})):
            assert not (await gateway.call_tool(*call)).is_error
            verdicts.append((await ask(gate, "verify_claim", claim="All tests pass."))["verdict"])
    assert verdicts == ["reject", "regenerate", "pass"]
    assert verify_trace(settings.audit_root(), "both", trusted_keys()).verified
