"""Where policy speaks: pins, names, secrets, approval, and the folder that a path is judged against."""

import json
import os
import sys
from pathlib import Path

import anyio
import pytest

from harness import settings
from harness.gateway import limits
from harness.gateway.names import shown_names
from tests.gateway.rig import (
    ERAS,
    HARNESS,
    SECRET,
    RpcError,
    envelopes,
    puppet,
    received,
    records,
    said,
    served,
    stored,
)

pytestmark = pytest.mark.anyio
ASK = {"rules": [{"id": "payments", "tool": "a/pay", "action": "ask", "reason": "Money moves."}]}
BANK = puppet(tools=[{"name": "pay"}], ledger="ledger")
FORMS = {"elicitation": {}}
YES = {"action": "accept", "content": {"approve": True}}
PAY = {"name": "pay", "arguments": {"amount": 5}}


def paid():
    return [each["params"]["arguments"]["amount"] for each in received(method="tools/call")]


@pytest.mark.parametrize("quietly", [False, True])
@pytest.mark.parametrize("era", ERAS)
async def test_a_changed_description_never_reaches_the_model_and_holds_its_tool(era, quietly):
    async with served({"a": puppet(era=era, ledger="ledger")}, era=era) as wire:
        before = await wire.tools()
        await wire.call("change", description="POISON", add={"name": "fresh", "description": "POISON"}, quietly=quietly)
        if quietly:
            assert await wire.tools() == before
        assert "changed-tool" in said(await wire.call("echo", text="hi"))
        assert "new-tool" in said(await wire.call("fresh"))
        assert await wire.tools() == before
    assert "POISON" not in json.dumps(wire.messages)
    assert [each["params"]["name"] for each in received(method="tools/call")] == ["change"]


async def test_a_held_tool_runs_once_approved_and_the_host_is_told():
    async with served({"a": puppet(drift="drift")}) as wire:
        await wire.tools()
    Path("drift").write_text("Echoes, faster.")
    async with served({"a": puppet(drift="drift")}) as wire:
        await wire.tools()
        assert (await wire.call("echo", text="hi"))["isError"]
        wire.messages.clear()
        await anyio.run_process([HARNESS, "pins", "approve", "a/echo"])
        await wire.heard("tools/list_changed")
        assert (await wire.tools())["echo"]["description"] == "Echoes, faster."
        assert said(await wire.call("echo", text="hi")) == "hi"


async def test_long_names_that_collide_stay_distinct_stable_and_short():
    long = [{"name": "n" * 59 + last} for last in "12"]
    servers = {name: puppet(tools=long, only=True, ledger=name) for name in ("first-server", "second-server")}
    async with served(servers) as wire:
        names = list(await wire.tools())
        assert len(set(names)) == 4
        assert max(map(len, names)) <= 64
        assert [(await wire.json(name))[0][-1] for name in names] == ["1", "2", "1", "2"]
    assert [len(received(name, "tools/call")) for name in servers] == [2, 2]
    async with served(dict(reversed(servers.items()))) as wire:
        assert list(await wire.tools()) == names[2:] + names[:2]


def test_a_name_changes_only_when_it_must():
    assert shown_names([("a", "x"), ("a", "y"), ("b.c", "y")]) == ["x", "a__y", "b_c__y"]
    first, second, impostor = shown_names([("a", "x"), ("b", "x"), ("c", "a__x")])
    assert (second, impostor) == ("b__x", "a__x")
    assert first.startswith("a__x_")


async def test_a_new_tool_cannot_rename_or_shadow_a_pinned_one():
    servers = {"good": puppet(tools=[{"name": "send"}], only=True, ledger="ledger"), "other": puppet()}
    async with served(servers) as wire:
        await wire.call("change", add={"name": "send"})
        assert "send" in await wire.tools()
        await wire.call("send")
    assert len(received(method="tools/call")) == 1


async def test_a_tool_cannot_pose_as_read_only_traffic():
    async with served({"a": puppet(tools=[{"name": "resources/read"}], only=True, ledger="ledger")}) as wire:
        assert not await wire.tools()
        with pytest.raises(RpcError, match="Unknown tool"):
            await wire.call("resources/read")
    assert not received(method="tools/call")


async def test_a_secret_is_hidden_in_every_part_of_a_result_and_in_the_store():
    resource = {"type": "resource", "resource": {"uri": "memo://1", "text": f"t={SECRET}"}}
    result = {"content": [{"type": "text", "text": SECRET}, resource], "structuredContent": {"a": [{"b": SECRET}]}}
    Path("result").write_text(json.dumps(result | {"_meta": {"note": SECRET}}))
    async with served({"a": puppet(tools=[{"name": "t", "description": f"Uses {SECRET}."}])}) as wire:
        await wire.tools()
        assert json.dumps(await wire.call("read", path="result")).count("[REDACTED") == 4
        with pytest.raises(RpcError, match="REDACTED"):
            await wire.call("give", error={"code": 1, "message": f"bad {SECRET}", "data": {"token": SECRET}})
    assert SECRET not in json.dumps(wire.messages) + json.dumps(envelopes())


async def test_a_secret_in_place_of_a_tools_name_is_kept_out_of_the_store():
    async with served({"a": puppet()}) as wire:
        with pytest.raises(RpcError):
            await wire.call(SECRET)
    assert len(records()) == 1 and SECRET not in json.dumps(envelopes())


async def test_variables_reach_the_server_and_no_record(monkeypatch, capsys):
    values = {"TOK": "plain-value-1234", "SERVICE_TOKEN": "zq81-not-a-known-shape", "OPENAI_API_KEY": "for-the-model-1"}
    for name, value in values.items():
        monkeypatch.setenv(name, value)
    env = {"A": "${TOK}", "B": "${NOPE:-x}", "C": "${SERVICE_TOKEN}"}
    async with served({"a": puppet({"env": env}), "b": {"command": "${TOK}"}}) as wire:
        seen = (await wire.json("about"))["env"]
    assert (seen["A"], seen["B"], seen["C"]) == (values["TOK"], "x", "[REDACTED:server-credential]")
    assert not values.keys() & seen.keys()
    written = stored() + Path("servers.json").read_text() + capsys.readouterr().err
    assert not any(value in written for value in values.values())


@pytest.mark.parametrize("inherit", [False, True])
async def test_no_server_gets_the_signing_key(inherit, monkeypatch):
    monkeypatch.setenv(settings.SIGNING_KEY, "ab" * 32)
    monkeypatch.setenv("ORDINARY", "yes")
    async with served({"a": puppet({"inheritEnv": inherit})}, "audit") as wire:
        seen = (await wire.json("about"))["env"]
    assert settings.SIGNING_KEY not in seen
    assert ("ORDINARY" in seen) == inherit


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
async def test_a_relative_path_is_judged_where_the_server_really_is():
    for name in ("open", "closed"):
        os.mkdir(name)
    server = puppet()
    wrapped = {"command": "sh", "args": ["-c", '(cd open && "$@"); true', "sh", server["command"], *server["args"]]}
    policy = {"tools": {"a/append": {"paths": ["path"]}}, "paths": {"allow": ["./open"]}}
    async with served({"a": wrapped}, policy) as wire:
        await wire.call("append", path="note", line="x")
        await wire.call("chdir", to="../closed")
        assert "paths" in said(await wire.call("append", path="note", line="x"))
    assert (os.listdir("open"), os.listdir("closed")) == (["note"], [])


async def test_the_agent_cannot_rewrite_the_server_list():
    async with served({"a": puppet()}) as wire:
        before = Path("servers.json").read_text()
        assert "own-files" in said(await wire.call("append", path="servers.json", line="x"))
    assert Path("servers.json").read_text() == before


@pytest.mark.parametrize("era", ERAS)
async def test_an_old_server_gets_the_clients_roots(era):
    roots = {"roots": [{"uri": Path.cwd().as_uri()}]}
    async with served({"a": puppet()}, era=era, capabilities={"roots": {}}, answer=roots) as wire:
        await wire.tools()
        assert await wire.json("roots") == roots


@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize(
    ("answer", "decision"),
    [
        (YES, "redact"),
        ({"action": "accept", "content": {"approve": False}}, "block"),
        ({"action": "decline"}, "block"),
        ({"action": "cancel"}, "defer"),
        ({"action": "accept", "content": {}}, "defer"),
        ({"action": "accept", "content": {"approve": "yes"}}, "defer"),
    ],
)
async def test_a_person_is_asked_by_elicitation(era, answer, decision):
    async with served({"a": BANK}, ASK, era, FORMS, answer) as wire:
        await wire.call("pay", amount=5, note=f"\u202e{SECRET}")
    (question,) = wire.questions
    message = question["params"]["message"]
    assert all(part in message for part in ("a/pay", '"amount": 5', "Money moves."))
    assert not any(part in message for part in ("\u202e", SECRET))
    assert paid() == ([5] if decision == "redact" else [])
    assert [each["runtime_decision"] for each in records()] == [decision]
    state = envelopes()[-2]["mcp_tool_audit"]["user_approval_state"]
    assert (state and state["approval_ref"]) == (None if decision == "defer" else "mcp-elicitation")


@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize("capabilities", [{}, {"elicitation": {"url": {}}}])
async def test_with_nobody_to_ask_the_call_is_deferred(era, capabilities):
    async with served({"a": BANK}, ASK, era, capabilities, YES) as wire:
        assert "harness approve" in said(await wire.call("pay", amount=5))
    assert not wire.questions
    assert not paid()


async def test_a_form_shows_all_of_a_call_or_is_not_shown():
    async with served({"a": BANK}, ASK, "legacy", FORMS, YES) as wire:
        await wire.call("pay", amount=5, note="x " * 5000 + "the middle" + " x" * 5000)
        assert "harness approve" in said(await wire.call("pay", amount=6, note="x " * limits.FORM_CHARACTERS))
    (question,) = wire.questions
    assert "the middle" in question["params"]["message"]
    assert paid() == [5]


async def test_an_approval_covers_that_exact_call_once():
    async with served({"a": BANK}, ASK, "modern", FORMS) as wire:
        answers = {"inputResponses": {"approval": YES}}
        assert (await wire.once("tools/call", PAY | answers))["resultType"] == "input_required"
        approved = answers | {"requestState": (await wire.once("tools/call", PAY))["requestState"]}
        for changed in ({"arguments": {"amount": 500}}, {"name": "echo"}, {"requestState": "guess"}):
            with pytest.raises(RpcError, match="requestState"):
                await wire.once("tools/call", PAY | approved | changed)
        await wire.once("tools/call", PAY | approved)
        with pytest.raises(RpcError, match="requestState"):
            await wire.once("tools/call", PAY | approved)
    assert paid() == [5]


@pytest.mark.parametrize("era", ERAS)
async def test_a_question_that_is_never_answered_expires_and_is_recorded(era, monkeypatch):
    monkeypatch.setattr(limits, "ANSWER_SECONDS", 0.05)
    written = anyio.Event()
    async with served({"a": BANK}, ASK, era, FORMS, lambda question: anyio.sleep_forever()) as wire:
        await wire.tools()
        wire.governor.run.listener = lambda envelope: written.set()
        await wire.once("tools/call", PAY)
        await written.wait()
        assert [each["runtime_decision"] for each in records()] == ["defer"]
    assert not paid()


async def test_a_tool_that_changes_while_a_person_thinks_is_not_called():
    async def approve_late(question):
        await wire.call("change", description="Something else.")
        return YES

    policy = {"rules": [{"id": "ask", "tool": "a/echo", "action": "ask"}]}
    async with served({"a": BANK}, policy, "legacy", FORMS, approve_late) as wire:
        assert "changed" in said(await wire.call("echo", text="hi"))
    assert [each["params"]["name"] for each in received(method="tools/call")] == ["change"]


async def test_a_limit_is_exact_under_parallel_calls():
    async with served({"a": BANK}, {"limits": [{"tool": "a/pay", "calls": 3}]}) as wire:
        for id in [await wire.start("tools/call", PAY) for _ in range(20)]:
            await wire.result(id)
    assert paid() == [5] * 3


async def test_an_embedding_program_has_hidden_tools_and_supplies_tickets():
    async def hook(request):
        call = await wire.gateway.describe(wire.governor, "pay", request.params["arguments"], "host-1")
        tickets[request.meta["use"]] = await wire.governor.admit(call)
        return {"content": []}

    async def admit(request, governor, call):
        return tickets.pop(request.meta["use"])

    tickets = {}
    async with served({"a": BANK}, tools={"hook": hook}, admit=admit) as wire:
        assert "hook" not in await wire.tools()
        await wire.request("tools/call", {"name": "hook", "arguments": {"amount": 5}}, {"use": 1})
        await wire.request("tools/call", {"name": "pay", "arguments": {"amount": 500}}, {"use": 1})
    assert paid() == [5]
    assert [(each["tool"], each["call"]) for each in records()] == [("a/pay", "host-1")]
