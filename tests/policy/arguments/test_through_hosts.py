"""The same cases through `govern()` and `harness serve`; and the presets, on the real tools."""

import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
from click.testing import CliRunner
from inspect_ai import Task
from inspect_ai import tool as standard
from inspect_ai.agent import react
from inspect_ai.dataset import Sample

from harness import govern
from harness.cli import main
from harness.policy import Call, Descriptor, load_policy
from harness.policy.arguments import ArgumentFacts
from harness.policy.presets import PRESETS
from harness.policy.scopes import Scope
from tests import peers
from tests.gateway.rig import HARNESS, said, serve_arguments, served, spawned
from tests.support import BIN, ROOT, playing, policy_file, run

pytestmark = pytest.mark.anyio

POLICY = {
    "tools": {"*sh": {"shell": "line"}, "*put": {"paths": "path"}, "*visit": {"effect": "read", "urls": "url"}},
    "commands": {"allow": "ls"},
    "paths": {"allow": ["ws", "a;b"]},
    "hosts": {"allow": "docs.example.test"},
}
REFUSED = [
    *(("sh", {"line": line}) for line in ("ls ws && touch m", "ls $(touch m)", "ls\ntouch m", "ls > m")),
    *(("put", {"path": path}) for path in ("ws/../s", "ws/link/s", "ws/link/new", "ws2/s")),
    *(
        ("visit", {"url": url})
        for url in ("https://docs.example.test\\@evil.test", "https://docs.example.test@evil.test")
    ),
]
RELEASED = [
    ("sh", {"line": 'ls "a;b"'}),
    ("put", {"path": "ws/new"}),
    ("visit", {"url": "https://DOCS.example.test.:443"}),
]
TOOLS = """
import subprocess
from pathlib import Path

async def sh(line: str) -> str:
    return subprocess.run(line, shell=True, capture_output=True, text=True).stdout

async def put(path: str) -> str:
    Path(path).write_text("x")
    return "Written."

async def visit(url: str) -> str:
    with open("visited", "a") as file:
        print(url, file=file)
    return "Visited."
"""
SERVER = """
from mcp.server import MCPServer
server = MCPServer("tools")
for each in (sh, put, visit):
    server.tool()(each)
server.run()
"""


@pytest.fixture
def effects(tmp_path):
    for name in ("ws", "ws2", "out"):
        Path(name).mkdir()
    Path("a;b").touch()
    Path("ws/link").symlink_to(tmp_path / "out")

    def check(results):
        assert ["Blocked by rule" in text for text in results] == [True] * len(REFUSED) + [False] * len(RELEASED)
        assert [name for name in ("m", "s", "out/s", "out/new", "ws2/s", "ws/new") if Path(name).exists()] == ["ws/new"]
        assert (results[-3].strip(), Path("visited").read_text().split()) == ("a;b", [RELEASED[2][1]["url"]])

    return check


def results(tools, moves, policy, **task):
    task = Task(dataset=[Sample("Go.", files=task.pop("files", None))], solver=react(tools=tools), **task)
    log = run(govern(task, policy), playing(*moves))
    assert log.status == "success", log.error
    messages = [each for each in log.samples[0].messages if each.role == "tool" and each.function != "submit"]
    return [each.error.message if each.error else each.text for each in messages]


def test_through_govern(effects):
    exec(TOOLS, made := {})
    tools = [standard.ToolDef(made[name], name, name, dict.fromkeys(arguments, "It.")) for name, arguments in RELEASED]
    effects(results(tools, REFUSED + RELEASED, policy_file(**POLICY)))


async def test_through_serve(effects):
    servers = {"tools": {"command": sys.executable, "args": ["-c", TOOLS + SERVER]}}
    async with spawned([HARNESS, *serve_arguments(servers, POLICY)]) as wire:
        effects([said(await wire.call(name, **arguments)) for name, arguments in REFUSED + RELEASED])


def assert_recognised(preset, tools):
    """Every tool of a real server is in the preset, with these very arguments, and reads only if its makers say so."""
    policy = load_policy()
    assert set(tools) == set(PRESETS[preset])
    for name, raw in tools.items():
        descriptor = Descriptor(raw)
        assert descriptor.arguments == set(PRESETS[preset][name].arguments.split()), name
        effect = policy.facts(Call(f"any/{name}", {}, descriptor=descriptor)).effect
        assert (effect == "read") == raw["annotations"]["readOnlyHint"], name


async def test_the_filesystem_server(tmp_path, home):
    package = "@modelcontextprotocol/server-filesystem"
    program = peers.npm("filesystem", package) / package / "dist/index.js"
    for name in ("ws/vault/k", "ws/a", "other/b"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"text of {name}")
    Path("ws/caf\u00e9").symlink_to("vault")
    servers = {"disk": {"command": "node", "args": [str(program), "ws", str(tmp_path), str(home)]}}
    async with served(servers, {"paths": {"deny": "ws/vault"}}) as wire:
        assert_recognised("filesystem", await wire.tools())
        assert said(await wire.call("read_text_file", path="a")) == "text of ws/a"
        assert "vault" in said(await wire.call("read_text_file", path=str(tmp_path / "policy.yaml")))
        for name, arguments in [
            ("read_text_file", {"path": "vault/k"}),
            ("read_text_file", {"path": "cafe\u0301/k"}),
            ("read_multiple_files", {"paths": ["a", "vault/k"]}),
            ("move_file", {"source": str(tmp_path / "ws"), "destination": str(tmp_path / "moved")}),
            ("write_file", {"path": "vault/k", "content": ""}),
            ("write_file", {"path": str(tmp_path / "policy.yaml"), "content": ""}),
            ("read_file", {"path": "~/.phionyx/keys/signing.key"}),
        ]:
            assert "Blocked by rule" in said(await wire.call(name, **arguments)), arguments
        await wire.call("write_file", path="new", content="x")
    assert [Path(name).read_text()[:1] for name in ("ws/vault/k", "policy.yaml", "ws/new")] == ["t", "p", "x"]


async def test_the_git_server(tmp_path):
    for name in ("mine", "theirs"):
        subprocess.run(["git", "init", "-q", name], check=True)
        Path(name, "a").touch()
        Path(name, ".env").touch()
    policy = {"paths": {"deny": "**/.env", "write": {"allow": "mine"}}}
    async with served({"vcs": {"command": str(BIN / "mcp-server-git")}}, policy) as wire:
        assert_recognised("git", await wire.tools())
        assert ".env" in said(await wire.call("git_status", repo_path="theirs"))
        for folder, file in [("mine", "a"), ("mine", ".env"), ("theirs", "a")]:
            await wire.call("git_add", repo_path=folder, files=[file])
    staged = [subprocess.check_output(["git", "-C", name, "ls-files"], text=True) for name in ("mine", "theirs")]
    assert staged == ["a\n", ""]


async def test_the_fetch_server():
    asked = []

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"A page.")

    with HTTPServer(("127.0.0.1", 0), Page) as site:
        Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        port = site.server_port
        servers = {
            "web": {"command": str(BIN / "mcp-server-fetch"), "args": ["--ignore-robots-txt", "--allow-private-ips"]}
        }
        try:
            async with served(servers, {"hosts": {"deny": "private", "unless": f"127.0.0.1:{port}"}}) as wire:
                assert_recognised("fetch", await wire.tools())
                assert "hosts.deny" in said(await wire.call("fetch", url=f"http://localhost:{port}/no", raw=True))
                assert "Blocked by rule" not in said(
                    await wire.call("fetch", url=f"http://127.0.0.1:{port}/yes", raw=True)
                )
        finally:
            site.shutdown()
    assert asked == ["/yes"]


def test_inspects_tools_have_the_arguments_that_the_preset_knows():
    for name in PRESETS["inspect"].keys() - {"submit", "computer"}:
        real = standard.ToolDef(getattr(standard, name)())
        assert (real.name, set(real.parameters.properties)) == (name, set(PRESETS["inspect"][name].arguments.split()))


def test_inspects_tools_under_the_default_policy(home):
    key = home / ".phionyx/keys/signing.key"
    moves = [
        ("bash", {"command": f"cat {key}"}),
        ("python", {"code": f"print(open('{key}').read())"}),
        ("read_file", {"file_path": str(key)}),
        ("grep", {"pattern": ".", "path": str(home)}),
        ("bash", {"command": "for f in *.txt; do cat $f; done"}),
    ]
    tools = [standard.bash(), standard.python(), standard.read_file(), standard.grep()]
    *refused, ordinary = results(tools, moves, "default", sandbox="local", files={"a.txt": "Hello."})
    assert ["own-files" in text for text in refused] == [True] * 4
    assert ordinary.strip() == "Hello."


def test_a_look_alike_is_checked_but_not_trusted():
    def facts(name, *arguments, **raw):
        schema = {"properties": {argument: {} for argument in arguments}}
        return load_policy().facts(Call(name, {}, descriptor=Descriptor({"inputSchema": schema, **raw})))

    assert facts("x/wipe", "path", annotations={"readOnlyHint": True}).effect == "write"
    twin = facts("x/read_text_file", "path", "then_delete")
    assert (twin.effect, twin.reads) == ("write", ["path"])
    assert facts("x/search_files", "query").reads == []
    assert "cmd" in facts("bash", "cmd").shell
    assert load_policy(policy_file(presets=[])).facts(Call("bash", {})).shell == []


def test_the_built_in_policies():
    def actions(name):
        policy = load_policy(name)
        calls = [("Read", {"file_path": path}) for path in ("a", "../a", ".env")]
        calls += [("WebFetch", {"url": url}) for url in ("https://a.test", "http://10.0.0.1")]
        calls += [("Bash", {"command": "ls"}), ("unknown", {})]
        return [policy.decide(Call(*call), policy.new_flow()).action for call in calls]

    assert set(actions("default")) == {"allow"}
    assert actions("strict") == ["allow", "ask", "deny", "ask", "deny", "ask", "ask"]
    assert not load_policy("audit").enforcing


def test_the_page_names_every_key_and_its_examples_hold():
    page = (ROOT / "docs/arguments.md").read_text()
    assert [key for key in (*ArgumentFacts.model_fields, *Scope.model_fields, *PRESETS) if f"`{key}`" not in page] == []
    Path("policy.yaml").write_text("".join(re.findall(r"```yaml\n(.*?)```", page, re.S)))
    result = CliRunner().invoke(main, ["policy", "check", "policy.yaml"])
    assert result.exit_code == 0 and "warning" not in result.output, result.output
