"""What goes through the gateway arrives whole, in any mix of eras."""

import json
import sys

import anyio
import pytest

from tests.gateway.puppet import RICH_RESULT, RICH_TOOL
from tests.gateway.rig import (
    ERAS,
    META,
    SECRET,
    RpcError,
    puppet,
    received,
    records,
    report,
    said,
    served,
    spawned,
    stored,
)

pytestmark = [pytest.mark.anyio, pytest.mark.parametrize("era", ERAS), pytest.mark.parametrize("upstream", ERAS)]
SAMPLING = {"messages": [{"role": "user", "content": {"type": "text", "text": "Hi"}}], "maxTokens": 5}
SAMPLED = {"role": "assistant", "model": "m", "content": {"type": "text", "text": "Hello"}}
FORM = {"message": "Name?", "requestedSchema": {"type": "object", "properties": {"name": {"type": "string"}}}}
FILLED = {"action": "accept", "content": {"name": "Ada"}}


async def test_listing_and_result_equal_those_of_a_direct_call(era, upstream):
    entry = puppet(era=upstream)
    async with spawned([sys.executable, *entry["args"]], upstream) as direct:
        tools = await direct.tools()
    async with served({"a": entry}, era=era) as wire:
        assert await wire.tools() == tools
        result = await wire.call("rich")
    assert tools["rich"] == RICH_TOOL
    if era == "modern":
        assert result.pop("resultType") == "complete"
        assert result["_meta"].pop(META + "serverInfo")
    assert json.dumps(result, sort_keys=True) == json.dumps(RICH_RESULT, sort_keys=True)
    assert report().verified


async def test_a_servers_error_keeps_its_code_and_data(era, upstream):
    async with served({"a": puppet(era=upstream)}, era=era) as wire:
        for code in (-32000, -32602, 7):
            with pytest.raises(RpcError, match=r"^No\.$") as failure:
                await wire.call("give", error={"code": code, "message": "No.", "data": {"why": [1]}})
            assert (failure.value.code, failure.value.data) == (code, {"why": [1]})
    assert [each["outcome"] for each in records()] == ["error"] * 3


async def test_every_page_is_listed_and_pinned(era, upstream):
    tools = [{"name": f"t{number}"} for number in range(5)]
    async with served({"a": puppet(era=upstream, tools=tools, only=True, page=2)}, era=era) as wire:
        assert list(await wire.tools()) == list(wire.governor.pins.book.pinned["a"]) == ["t0", "t1", "t2", "t3", "t4"]
        assert len((await wire.request("resources/list"))["resources"]) == 3


@pytest.mark.parametrize("empty", ["second", "ignored", "refused"])
async def test_an_empty_cursor_is_followed(era, upstream, empty):
    tools = [{"name": f"t{number}"} for number in range(5)]
    async with served({"a": puppet(era=upstream, tools=tools, only=True, page=2, empty=empty)}, era=era) as wire:
        assert len(await wire.tools()) == 5


async def test_a_question_that_the_client_did_not_declare_is_not_put_to_it(era, upstream):
    link = {"mode": "url", "message": "Sign in.", "url": "https://login.example.test"}
    async with served({"a": puppet(era=upstream)}, "default", era, {"elicitation": {}}, FILLED) as wire:
        try:
            (error,) = await wire.json("ask", method="elicitation/create", params=link)
        except RpcError as raised:
            error = vars(raised)
        assert (error["code"], error["data"]) == (-32021, {"requiredCapabilities": {"elicitation": {"url": {}}}})
        assert not wire.questions
    async with served({"a": puppet(era=upstream)}, "default", era, {"elicitation": {"url": {}}}, FILLED) as wire:
        await wire.call("ask", method="elicitation/create", params=link)
        assert ("elicitationId" in wire.questions[0]["params"]) == (era == "legacy")


async def test_results_and_errors_fit_the_clients_era(era, upstream):
    async with served({"a": puppet(era=upstream)}, era=era) as wire:
        read = await wire.request("resources/read", {"uri": "memo://1"})
        assert read.get("cacheScope") == ("private" if era == "modern" else None)
        with pytest.raises(RpcError) as failure:
            await wire.call("give", error={"code": -32002, "message": "Gone."})
        assert failure.value.code == (-32602 if era == "modern" else -32002)
        if upstream == "modern":
            result = await wire.call("give", result={"content": [], "structuredContent": [1, 2]})
            assert (result["structuredContent"] if era == "modern" else json.loads(said(result))) == [1, 2]


async def test_each_call_gets_its_own_progress_in_order(era, upstream):
    async with served({"a": puppet(era=upstream)}, era=era) as wire:
        calls = {
            token: await wire.start(
                "tools/call",
                {"name": "progress", "arguments": {"steps": 50, "label": repr(token)}},
                {"progressToken": token},
            )
            for token in (0, "b")
        }
        for token, id in calls.items():
            await wire.result(id)
            before = wire.messages[: [each.get("id") for each in wire.messages].index(id)]
            own = [each["params"] for each in before if each.get("params", {}).get("progressToken") == token]
            assert own == [{"progressToken": token, "progress": step, "message": repr(token)} for step in range(50)]


async def test_a_cancel_reaches_the_right_server_and_is_recorded(era, upstream):
    servers = {name: puppet(era=upstream, ledger=name) for name in "ab"}
    async with served(servers, era=era) as wire:
        slow = {"name": "b__progress", "arguments": {"steps": 1, "then": "stall"}}
        id = await wire.start("tools/call", slow, {"progressToken": 1})
        await wire.heard("progress")
        await wire.send(method="notifications/cancelled", params={"requestId": id})
        with anyio.fail_after(20):
            assert said(await wire.call("b__echo", text="next")) == "next"
            await wire.call("b__echo", text="and again")
        (cancel,) = received("b", "notifications/cancelled")
        assert cancel["params"]["requestId"] == received("b", "tools/call")[0]["id"]
        assert not received("a", "notifications/cancelled")
        assert id not in [each.get("id") for each in wire.messages]
    assert (records()[0]["tool"], records()[0]["outcome"]) == ("b/progress", "cancelled")


async def test_resources_prompts_and_completions_reach_their_own_server_and_are_recorded(era, upstream):
    servers = {name: puppet(era=upstream, scheme=name) for name in "ab"}
    async with served(servers, era=era) as wire:
        assert len((await wire.request("resources/templates/list"))["resourceTemplates"]) == 2
        for uri in ("b://1", "notes://b/7", "b://unlisted"):
            assert (await wire.request("resources/read", {"uri": uri}))["contents"] == [{"uri": uri, "text": "from b"}]
        for uri in ("b://missing", "c://1"):
            with pytest.raises(RpcError, match="not found") as failure:
                await wire.request("resources/read", {"uri": uri})
        assert failure.value.code == (-32602 if era == "modern" else -32002)
        assert [each["name"] for each in (await wire.request("prompts/list"))["prompts"]] == ["a__greet", "b__greet"]
        prompt = await wire.request("prompts/get", {"name": "b__greet", "arguments": {"who": "you"}})
        assert prompt["messages"][0]["content"]["text"] == "b greets you"
        for ref in ({"type": "ref/prompt", "name": "b__greet"}, {"type": "ref/resource", "uri": "notes://b/{id}"}):
            found = await wire.request("completion/complete", {"ref": ref, "argument": {"name": "who", "value": "y"}})
            assert found["completion"]["values"] == ["y-b"]
    expected = ["b/resources/read"] * 4 + ["b/prompts/get"] + ["b/completion/complete"] * 2
    assert [each["tool"] for each in records()] == expected


async def test_changes_reach_a_client_that_listens(era, upstream):
    async with served({"a": puppet(era=upstream)}, era=era) as wire:
        await wire.listen("memo://1")
        await wire.call("touch", uri="memo://2")
        await wire.call("touch", uri="memo://1")
        await wire.call("change")
        await wire.heard("tools/list_changed")
        assert [each["uri"] for each in wire.notified("resources/updated")] == ["memo://1"]


async def test_log_messages_follow_the_clients_level(era, upstream):
    async with served({"a": puppet(era=upstream)}, era=era) as wire:
        if era == "legacy":
            await wire.request("logging/setLevel", {"level": "warning"})
        for level in ("info", "error"):
            call = {"name": "log", "arguments": {"data": f"token {SECRET}", "level": level}}
            await wire.request("tools/call", call, {META + "logLevel": "warning"})
        (message,) = wire.notified("message")
    assert message["level"] == "error"
    assert message["data"].startswith("token [REDACTED")


@pytest.mark.parametrize(
    ("method", "params", "answer"),
    [("sampling/createMessage", SAMPLING, SAMPLED), ("elicitation/create", FORM, FILLED)],
    ids=["sampling", "elicitation"],
)
async def test_input_requests_cross_in_one_call_that_is_charged_once(era, upstream, method, params, answer):
    policy, able = {"limits": [{"tool": "a/ask", "calls": 1}]}, {"sampling": {}, "elicitation": {}}
    async with served({"a": puppet(era=upstream)}, policy, era, able, answer) as wire:
        assert await wire.json("ask", method=method, params=params, times=2) == [answer, answer]
        assert [(each["method"], each["params"]) for each in wire.questions] == [(method, params)] * 2
    assert [each["tool"] for each in records()] == [f"a/{method}", f"a/{method}", "a/ask"]


async def test_a_rule_keeps_a_servers_question_from_the_client(era, upstream):
    policy = {"rules": [{"id": "no-sampling", "tool": "*/sampling/createMessage", "action": "deny"}]}
    async with served({"a": puppet(era=upstream)}, policy, era, {"sampling": {}}, SAMPLED) as wire:
        try:
            told = said(await wire.call("ask", method="sampling/createMessage", params=SAMPLING))
        except RpcError as error:
            told = str(error)
        assert "no-sampling" in told
        assert not wire.questions


async def test_only_what_can_be_governed_is_advertised_or_passed_on(era, upstream):
    able = {"tasks": {}, "experimental": {"x": {}}, "sampling": {}}
    async with served({"a": puppet(era=upstream, ledger="ledger")}, era=era, capabilities=able) as wire:
        assert set(wire.greeting["capabilities"]) == {"tools", "prompts", "resources", "completions", "logging"}
        for method in ("tasks/list", "vendor/run", "Tools/Call"):
            with pytest.raises(RpcError) as failure:
                await wire.request(method, {"name": "echo"})
            assert failure.value.code == -32601
    sent = json.dumps(received())
    assert "sampling" in sent
    assert not any(word in sent for word in ("tasks", "experimental", "vendor", "Tools/Call"))


async def test_instructions_resources_and_prompts_are_governed(era, upstream):
    server = puppet(era=upstream, instructions=f"Use {SECRET}.", resource=f"key {SECRET}", ledger="ledger")
    rule = {"id": "not-2", "tool": "a/resources/read", "when": "args.uri == 'memo://2'", "action": "deny"}
    async with served({"a": server}, {"rules": [rule]}, era) as wire:
        assert wire.greeting["instructions"].startswith("Use [REDACTED")
        await wire.request("resources/read", {"uri": "memo://1"})
        await wire.request("prompts/get", {"name": "greet", "arguments": {"who": SECRET[:-30]}})
        with pytest.raises(RpcError, match="not-2"):
            await wire.request("resources/read", {"uri": "memo://2"})
    assert SECRET not in json.dumps(wire.messages) + stored()
    assert len(received(method="resources/read")) == 1
    assert [(each["tool"], each["runtime_decision"]) for each in records()] == [
        ("a/server/instructions", "redact"),
        ("a/resources/read", "redact"),
        ("a/prompts/get", "release"),
        ("a/resources/read", "block"),
    ]
