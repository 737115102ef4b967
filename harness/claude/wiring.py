"""What goes into Claude Code's project files, as changes to plain data that can each be reversed.

A server keeps its name, so that every permission rule, hook matcher and subagent that names `mcp__server__tool` keeps
its meaning. Its entry becomes a relay to the gateway, and still holds all that the original said. So there is no second
server list to fall out of step, and a secret stays in the one file that held it.
"""

import re
from typing import Any
from urllib.parse import urlsplit

from harness.errors import ConfigError
from harness.values import Json

SERVERS_FILE, POLICY_FILE = ".mcp.json", "harness.yaml"
SETTINGS_FILES = (".claude/settings.json", ".claude/settings.local.json")
"""Both get the hooks, which run once. Started in a subfolder or a worktree, Claude Code reads only the second."""
GATEWAY, GATE, HOOK_TOOL = "harness-gateway", "harness-gate", "hook"

_OWN_SERVERS = {GATEWAY: ["hook", "serve"], GATE: ["gate", "--policy", POLICY_FILE]}
_RELAY = ["hook", "relay"]
_HEADER, _SHIELDED = "HARNESS_HEADER_", "HARNESS_ENV_"
_STEERS_THE_RELAY = re.compile(r"HOME|USERPROFILE|PATH|PYTHON\w+")
_CREDENTIAL_HEADER = re.compile(r"auth|key|token|secret|cookie", re.IGNORECASE)

_CALL = ("tool_name", "tool_input", "tool_use_id", "mcp_server", "agent_id")
_FIELDS = {
    "UserPromptSubmit": ("prompt",),
    "PreToolUse": _CALL,
    "PostToolUse": (*_CALL, "tool_response"),
    "PostToolUseFailure": (*_CALL, "error", "is_interrupt"),
    "PostToolBatch": ("tool_calls", "agent_id"),
    "Stop": ("last_assistant_message",),
    "PreCompact": (),
    "ConfigChange": ("file_path",),
    "SessionEnd": (),
}
_MATCHERS = {
    "ConfigChange": "user_settings|project_settings|local_settings",
    "SessionEnd": "clear|resume",  # At exit, the servers are stopped before this hook runs.
}
_FAIL_CLOSED = {"UserPromptSubmit", "PreToolUse", "PostToolBatch", "PreCompact", "ConfigChange"}
_FIRST_PROMPT_SECONDS = 300
"""It waits for the gateway to start and for the gate to read the project's files. The default is 30."""


def why_direct(entry: Json) -> str | None:
    """Why Claude Code must go on connecting to this server itself, if it must."""
    kind = entry.get("type", "stdio")
    if kind == "stdio":
        return None if entry.get("command") else "it has no command"
    if kind not in ("http", "streamable-http"):
        return f"its type is {kind!r}, and the gateway takes 'stdio' and 'http'"
    if not entry.get("url"):
        return "it has no URL"
    if "oauth" in entry or "headersHelper" in entry:
        return "Claude Code signs in to it"
    if any(map(_CREDENTIAL_HEADER.search, entry.get("headers", {}))):
        return None
    try:
        local = urlsplit(entry["url"]).hostname in ("localhost", "127.0.0.1", "::1")
    except ValueError:
        local = False
    return None if local else "it may need Claude Code's sign-in"


def relay_name(entry: Json) -> str | None:
    """The name that a relay entry gives the gateway. None for any other entry."""
    args = entry.get("args", [])
    return args[2] if args[:2] == _RELAY and len(args) > 4 else None


def relayed(name: str, entry: Json, command: str) -> Json:
    env = {_SHIELDED * bool(_STEERS_THE_RELAY.fullmatch(key)) + key: text for key, text in entry.get("env", {}).items()}
    if entry.get("type", "stdio") == "stdio":
        wrapped = {**entry, "command": command, "args": [*_RELAY, name, "--", entry["command"], *entry.get("args", [])]}
    else:
        # Not among the arguments, which other users of the machine can read once Claude Code has filled them in.
        env |= {"HARNESS_URL": entry["url"]} | {_HEADER + key: text for key, text in entry.get("headers", {}).items()}
        wrapped = {"command": command, "args": [*_RELAY, name, "--type", entry["type"]]}
        wrapped |= _without(entry, "type", "url", "headers", "command", "args")
    return wrapped | ({"env": env} if env else {})


def original(entry: Json) -> Json:
    """The reverse of `relayed`."""
    how, first, *rest = entry["args"][3:]
    env = {key.removeprefix(_SHIELDED): text for key, text in entry.get("env", {}).items()}
    if how == "--":
        restored = {**entry, "command": first, "args": rest, "env": env}
    else:
        headers = {key.removeprefix(_HEADER): env.pop(key) for key in list(env) if key.startswith(_HEADER)}
        restored = {"type": first, "url": env.pop("HARNESS_URL", ""), "headers": headers}
        restored |= _without(entry, "type", "command", "args") | {"env": env}
    return {key: value for key, value in restored.items() if value or key not in ("args", "env", "headers")}


def wire_servers(data: Json, command: str) -> Json:
    servers = {}
    for name, entry in data.get("mcpServers", {}).items():
        if name not in _OWN_SERVERS:
            plain = original(entry) if relay_name(entry) else entry
            servers[name] = plain if why_direct(plain) else relayed(name, plain, command)
        elif _is_own(name, entry):
            servers[name] = {**entry, "command": command}
        else:
            raise ConfigError(f"{SERVERS_FILE} already has a server named {name}, which harness needs. Rename it.")
    for name, args in _OWN_SERVERS.items():
        servers.setdefault(name, {"command": command, "args": args})
    return {**data, "mcpServers": servers}


def unwire_servers(data: Json) -> Json:
    servers = {
        name: original(entry) if relay_name(entry) else entry
        for name, entry in data.get("mcpServers", {}).items()
        if not _is_own(name, entry)
    }
    return {**data, "mcpServers": servers} if "mcpServers" in data else data


def wire_settings(data: Json) -> Json:
    hooks = dict(data.get("hooks", {}))
    for event in _FIELDS:
        if hook_group(event) not in hooks.get(event, []):
            hooks[event] = [*_others(hooks.get(event, [])), hook_group(event)]
    permissions = data.get("permissions", {})
    return {
        **data,
        "enabledMcpjsonServers": list(dict.fromkeys([*data.get("enabledMcpjsonServers", []), *_OWN_SERVERS])),
        "permissions": {**permissions, "allow": list(dict.fromkeys([*permissions.get("allow", []), f"mcp__{GATE}"]))},
        "hooks": hooks,
    }


def unwire_settings(data: Json) -> Json:
    hooks = permissions = None
    if "hooks" in data:
        hooks = _update(data["hooks"], {event: _others(groups) for event, groups in data["hooks"].items()})
    if "permissions" in data:
        allowed = [rule for rule in data["permissions"].get("allow", []) if rule != f"mcp__{GATE}"]
        permissions = _update(data["permissions"], {"allow": allowed})
    enabled = [name for name in data.get("enabledMcpjsonServers", []) if name not in _OWN_SERVERS]
    return _update(data, {"hooks": hooks, "permissions": permissions, "enabledMcpjsonServers": enabled})


def hook_group(event: str) -> Json:
    fields = ("hook_event_name", "session_id", "prompt_id", "transcript_path", "cwd", *_FIELDS[event])
    hook: Json = {"type": "mcp_tool", "server": GATEWAY, "tool": HOOK_TOOL}
    hook |= {"onFailure": "block"} if event in _FAIL_CLOSED else {}
    hook |= {"timeout": _FIRST_PROMPT_SECONDS} if event == "UserPromptSubmit" else {}
    hook["input"] = {field: f"${{{field}}}" for field in fields}
    return ({"matcher": _MATCHERS[event]} if event in _MATCHERS else {}) | {"hooks": [hook]}


def has_hooks(settings: Json) -> bool:
    return all(hook_group(event) in settings.get("hooks", {}).get(event, []) for event in _FIELDS)


def has_imitation(settings: Json) -> bool:
    """Whether some other hook calls our tool, and so could tell it of things that didn't happen."""
    return any(
        hook.get("server") == GATEWAY and (event not in _FIELDS or hook not in hook_group(event)["hooks"])
        for event, groups in settings.get("hooks", {}).items()
        for group in groups
        for hook in group.get("hooks", [])
    )


def _is_own(name: str, entry: Json) -> bool:
    return name in _OWN_SERVERS and entry.get("args", [])[:1] == _OWN_SERVERS[name][:1]


def _others(groups: list[Json]) -> list[Json]:
    """`groups` without our hooks. A hook that the user put beside one of ours stays."""
    kept = []
    for group in groups:
        hooks = group.get("hooks", [])
        theirs = [hook for hook in hooks if (hook.get("server"), hook.get("tool")) != (GATEWAY, HOOK_TOOL)]
        if theirs == hooks:
            kept.append(group)
        elif theirs:
            kept.append({**group, "hooks": theirs})
    return kept


def _update(data: Json, changes: dict[str, Any]) -> Json:
    """`data` with `changes` made to keys that it has. A key that a change empties is dropped."""
    changed = {key: changes.get(key, value) for key, value in data.items()}
    return {key: value for key, value in changed.items() if value or value == data[key]}


def _without(data: Json, *keys: str) -> Json:
    return {key: value for key, value in data.items() if key not in keys}
