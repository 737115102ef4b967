import json
import os
from pathlib import Path

import pytest

from harness.claude import setup, wiring
from harness.errors import ConfigError
from tests.support import BIN, ROOT, harness

SERVERS, SETTINGS, POLICY = Path(".mcp.json"), Path(".claude/settings.json"), Path("harness.yaml")
LOCAL = Path(".claude/settings.local.json")
THEIRS = {
    "git": {"type": "stdio", "command": "uvx", "args": ["mcp-server-git", "--", "-v"], "timeout": 5000},
    "db": {"command": "db-server", "env": {"TOKEN": "${DB_TOKEN}", "HOME": "/srv/db", "PYTHONPATH": "lib"}},
    "docs": {"type": "http", "url": "https://d.example.test/mcp", "headers": {"Authorization": "Bearer ${DB_TOKEN}"}},
    "local": {"type": "http", "url": "http://localhost:3845/mcp"},
    "tracker": {"type": "http", "url": "https://t.example.test/mcp"},
    "chat": {"type": "http", "url": "https://c.example.test/", "headers": {"X-Key": "k"}, "oauth": {"clientId": "c"}},
    "old": {"type": "sse", "url": "https://o.example.test/sse"},
}
THEIR_HOOK = {"matcher": "Edit", "hooks": [{"type": "command", "command": "fmt"}]}
THEIR_SETTINGS = {
    "permissions": {"allow": ["mcp__git__git_log"], "deny": ["mcp__git__git_reset"]},
    "hooks": {"PostToolUse": [THEIR_HOOK]},
    "env": {"GREETING": "héllo"},
}


def init(command="harness"):
    return setup.init(Path.cwd(), command)


def undo():
    return setup.undo(Path.cwd())


def tree(folder=Path()):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def data(path):
    return json.loads(path.read_bytes())


def edit(path, change):
    content = data(path)
    change(content)
    path.write_text(json.dumps(content))


@pytest.fixture
def theirs():
    SERVERS.write_text(json.dumps({"mcpServers": THEIRS}, indent="\t"))
    SETTINGS.parent.mkdir()
    SETTINGS.write_text(json.dumps(THEIR_SETTINGS))
    LOCAL.write_text('{"permissions":{"allow":["Bash(ls *)"]}}')
    return tree()


def test_the_command_sets_up_an_empty_folder_and_leaves_it_empty_again():
    done = harness("init")
    assert done.returncode == 0 and "Warning" not in done.stdout
    assert {entry["command"] for entry in data(SERVERS)["mcpServers"].values()} == {str(BIN / "harness")}
    assert harness("init", "--undo").returncode == 0
    assert tree() == {}


def test_the_ready_made_wiring_is_what_init_writes():
    init()
    ready = ROOT / "mcp_config" / "claude-code"
    for name, written in {"mcp.json": SERVERS, "settings.json": SETTINGS, "harness.yaml": POLICY}.items():
        assert (ready / name).read_text() == written.read_text()
    assert LOCAL.read_text() == SETTINGS.read_text()


def test_servers_keep_their_names_and_only_those_needing_sign_in_stay_direct(theirs):
    said = "\n".join(init())
    servers = data(SERVERS)["mcpServers"]
    assert list(servers) == [*THEIRS, "harness-gateway", "harness-gate"]
    for name in ("git", "db", "docs", "local"):
        assert wiring.original(servers[name]) == THEIRS[name]
        assert f'put "{name}" behind the gateway' in said
    for name in ("tracker", "chat", "old"):
        assert servers[name] == THEIRS[name]
        assert f'"{name}" stays direct' in said
    assert not {"HOME", "PYTHONPATH"} & servers["db"]["env"].keys()
    assert "DB_TOKEN" not in str(servers["docs"]["args"])


def test_settings_are_merged(theirs):
    init()
    merged = data(SETTINGS)
    assert merged["permissions"] == {
        "allow": ["mcp__git__git_log", "mcp__harness-gate"],
        "deny": ["mcp__git__git_reset"],
    }
    assert merged["hooks"]["PostToolUse"][0] == THEIR_HOOK and wiring.has_hooks(merged)
    assert "héllo" in SETTINGS.read_text(encoding="utf-8")


def test_no_secret_is_expanded_shown_or_copied_within_the_project(theirs, monkeypatch, home):
    monkeypatch.setenv("DB_TOKEN", "from-the-environment")
    edit(SERVERS, lambda content: content["mcpServers"]["db"]["env"].update(LITERAL="in-the-file"))
    said = str(init())
    assert "from-the-environment" not in said + str(tree()) + str(tree(home))
    assert "in-the-file" not in said
    assert [name for name, content in tree().items() if content and b"in-the-file" in content] == [".mcp.json"]
    assert [path.stat().st_mode & 0o777 for path in home.rglob("*.json")] == [0o600]


def test_a_second_run_changes_nothing_and_undo_restores_every_byte(theirs):
    init()
    once = tree()
    assert "Already set up. Nothing changed." in init()
    assert tree() == once
    undo()
    assert tree() == theirs
    assert undo() == ["Not set up here. Nothing changed."]


def test_a_later_run_wires_new_servers_and_follows_a_moved_or_renamed_one(theirs):
    init()
    edit(
        SERVERS,
        lambda content: content["mcpServers"].update(new={"command": "n"}, vcs=content["mcpServers"].pop("git")),
    )
    init("/elsewhere/harness")
    servers = data(SERVERS)["mcpServers"]
    assert [wiring.relay_name(servers[name]) for name in ("new", "vcs")] == ["new", "vcs"]
    assert {entry.get("command") for entry in servers.values()} == {"/elsewhere/harness", None}


def test_undo_keeps_everything_changed_since(theirs):
    init()

    def change_servers(content):
        content["mcpServers"]["new"] = {"command": "new-server"}
        content["mcpServers"]["git"]["args"].append("--fast")
        content["mcpServers"]["docs"]["env"]["HARNESS_HEADER_X-Team"] = "blue"
        del content["mcpServers"]["db"]

    def change_settings(content):
        content["permissions"]["allow"].append("Bash(make *)")
        content["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "bell"})
        content["model"] = "sonnet"

    edit(SERVERS, change_servers)
    edit(SETTINGS, change_settings)
    POLICY.write_text("version: 1\ndefault: ask\n")
    init()
    undo()
    expected = {name: entry for name, entry in THEIRS.items() if name != "db"} | {"new": {"command": "new-server"}}
    expected["git"] = THEIRS["git"] | {"args": [*THEIRS["git"]["args"], "--fast"]}
    expected["docs"] = THEIRS["docs"] | {"headers": THEIRS["docs"]["headers"] | {"X-Team": "blue"}}
    assert data(SERVERS) == {"mcpServers": expected}
    assert data(SETTINGS) == THEIR_SETTINGS | {
        "permissions": {"allow": ["mcp__git__git_log", "Bash(make *)"], "deny": ["mcp__git__git_reset"]},
        "hooks": {"PostToolUse": [THEIR_HOOK], "Stop": [{"hooks": [{"type": "command", "command": "bell"}]}]},
        "model": "sonnet",
    }
    assert POLICY.read_text() == "version: 1\ndefault: ask\n"


def test_undo_works_in_a_clone_where_init_never_ran(theirs, monkeypatch, tmp_path_factory):
    init()
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("other")))
    undo()
    assert (data(SERVERS), data(SETTINGS)) == ({"mcpServers": THEIRS}, THEIR_SETTINGS)


def test_a_policy_that_was_there_is_neither_replaced_nor_removed():
    POLICY.write_text("version: 1\n")
    init()
    undo()
    assert tree() == {"harness.yaml": b"version: 1\n"}


def test_links_and_modes_survive(tmp_path_factory):
    shared = tmp_path_factory.mktemp("shared") / "servers.json"
    shared.write_text(json.dumps({"mcpServers": THEIRS}))
    shared.chmod(0o600)
    SERVERS.symlink_to(shared)
    init()
    assert SERVERS.is_symlink() and "harness-gateway" in shared.read_text() and shared.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(encoding):
    SERVERS.write_bytes(json.dumps({"mcpServers": THEIRS}, indent=4).replace("\n", "\r\n").encode(encoding))
    before = tree()
    init()
    assert wiring.original(data(SERVERS)["mcpServers"]["git"]) == THEIRS["git"]
    undo()
    assert tree() == before


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (SERVERS, '{\n"mcpServers": {},\n}', "line 3"),
        (SERVERS, '{"mcpServers": {"a": {"command": "x"}, "a": {"command": "y"}}}', "'a' appears twice"),
        (SERVERS, '{"mcpServers": {"a": {"command": "x", "args": "-v"}}}', "mcpServers.a.args should be a valid list"),
        (SERVERS, '{"servers": {"a": {"command": "x"}}}', 'under the key "mcpServers"'),
        (SERVERS, '{"mcpServers": {"harness-gate": {"command": "x"}}}', "already has a server named harness-gate"),
        (SETTINGS, "[]", "the top level should be an object"),
        (SETTINGS, '{"hooks": {"Stop": {}}}', "hooks.Stop should be a valid list"),
        (POLICY, "defualt: deny", "defualt"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_nothing_is_written(path, content, cause):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content)
    before = tree()
    with pytest.raises(ConfigError, match=cause):
        init()
    assert tree() == before


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ({"disableAllHooks": True}, "sets disableAllHooks"),
        ({"disabledMcpjsonServers": ["harness-gateway"]}, "disables harness-gateway"),
    ],
)
def test_hooks_that_are_switched_off_are_pointed_out(theirs, content, warning):
    LOCAL.write_text(json.dumps(content))
    assert any(f"settings.local.json {warning}" in line for line in init())


def test_the_home_folder_is_refused(home):
    os.chdir(home)
    with pytest.raises(ConfigError, match="home folder"):
        init()
    assert tree() == {}
