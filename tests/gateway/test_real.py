"""Real servers give real clients the same results through the gateway as directly."""

import json
import os
import subprocess
from pathlib import Path

import anyio
import pytest
from inspect_ai import Task
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.tool import mcp_server_stdio
from mcp import Client, StdioServerParameters

from harness.gateway import load_servers
from tests.gateway.rig import HARNESS, node_modules, over_http, records, report, serve_arguments, served
from tests.support import BIN, ROOT, playing, run

READY = ROOT / "mcp_config" / "servers"


def git():
    """Each server's command, and calls whose results don't depend on when or how often they are made."""
    who = ["-c", "user.name=Test", "-c", "user.email=test@corp.test"]
    Path("repo").mkdir()
    Path("repo/süd.txt").write_text("One.\n")
    for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "The first commit"]):
        subprocess.run(["git", "-C", "repo", *who, *words], check=True, capture_output=True)
    Path("repo/süd.txt").write_text("Two.\n")
    calls = [("git_log", {}), ("git_reset", {}), ("git_diff_unstaged", {}), ("git_add", {"files": ["süd.txt"]})]
    calls += [("git_status", {}), ("git_show", {"revision": "HEAD"}), ("git_show", {"revision": "nothing"})]
    calls = [(name, {"repo_path": os.path.abspath("repo"), **given}) for name, given in calls]
    return {"command": str(BIN / "mcp-server-git"), "args": [], "calls": calls}


def time():
    noon = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Kathmandu"}
    calls = [("convert_time", noon), ("get_current_time", {"timezone": "Nowhere/Land"})]
    return {"command": str(BIN / "mcp-server-time"), "args": ["--local-timezone", "UTC"], "calls": calls}


def node(name, *args):
    return {"command": "node", "args": [f"{node_modules()}/@modelcontextprotocol/server-{name}/dist/index.js", *args]}


def filesystem():
    Path("files").mkdir()
    Path("files/dot.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    calls = [
        ("write_file", {"path": "note.txt", "content": "é ☃ 😀\r\n" * 3000}),
        ("read_text_file", {"path": "note.txt"}),
        ("read_media_file", {"path": "dot.png"}),
        ("directory_tree", {"path": "."}),
        ("read_text_file", {"path": "missing.txt"}),
        ("read_text_file", {"path": "../outside.txt"}),
    ]
    return {**node("filesystem", os.path.abspath("files")), "calls": calls}


def everything():
    calls = [
        ("echo", {"message": "é ☃"}),
        ("get-sum", {"a": 1.5, "b": 2}),
        ("get-tiny-image", {}),
        ("get-structured-content", {"location": "Chicago"}),
        ("get-annotated-message", {"messageType": "error", "includeImage": True}),
        ("get-resource-links", {"count": 2}),
        ("trigger-long-running-operation", {"duration": 0.1, "steps": 2}),
    ]
    prompt = {"name": "args-prompt", "arguments": {"city": "Oslo"}}
    resource = "demo://resource/static/document/architecture.md"
    return {**node("everything", "stdio"), "calls": calls, "resource": resource, "prompt": prompt}


def python_client(job, mode="legacy"):
    async def ask():
        server = job.get("url") or StdioServerParameters(command=job["command"], args=job["args"])
        async with Client(server, mode=mode) as client:
            seen = [await client.list_tools(), *[await client.call_tool(*call) for call in job["calls"]]]
            if "resource" in job:
                seen += [await client.list_resources(), await client.list_resource_templates()]
                seen += [await client.list_prompts(), await client.read_resource(job["resource"])]
                seen += [await client.get_prompt(**job["prompt"])]
            # The gateway speaks the new era for a server that doesn't, and that era adds fields of its own.
            era = {"meta", "ttl_ms", "cache_scope", "result_type"} if mode == "auto" else set()
            return [client.instructions, *(each.model_dump(exclude=era) for each in seen)]

    return anyio.run(ask)


def newest_python_client(job):
    return python_client(job, "auto")


def typescript_client(job):
    script = Path(__file__).with_name("client.mjs")
    return json.loads(subprocess.check_output(["node", script, node_modules(), json.dumps(job)]))


def inspect_client(job):
    agent = react(tools=[mcp_server_stdio(command=job["command"], args=job["args"])])
    (sample,) = run(Task([Sample("Go.")], solver=agent), playing(*job["calls"])).samples
    assert not sample.error
    tools = next(event.tools for event in sample.events if event.event == "model")
    return [tools, *((each.content, each.error) for each in sample.messages if each.role == "tool")]


CLIENTS = [python_client, newest_python_client, inspect_client, typescript_client]
QUICK = [(git, python_client), (time, inspect_client)]
CASES = [
    pytest.param(server, client, marks=() if (server, client) in QUICK else pytest.mark.slow)
    for server in (git, time, filesystem, everything)
    for client in CLIENTS
]


def entry(job):
    return {"real": {"command": job["command"], "args": job["args"]}}


@pytest.mark.parametrize(("server", "client"), CASES)
def test_results_equal_those_of_direct_calls(server, client):
    job = server()
    direct = client(job)
    assert len(direct) > len(job["calls"])
    assert client({**job, "command": HARNESS, "args": serve_arguments(entry(job))}) == direct
    assert {f"real/{name}" for name, _ in job["calls"]} <= {each["tool"] for each in records()}
    assert report().verified


@pytest.mark.slow
@pytest.mark.parametrize("client", [python_client, newest_python_client, typescript_client])
def test_results_over_http_equal_those_of_direct_calls(client):
    job = everything()
    with over_http(entry(job)) as (url, _):
        assert client({**job, "url": url}) == client(job)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("name", "tool"),
    [
        ("time", "convert_time"),
        pytest.param("git", "git_log", marks=pytest.mark.slow),
        pytest.param("fetch", "fetch", marks=pytest.mark.slow),
        pytest.param("filesystem", "read_text_file", marks=pytest.mark.slow),
    ],
)
async def test_a_ready_list_starts_its_server(name, tool, monkeypatch):
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    if name == "filesystem":  # npx takes a package that is installed in its folder without asking a registry.
        Path("node_modules").symlink_to(node_modules())
    async with served(json.loads((READY / f"{name}.json").read_text())["mcpServers"]) as wire:
        assert tool in await wire.tools()


def test_every_ready_list_loads():
    assert [list(load_servers(path)) for path in sorted(READY.iterdir())] == [["fetch"], ["files"], ["git"], ["time"]]
