"""What `harness serve` adds to a call, beside FastMCP's proxy and Lasso's gateway.

Every gateway fronts its own copy of one instant echo server over stdio, and one raw client calls them in turn, call by
call, so that they share whatever else the machine is doing. Added latency is a gateway's median less that of calling
the server directly. harness runs its default policy with signing on; the echo tool is unlabelled, so each call writes
two envelopes. FastMCP has one shared client and no policy; Lasso runs its `basic` plugin. A payload is prose, sent as
the argument and returned as the result. Start-up is the median time from launch to a listed tool. Memory is the
gateway's resident size after the latency runs. A 10 MB result answers a short argument. Over HTTP, which Lasso doesn't
serve, a figure includes the client's own HTTP work. The last row calls harness alone.
"""

import http.client
import json
import os
import select
import socket
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from tests import peers
from tests.benchmarks import scratch

HARNESS = str(Path(sys.executable).with_name("harness"))
ECHO = """
import json, sys
properties = {"text": {"type": "string"}, "times": {"type": "integer"}}
schema = {"type": "object", "properties": properties, "required": ["text", "times"]}
tools = [{"name": f"echo{n or ''}", "description": "Echoes.", "inputSchema": schema} for n in range(int(sys.argv[1]))]
for line in sys.stdin.buffer:
    request = json.loads(line)
    if "id" not in request:
        continue
    method, params = request["method"], request.get("params")
    if method == "tools/call":
        text = params["arguments"]["text"] * params["arguments"]["times"]
        reply = {"result": {"content": [{"type": "text", "text": text}]}}
    elif method == "tools/list":
        reply = {"result": {"tools": tools}}
    elif method == "initialize":
        info, version = {"name": "echo", "version": "1"}, params["protocolVersion"]
        reply = {"result": {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": info}}
    else:
        reply = {"error": {"code": -32601, "message": "Method not found"}}
    sys.stdout.buffer.write(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}).encode() + b"\\n")
    sys.stdout.buffer.flush()
"""
FASTMCP = """
import asyncio, json, sys
from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy

async def main(port, command, *args):
    http = {"transport": "http", "port": int(port)} if port else {}
    async with Client(StdioTransport(command, list(args))) as client:
        await create_proxy(client).run_async(show_banner=False, log_level="ERROR", **http)

asyncio.run(main(*sys.argv[1:]))
"""
PROSE = "The quick survey of 14 harbours found that ships wait 3.5 hours, on average, for a berth.\n"
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
MODERN = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}


class Stdio:
    def __init__(self, command, tool="echo", modern=False):
        self.tool, self.id, self.meta = tool, 0, {"_meta": MODERN} if modern else {}
        began = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, bufsize=2**20, **pipes)
        self.request(*(("server/discover", {}) if modern else ("initialize", HELLO)))
        if not modern:
            self.process.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        assert tool in [each["name"] for each in self.request("tools/list", {})[0]["tools"]]
        self.start = time.perf_counter() - began

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.stdin.close()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()

    def request(self, method, params):
        self.id += 1
        line = json.dumps({"jsonrpc": "2.0", "id": self.id, "method": method, "params": params | self.meta}).encode()
        began = time.perf_counter()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()
        while True:
            answer = self.process.stdout.readline()
            seconds = time.perf_counter() - began
            if (reply := json.loads(answer)).get("id") == self.id:
                return reply["result"], seconds

    def call(self, text, times=1):
        result, seconds = self.request("tools/call", {"name": self.tool, "arguments": {"text": text, "times": times}})
        assert result["content"][0]["text"] == text * times, str(result)[:300]
        return seconds

    def megabytes(self):
        return psutil.Process(self.process.pid).memory_info().rss / 1e6


class Http(Stdio):
    def __init__(self, name, modern=False):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.tool, self.id, self.meta = "echo", 0, {"_meta": MODERN} if modern else {}
        self.process = subprocess.Popen(gateways(port=str(port))[name][0], stderr=subprocess.DEVNULL)
        self.headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        while not any(each.status == "LISTEN" for each in psutil.Process(self.process.pid).net_connections()):
            assert self.process.poll() is None
            time.sleep(0.05)
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        if modern:
            self.headers |= {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "echo"}
        else:
            self.request("initialize", HELLO)
            self.post({"method": "notifications/initialized"})

    def __exit__(self, *error):
        self.connection.close()
        self.process.terminate()
        self.process.wait(30)

    def post(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        if select.select([self.connection.sock] if self.connection.sock else [], [], [], 0)[0]:
            self.connection.close()  # The server has ended an idle connection.
        began = time.perf_counter()
        self.connection.request("POST", "/mcp", body, self.headers)
        response = self.connection.getresponse()
        answer, seconds = response.read(), time.perf_counter() - began
        if session := response.getheader("Mcp-Session-Id"):
            self.headers["Mcp-Session-Id"] = session
        return answer, seconds

    def request(self, method, params):
        self.id += 1
        answer, seconds = self.post({"id": self.id, "method": method, "params": params | self.meta})
        return json.loads(answer[answer.index(b"{") :])["result"], seconds


def echo(tools=1):
    return [sys.executable, "-S", "echo.py", str(tools)]


def ours(tools=1):
    command, *args = echo(tools)
    Path(f"servers{tools}.json").write_text(json.dumps({"mcpServers": {"e": {"command": command, "args": args}}}))
    return [HARNESS, "serve", "--config", f"servers{tools}.json"]


def gateways(tools=1, port=""):
    fastmcp, lasso = peers.pip("fastmcp", "fastmcp>=4.2,<4.3"), peers.pip("lasso", "mcp-gateway==1.2.1", "mcp<2")
    command, *args = echo(tools)
    nested = {"mcp-gateway": {"servers": {"e": {"command": command, "args": args}}}}
    Path("lasso.json").write_text(json.dumps({"mcpServers": nested}))
    os.environ |= {"LOGLEVEL": "ERROR", "FASTMCP_CHECK_FOR_UPDATES": "off"}
    return {
        "direct": (echo(tools),),
        "harness": (ours(tools) + (["--transport", "http", "--port", port] if port else []),),
        "FastMCP": ([fastmcp / "python", "-c", FASTMCP, port, *echo(tools)],),
        "Lasso": ([lasso / "mcp-gateway", "--mcp-json-path", "lasso.json", "-p", "basic"], "e_echo"),
    }


def prose(size):
    return (PROSE * (size // len(PROSE) + 1))[:size]


def added(clients, size, calls, repeats=1, burst=1):
    times = {name: [] for name in clients}
    for first in range(0, calls + calls // 10, burst):
        texts = [f"{number:06d} {prose(size - 7)}" for number in range(first, first + burst)]
        for name, client in clients.items():
            times[name] += [client.call(text, repeats) for text in texts]
    medians = {name: 1000 * statistics.median(each[calls // 10 :]) for name, each in times.items()}
    return {name: median - medians["direct"] for name, median in medians.items()}


def row(what, figures, target="", met=None, digits=2):
    cells = [f"{figures[name]:.{digits}f}" if name in figures else "" for name in ("harness", "FastMCP", "Lasso")]
    print(f"| {what} | {' | '.join(cells)} | {target} | {'' if met is None else 'yes' if met else 'NO'} |", flush=True)


def main(quick):
    scale = 10 if quick else 1
    commands = gateways()
    print("| measure | harness | FastMCP | Lasso | target | met |\n|---|---|---|---|---|---|")
    with ExitStack() as stack:
        clients = {name: stack.enter_context(Stdio(*command)) for name, command in commands.items()}
        clients["modern"] = stack.enter_context(Stdio(ours(), modern=True))
        small, large = added(clients, 200, 3000 // scale), added(clients, 100_000, 500 // scale)
        memory = {name: client.megabytes() for name, client in clients.items()}
        limit = min(small["FastMCP"], small["Lasso"]) / 2
        row("ms added, 200 B", small, f"≤ {limit:.2f}, half the better peer", small["harness"] <= limit)
        row("the same, 2026-07-28 client", {"harness": small["modern"]})
        row("the same, in turns of 100 calls", added(clients, 200, 2000 // scale, burst=100))
        limit = min(large["FastMCP"], large["Lasso"])
        row("ms added, 100 KB", large, f"≤ {limit:.2f}, the better peer", large["harness"] <= limit)
        del clients["modern"]
        row("ms added, 10 MB result", added(clients, 1000, 1 if quick else 5, 10_000), digits=0)
    starts = {name: [] for name in commands}
    for _ in range(1 if quick else 5):
        for name, command in commands.items():
            with Stdio(*command) as client:
                starts[name].append(client.start)
    start = {name: statistics.median(each) for name, each in starts.items()}
    row("start-up, s", start, "below FastMCP", start["harness"] < start["FastMCP"])
    row("memory, MB", memory, "below FastMCP", memory["harness"] < memory["FastMCP"], 0)
    with ExitStack() as stack:
        clients = {name: stack.enter_context(Stdio(*command)) for name, command in gateways(500).items()}
        row("ms added, 200 B, among 500 tools", added(clients, 200, 100 // scale))
        lists = [{name: client.request("tools/list", {})[1] for name, client in clients.items()} for _ in range(5)]
        row("ms to list 500 tools", {name: 1000 * statistics.median(each[name] for each in lists) for name in clients})
    for era in ("2025-11-25", "2026-07-28"):
        with Stdio(echo()) as direct, Http("harness", era > "2026") as own, Http("FastMCP", era > "2026") as peer:
            clients = {"direct": direct, "harness": own, "FastMCP": peer}
            row(f"ms added over HTTP, 200 B, {era}", added(clients, 200, 500 // scale))
            row(f"ms added over HTTP, 100 KB, {era}", added(clients, 100_000, 100 // scale))
    calls, sizes = 100_000 // scale**2, []
    with Stdio(ours()) as client:
        for number in range(1, calls + 1):
            client.call(f"{number:06d} {prose(193)}")
            if number in (calls // 10, calls):
                sizes.append(client.megabytes())
    growth = sizes[1] - sizes[0]
    row(f"MB grown from call {calls // 10:,} to {calls:,}", {"harness": growth}, "flat: < 5", growth < 5, 1)


if __name__ == "__main__":
    with scratch():
        Path("echo.py").write_text(ECHO)
        main("--quick" in sys.argv)
