"""Servers reached over Streamable HTTP and SSE."""

import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.gateway import limits
from tests.gateway.rig import ERAS, FIXTURE, META, SECRET, RpcError, listening, records, said, served, stored

pytestmark = pytest.mark.anyio
TOKEN = "zq81-not-a-known-shape"
HEADERS = {"Authorization": "Bearer ${TOKEN}"}
SAMPLED = {"role": "assistant", "model": "m", "content": {"type": "text", "text": "Hello"}}


@pytest.fixture(scope="module")
def url():
    with listening(*FIXTURE, "http", FIXTURE_TOKEN=TOKEN) as (found, _):
        yield found


@pytest.fixture
def entry(url, path, monkeypatch):
    monkeypatch.setenv("TOKEN", TOKEN)
    return {"url": url.replace("/mcp", path), "headers": HEADERS}


both = pytest.mark.parametrize("path", ["/mcp", "/sse"])


@both
@pytest.mark.parametrize("era", ERAS)
async def test_everything_crosses_with_the_entrys_headers(entry, era):
    async with served({"far": entry}, era=era, capabilities={"sampling": {}}, answer=SAMPLED) as wire:
        assert said(await wire.call("test_custom_header", region="süd")) == "state-ok"
        await wire.request("tools/call", {"name": "test_tool_with_progress"}, {"progressToken": "p"})
        assert [each["progress"] for each in wire.notified("progress")] == [0, 50, 100]
        await wire.call("test_input_required_result_sampling" if era == "modern" else "test_sampling")
        assert len(wire.questions) == 1
        assert (await wire.request("resources/read", {"uri": "test://static-text"}))["contents"][0]["text"] == "Static."
        assert len(said(await wire.call("sized", size=5 * 2**20))) == 5 * 2**20
        with pytest.raises(RpcError, match=r"^Out of stock\.$"):
            await wire.call("fail")
    assert TOKEN not in stored()


@both
async def test_refused_credentials_are_named_as_the_cause(entry, monkeypatch):
    monkeypatch.setenv("TOKEN", "another-token-1234")
    async with served({"far": entry}) as wire:
        with pytest.raises(RpcError, match="'far': it refused our credentials"):
            await wire.tools()


@both
@pytest.mark.parametrize("era", ERAS)
async def test_an_oversized_answer_or_unsendable_text_fails_alone(entry, era, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 100_000)
    async with served({"far": entry}, era=era) as wire:
        assert (await wire.call("sized", size=100_001))["isError"]
        assert said(await wire.call("sized", size=2)) == "xx"
        assert "isn't valid Unicode" in said(await wire.call("sized", size=2, note="lone \ud83d"))
        assert said(await wire.call("sized", size=2)) == "xx"
    assert [each["outcome"] for each in records()] == ["unknown", "ok", "error", "ok"]


@pytest.mark.parametrize("path", ["/sse"])
async def test_a_wrong_url_gets_a_hint(entry):
    async with served({"far": {**entry, "url": entry["url"].replace("/sse", "/elsewhere")}}) as wire:
        with pytest.raises(RpcError, match=r'HTTP 404.*"type": "sse"'):
            await wire.tools()


@pytest.mark.parametrize("path", ["/sse"])
async def test_a_post_that_an_sse_server_rejects_fails_at_once_and_alone(entry):
    async with served({"far": entry}) as wire:
        assert (await wire.call("sized", size=1, more="x" * 5 * 2**20))["isError"]
        assert said(await wire.call("sized", size=1)) == "x"


@pytest.mark.slow
@pytest.mark.parametrize(("era", "path"), [("legacy", "/mcp"), ("modern", "/mcp"), ("legacy", "/sse")])
async def test_a_server_that_dies_in_a_call_is_reached_again_once_it_is_back(era, path):
    with listening(*FIXTURE, "http") as (url, process):
        async with served({"far": {"url": url.replace("/mcp", path)}}, era=era) as wire:
            assert "may or may not" in said(await wire.call("exit"))
            process.wait()
            assert "couldn't be reached" in said(await wire.call("sized", size=1))
            with listening(*FIXTURE, "http", FIXTURE_PORT=url.split(":")[2].removesuffix("/mcp")):
                assert said(await wire.call("sized", size=1)) == "x"
    assert [each["outcome"] for each in records()] == ["unknown", "not_run", "ok"]


async def test_a_server_that_is_down_is_named_without_its_url(monkeypatch, capsys):
    monkeypatch.setenv("KEY", TOKEN)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        async with served({"far": {"url": f"http://127.0.0.1:{ours.getsockname()[1]}/mcp?key=${{KEY}}"}}) as wire:
            with pytest.raises(RpcError, match="'far': it couldn't be reached"):
                await wire.tools()
    assert TOKEN not in json.dumps(wire.messages) + stored() + capsys.readouterr().err


@contextmanager
def scripted(tools, status=200, body=""):
    """A modern server that gives every call one answer. Yields its entry, and the calls."""
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            result = {"supportedVersions": [request["params"]["_meta"][META + "protocolVersion"]], "tools": tools}
            code, data = 200, json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result})
            if request["method"] == "tools/call":
                calls.append(request)
                code, data = status, body
            self.send_response(code)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(data.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield {"url": f"http://127.0.0.1:{server.server_port}/mcp"}, calls
        finally:
            server.shutdown()


@pytest.mark.parametrize(("status", "body", "why"), [(504, "", "HTTP 504"), (200, '{"a": "' + SECRET, "dropped")])
async def test_a_lost_answer_is_an_unknown_outcome(status, body, why):
    with scripted([{"name": "pay"}], status, body) as (entry, calls):
        async with served({"far": entry}, era="modern") as wire:
            told = said(await wire.call("pay"))
    assert why in told
    assert SECRET[-8:] not in told + stored()
    assert (len(calls), [each["outcome"] for each in records()]) == (1, ["unknown"])


async def test_a_tool_with_an_invalid_header_annotation_is_left_out():
    schema = {"type": "object", "properties": {"a": {"type": "string", "x-mcp-header": "Two words"}}}
    with scripted([{"name": "bad", "inputSchema": schema}, {"name": "good"}]) as (entry, _):
        async with served({"far": entry}, era="modern") as wire:
            assert list(await wire.tools()) == ["good"]
