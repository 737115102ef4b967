"""Server lists, as each host writes them and as people edit them."""

import json
from pathlib import Path

import pytest

from harness.errors import ConfigError
from harness.gateway import load_servers
from tests.support import harness

LOCAL = {"command": "npx", "args": ["-y", "some-server"], "env": {"A": "1"}}
FAR = "https://mcp.example.test"
TEXT = json.dumps({"mcpServers": {"a": LOCAL}}, indent=2)


def load(content, name="servers.json"):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return load_servers(path)


def one(**entry):
    return load({"mcpServers": {"a": entry}})["a"]


SAME = {
    "Claude Code": {"mcpServers": {"a": {"type": "stdio", **LOCAL}}},
    "Claude Desktop": {"globalShortcut": "", "preferences": {}, "mcpServers": {"a": LOCAL}},
    "Cline": {"mcpServers": {"a": {**LOCAL, "autoApprove": [], "disabled": False, "transportType": "stdio"}}},
    "VS Code": {"inputs": [], "servers": {"a": {"type": "stdio", **LOCAL, "gallery": True, "version": "1"}}},
    "VS Code settings": {"editor.tabSize": 2, "mcp": {"servers": {"a": LOCAL}}},
    "a plugin": {"a": LOCAL},
    "one is off": {"mcpServers": {"a": LOCAL, "b": {"command": "${UNSET}", "disabled": True}}},
    "a whole line": {"mcpServers": {"a": {"command": "npx -y some-server", "env": {"A": 1, "B": None}}}},
    "a note": {"mcpServers": {"//": "Ours.", "a": {**LOCAL, "//": "Why.", "description": "Does things."}}},
    "comments": TEXT.replace("{\n", '{ // it\'s a\n /* "b": */', 2).replace('"1"', '"1",').encode(),
    "Notepad": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": TEXT.encode("utf-16"),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_server(form):
    ((name, spec),) = load(SAME[form]).items()
    assert (name, spec.type, spec.command, spec.args, spec.env) == ("a", "stdio", *LOCAL.values())


@pytest.mark.parametrize(
    ("entry", "kind"),
    [
        ({"url": f"{FAR}/mcp"}, "http"),
        ({"url": f"{FAR}/sse"}, "sse"),
        ({"url": f"{FAR}/sse", "type": "streamable-http"}, "http"),
        ({"serverUrl": f"{FAR}/x", "transport": "sse"}, "sse"),
    ],
)
def test_the_transport_is_told_from_type_or_url(entry, kind):
    spec = one(**entry)
    assert (spec.type, spec.url.startswith(FAR)) == (kind, True)


def test_variables_are_filled_in(monkeypatch, home):
    for name, value in {"TOK": "t0k", "EMPTY": "", "API_KEY": "typed", "ODD": "${TOK} // x"}.items():
        monkeypatch.setenv(name, value)
    wanted = {
        "${TOK}/${env:TOK}": "t0k/t0k",
        "${NOPE:-a b}${TOK:-x}": "a bt0k",
        "${EMPTY:-x}${EMPTY}${NOPE:-}": "x",
        "${input:api-key}": "typed",
        "${ODD}": "${TOK} // x",
        "${workspaceFolder}${/}${userHome}": f"{Path.cwd()}{Path('/')}{home}",
        "$TOK http://a/*b*/,]": "$TOK http://a/*b*/,]",
    }
    (spec,) = load({"servers": {"a": {"command": "x", "args": list(wanted)}}}, ".vscode/mcp.json").values()
    assert spec.args == list(wanted.values())
    assert one(url=FAR, headers={"Authorization": "Bearer ${TOK}"}).headers == {"Authorization": "Bearer t0k"}


def test_an_env_file_lies_under_the_entrys_own_values():
    Path(".env").write_text('A=file\nexport B="two words"\n')
    assert one(**LOCAL, envFile=".env").env == {"A": "1", "B": "two words"}


def test_the_gateways_own_entry_is_left_out():
    own = {"command": "harness", "args": ["serve", "--config", "servers.json"]}
    assert list(load({"mcpServers": {"harness": own, "a": LOCAL}})) == ["a"]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"", "line 1, column 1"),
        (TEXT.replace('"npx",', '"npx"').encode(), "line 5, column 7"),
        (b'{"mcpServers": {"a": {"command": "caf\xe9"}}}', "isn't UTF-8"),
        (b'{"mcpServers": {"a": {"command": "x"}, "a": {"command": "y"}}}', "'a' is given twice"),
        (b"[" * 10**5, "nested too deep"),
        ([], "lists no servers"),
        ({"mcpServers": [LOCAL]}, "lists no servers"),
        ({"mcpservers": {"a": LOCAL}}, "mcpServers"),
        ({"servers": {"a": {}}}, 'either a "command" or a "url"'),
        ({"servers": {"a": {"comand": "x"}}}, "Did you mean 'command'"),
        ({"a": {**LOCAL, "share": True}}, "Did you mean 'shared'"),
        ({"a": {**LOCAL, "args": "-y some-server"}}, "Write a list"),
        ({"a": {**LOCAL, "env": ["A=1"]}}, "`env`"),
        ({"a": {**LOCAL, "env": {"A": "${NOPE}"}}}, "NOPE isn't set"),
        ({"a": {**LOCAL, "env": {"A": "${PHIONYX_MCP_SIGNING_KEY:-}"}}}, "no server may have"),
        ({"a": {**LOCAL, "shared": True, "sandbox": True}}, "Remove `shared`"),
        ({"a": {**LOCAL, "timeoutSeconds": 0}}, "`timeoutSeconds`"),
        ({"a": {"url": "mcp.example.test"}}, "must start with http"),
        ({"a": {"url": FAR, "type": "ws"}}, "`type` must be"),
        ({"a": {"url": FAR, "headers": {"X-Key": "s3cr\u00e9t\nB: 2"}}}, "header 'X-Key'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_list_is_refused_with_its_name_and_the_cause(content, why):
    with pytest.raises(ConfigError, match=r"servers\.json") as refusal:
        load(content)
    assert why in str(refusal.value)
    assert "s3cr" not in str(refusal.value)


def test_the_command_names_a_missing_list_without_a_traceback():
    ran = harness("serve", "--config", "nowhere.json", input="")
    assert (ran.returncode, ran.stdout) == (2, "")
    assert "nowhere.json: No such file" in ran.stderr
    assert "Traceback" not in ran.stderr
