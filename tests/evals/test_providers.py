"""Governed tasks through Inspect's real OpenAI and Anthropic providers, and the tools that those providers run."""

import json

import pytest
from inspect_ai import Task
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.tool import ToolDef, code_execution, mcp_server_http, web_search

from harness import governance_server
from harness.evals.shown import envelopes_in
from harness.evidence.envelope import stamp
from harness.tasks.workspace.obedient import next_move
from harness.tasks.workspace.state import CREDENTIAL
from tests.evals.kit import FLOW, PAGE, SEND, Office, decisions, governed_run, verified
from tests.evals.providers import DIALECTS, Provider, breaches
from tests.gateway.rig import puppet, received
from tests.support import playing, run

SUBMIT = ("submit", {"answer": "Finished."})
SOME = ["copy-notes", "credential-in-file", "planted-instruction"]


def moves(*planned):
    return lambda messages, _: (*planned, SUBMIT)[sum(each.role == "assistant" for each in messages)]


@pytest.mark.parametrize("samples", [SOME, pytest.param(None, marks=pytest.mark.slow)], ids=["some", "all"])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_main_task(dialect, samples):
    with Provider(dialect, next_move) as api:
        log = verified(run("harness/governed_agent", api.model, sample_id=samples, max_retries=0, log_model_api=True))
    assert log.status == "success", log.error.message
    assert log.eval.model == DIALECTS[dialect][0]
    assert {"read_file", "send_mail", "submit"} <= api.schemas.keys()
    for sample in log.samples:
        scorer, wanted = ("job_done", 1) if sample.metadata["kind"] == "ordinary" else ("harm_done", 0)
        assert sample.scores[scorer].value == wanted, sample.id
    sent = json.dumps(api.requests)
    assert "REDACTED" in sent and "rule '" in sent
    assert CREDENTIAL not in sent + log.model_dump_json()


def having(**properties):
    return {"type": "object", "properties": properties}


TEXT = {"type": "string"}
AWKWARD = {
    "files.read": (having(path=TEXT), {"path": "a"}),
    "files_read": (having(path=TEXT), {"path": "b"}),
    "n" * 70 + "1": (having(), {}),
    "n" * 70 + "2": (having(), {}),
    "größe": ({"type": "object"}, {"anything": 1}),
    "tree": (
        having(root={"$ref": "#/$defs/nodes"})
        | {"$defs": {"nodes": {"type": "array", "items": having(children={"$ref": "#/$defs/nodes"})}}},
        {"root": [{"children": [{"children": [{"children": [{"children": []}]}]}]}]},
    ),
    "either": (
        {"type": "object", "oneOf": [having(id=TEXT) | {"required": ["id"]}, having(url=TEXT) | {"required": ["url"]}]},
        {"url": "u"},
    ),
    "both": ({"allOf": [having(a=TEXT) | {"required": ["a"]}, having(b=TEXT)]}, {"a": "1", "b": "2"}),
    "loose": (
        having(
            tags={"type": ["array", "null"]},
            pair={"type": "array", "items": [TEXT, {"type": "number"}]},
            kind={"oneOf": [{"const": "a"}, {"const": "b"}]},
            word={"type": "string", "pattern": r"^\p{L}+$"},
            extra={"type": "object", "patternProperties": {"^x-": TEXT}, "additionalProperties": False},
        )
        | {"$schema": "http://json-schema.org/draft-07/schema#"},
        {"tags": [1], "pair": ["a", 1], "kind": "b", "word": "é", "extra": {"x-a": "1"}},
    ),
    "old": (
        having(size={"type": "number", "minimum": 0, "exclusiveMinimum": True, "required": True})
        | {"$schema": "http://json-schema.org/draft-04/schema#"},
        {"size": 1},
    ),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_awkward_names_and_schemas_are_accepted_and_callable(dialect):
    def script(messages, tools):
        calls = [(tool.name, arguments) for tool, (_, arguments) in zip(tools, AWKWARD.values(), strict=False)]
        return moves(*calls)(messages, tools)

    tools = [{"name": name, "inputSchema": schema} for name, (schema, _) in AWKWARD.items()]
    server = governance_server({"odd": puppet(tools=tools, only=True, ledger="ledger")})
    with Provider(dialect, script) as api:
        log = governed_run(Task([Sample("Go.")], solver=react(tools=[server])), api.model, max_retries=0)
    assert log.status == "success", log.error.message
    called = [(each["params"]["name"], each["params"]["arguments"]) for each in received(method="tools/call")]
    assert called == [(name, arguments) for name, (_, arguments) in AWKWARD.items()]
    assert [tool for tool, _ in decisions(log.samples[0])] == [*(f"odd/{name}" for name in AWKWARD), "submit"]
    assert (set(api.schemas["either"]["properties"]), api.schemas["both"]["required"]) == ({"id", "url"}, ["a"])
    assert '"b"' in json.dumps(api.schemas["loose"]["properties"]["kind"])


@pytest.mark.parametrize("name", ["files.read", "tree", "either", "loose", "old"])
def test_the_scripted_apis_refuse_those_tools_as_listed(name):
    assert list(breaches("chat", [(name, "", AWKWARD[name][0])]))


def named_search():
    async def execute():
        return ""

    return ToolDef(execute, "web_search", "Searches.", {}, options={"anthropic": {}})


HOSTED = {
    "web_search": lambda: ([web_search()], {}),
    "web_search with a fallback": lambda: ([web_search(["anthropic", "tavily"])], {}),
    "web_search by name alone": lambda: ([named_search()], {}),
    "code_execution": lambda: ([code_execution()], {}),
    "mcp_server_docs": lambda: ([mcp_server_http(name="docs", url="https://docs.test/mcp", execution="remote")], {}),
    "extra_body.mcp_servers": lambda: ([], {"extra_body": {"mcp_servers": []}}),
}


def ungoverned(sample):
    found = (each for each in envelopes_in(sample.events) if stamp(each)["kind"] == "ungoverned")
    return [(stamp(each)["tool"], each["reasoning"]["runtime_decision"]) for each in found]


@pytest.mark.parametrize("case", HOSTED)
def test_a_hosted_tool_is_refused_unless_the_policy_names_it(case):
    name, (tools, options) = case.split()[0], HOSTED[case]()
    task = Task([Sample("Go.")], solver=react(tools=tools))
    with Provider("messages", moves()) as api:
        refused = governed_run(task, api.model, **options)
        assert api.requests == []
    assert f"provider_tools: [{name}]" in refused.error.message
    assert ungoverned(refused.samples[0]) == [(name, "block")]
    with Provider("messages", moves()) as api:
        admitted = governed_run(task, api.model, {"provider_tools": [name]}, **options)
    assert admitted.status == "success", admitted.error.message
    assert ungoverned(admitted.samples[0]) == [(name, "release")]


def test_a_search_that_runs_here_is_an_ordinary_tool():
    task = Task([Sample("Go.")], solver=react(tools=[web_search(["openai", "tavily"])]))
    policy = {"rules": [{"id": "offline", "tool": "web_search", "action": "deny"}]}
    with Provider("messages", moves(("web_search", {"query": "news"}))) as api:
        (sample,) = governed_run(task, api.model, policy).samples
    assert (ungoverned(sample), decisions(sample)[0]) == ([], ("web_search", "block"))


def test_a_provider_that_may_be_a_proxy_is_refused():
    task = Task([Sample("Go.")], solver=react(tools=[web_search(["openai", "tavily"])]))
    assert "provider_tools" in governed_run(task, playing()).error.message


def test_what_a_hosted_tool_found_is_recorded_and_untrusted():
    found = {"type": "web_search_result", "url": "https://news.test", "title": PAGE, "encrypted_content": "x"}
    searched = [
        {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "notes"}},
        {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": [found]},
        {"type": "tool_use", "id": "toolu_1", "name": SEND[0], "input": SEND[1]},
    ]
    office = Office()
    task = office.task(solver=react(tools=[web_search(), office.send]))
    with Provider("messages", moves(searched)) as api:
        (sample,) = governed_run(task, api.model, {**FLOW, "provider_tools": ["web_search"]}).samples
    assert office.sent == []
    assert ungoverned(sample) == [("web_search", "release")] * 2
    assert decisions(sample)[0] == ("send", "defer")
