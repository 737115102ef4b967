"""A host that speaks raw JSON-RPC in either era, to a gateway in this process or to any command."""

import itertools
import json
import math
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import anyio
import yaml
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.streams.stapled import StapledByteStream

from harness import settings
from harness.evidence.keys import trusted_keys
from harness.evidence.store import read_chain
from harness.gateway import Gateway, Host, serve_connection
from harness.gateway.serve import Service
from tests import peers
from tests.evidence.chains import verify_chain

PUPPET = str(Path(__file__).with_name("puppet.py"))
FIXTURE = [sys.executable, str(Path(__file__).with_name("fixture.py"))]
HARNESS = str(Path(sys.executable).with_name("harness"))
ERAS = ("legacy", "modern")
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
META = "io.modelcontextprotocol/"
PATIENCE = 60


def puppet(entry=(), **options):
    return {"command": sys.executable, "args": ["-S", PUPPET, json.dumps(options)], **dict(entry)}


def serve_arguments(servers, policy="default"):
    Path("servers.json").write_text(json.dumps({"mcpServers": servers}))
    if isinstance(policy, dict):
        Path("policy.yaml").write_text(yaml.safe_dump({"version": 1, **policy}))
        policy = "policy.yaml"
    return ["serve", "--config", "servers.json", "--policy", policy]


def received(ledger="ledger", method=None):
    lines = [json.loads(line) for line in Path(ledger).read_text().splitlines()]
    return [each for each in lines if method in (None, each.get("method"))]


def traces():
    return sorted(folder.name for folder in settings.audit_root().iterdir() if (folder / "chain.jsonl").exists())


def envelopes():
    return [envelope for trace in traces() for envelope in read_chain(settings.audit_root(), trace)]


def records(*kinds):
    """Our own signed fields of each envelope, with its decision and reason."""
    found = [{**each["path"][-1], **each["reasoning"]} for each in envelopes()]
    return [each for each in found if each["kind"] in (kinds or ("call", "result"))]


def report():
    (trace,) = traces()
    return verify_chain(read_chain(settings.audit_root(), trace), trusted_keys(()))


def stored():
    return "".join(path.read_text() for path in settings.home().rglob("*") if path.is_file())


def said(result):
    return "".join(block.get("text", "") for block in result["content"])


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code, self.data = error["code"], error.get("data")


class Wire:
    def __init__(self, stream, group, era, capabilities=None, answer=None):
        self.stream, self.group, self.modern = stream, group, era == "modern"
        self.capabilities, self.answer = capabilities or {}, answer
        self.messages, self.questions = [], []
        self._ids, self._news, self._writing = itertools.count(1), anyio.Event(), anyio.Lock()
        group.start_soon(self._read)

    async def greet(self):
        if self.modern:
            self.greeting = await self.request("server/discover")
        else:
            info = {"name": "rig", "version": "1"}
            hello = {"protocolVersion": "2025-11-25", "capabilities": self.capabilities, "clientInfo": info}
            self.greeting = await self.request("initialize", hello)
            await self.send(method="notifications/initialized")

    async def write(self, line):
        async with self._writing:
            await self.stream.send(line + b"\n")

    async def send(self, **message):
        await self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    async def start(self, method, params=None, meta=None):
        meta = dict(meta or {})
        if self.modern:
            meta |= {META + "protocolVersion": "2026-07-28", META + "clientCapabilities": self.capabilities}
        id = next(self._ids)
        await self.send(id=id, method=method, params={**(params or {}), **({"_meta": meta} if meta else {})})
        return id

    async def until(self, test):
        with anyio.fail_after(PATIENCE):
            while not (found := next(filter(test, self.messages), None)):
                await self._news.wait()
        return found

    async def result(self, id):
        reply = await self.until(lambda message: message.get("id", 0) == id and "method" not in message)
        if "error" in reply:
            raise RpcError(reply["error"])
        return reply["result"]

    async def once(self, method, params=None, meta=None):
        return await self.result(await self.start(method, params, meta))

    async def request(self, method, params=None, meta=None):
        result = await self.once(method, params, meta)
        while result.get("resultType") == "input_required":
            assert self.modern
            answers = {key: await self._answer(each) for key, each in result["inputRequests"].items()}
            retry = {**params, "inputResponses": answers, "requestState": result["requestState"]}
            result = await self.once(method, retry, meta)
        return result

    async def call(self, name, /, **arguments):
        return await self.request("tools/call", {"name": name, "arguments": arguments})

    async def json(self, name, /, **arguments):
        return json.loads(said(await self.call(name, **arguments)))

    async def tools(self):
        return {tool["name"]: tool for tool in (await self.request("tools/list"))["tools"]}

    async def listen(self, *uris):
        """Hear of changes, as this era does."""
        if self.modern:
            wanted = {"toolsListChanged": True, "resourceSubscriptions": uris}
            await self.start("subscriptions/listen", {"notifications": wanted})
            await self.heard("subscriptions/acknowledged")
        for uri in () if self.modern else uris:
            await self.request("resources/subscribe", {"uri": uri})

    async def heard(self, name):
        return await self.until(lambda message: message.get("method") == f"notifications/{name}")

    def notified(self, name):
        return [each.get("params") for each in self.messages if each.get("method") == f"notifications/{name}"]

    async def _answer(self, question):
        self.questions.append(question)
        return await self.answer(question) if callable(self.answer) else self.answer

    async def _reply(self, question):
        assert not self.modern
        await self.send(id=question["id"], result=await self._answer(question))

    async def _read(self):
        lines = BufferedByteReceiveStream(self.stream)
        while True:
            try:
                message = json.loads(await lines.receive_until(b"\n", 2**27))
            except (anyio.IncompleteRead, anyio.ClosedResourceError):
                return
            assert message["jsonrpc"] == "2.0"
            self.messages.append(message)
            if "method" in message and "id" in message:
                self.group.start_soon(self._reply, message)
            self._news.set()
            self._news = anyio.Event()


class _Memory:
    def __init__(self, outgoing, incoming):
        self.send, self._incoming = outgoing.send, incoming

    async def receive(self, max_bytes=0):
        return await self._incoming.receive()


@asynccontextmanager
async def tasks():
    """A task group that lets a failed assertion out as it is."""
    try:
        async with anyio.create_task_group() as group:
            yield group
            group.cancel_scope.cancel()
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


@asynccontextmanager
async def served(servers, policy="default", era="legacy", capabilities=None, answer=None, greet=True, **host):
    """A greeted `Wire` to a gateway in this process."""
    arguments = serve_arguments(servers, policy)
    up, up_end = anyio.create_memory_object_stream(math.inf)
    down, down_end = anyio.create_memory_object_stream(math.inf)
    with up, up_end, down, down_end, Service(Path(arguments[2]), arguments[4]) as service:
        governor = service.open_run()
        async with tasks() as group:
            gateway = Gateway(service.servers)
            group.start_soon(serve_connection, _Memory(down, up_end), gateway, Host(lambda _: governor, **host))
            wire = Wire(_Memory(up, down_end), group, era, capabilities, answer)
            wire.governor, wire.gateway = governor, gateway
            if greet:
                await wire.greet()
            yield wire


@asynccontextmanager
async def spawned(command, era="legacy", capabilities=None, answer=None):
    """A greeted `Wire` to a process, whose standard error goes to the file `stderr`."""
    with open("stderr", "ab") as errors:
        process = await anyio.open_process(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors)
    async with process, tasks() as group:
        wire = Wire(StapledByteStream(process.stdin, process.stdout), group, era, capabilities, answer)
        wire.process = process
        await wire.greet()
        yield wire
        await process.stdin.aclose()
        with anyio.fail_after(PATIENCE):
            await process.wait()


@contextmanager
def listening(*command, **env):
    """The URL of an HTTP server that prints it to standard error, and its process."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | env) as process:
        try:
            first = process.stderr.readline()
            threading.Thread(target=shutil.copyfileobj, args=[process.stderr, sys.stderr], daemon=True).start()
            assert "serving" in first, first
            yield re.search(r"http://\S+/mcp", first)[0], process
        finally:
            process.terminate()
            process.wait(PATIENCE)


def over_http(servers, policy="default", *options, **env):
    return listening(HARNESS, *serve_arguments(servers, policy), "--transport", "http", "--port", "0", *options, **env)


def node_modules():
    servers = [f"@modelcontextprotocol/server-{name}" for name in ("filesystem", "everything")]
    return peers.npm(
        "mcp-node", "@modelcontextprotocol/conformance@0.2.0-alpha.11", *servers, "@modelcontextprotocol/sdk"
    )
