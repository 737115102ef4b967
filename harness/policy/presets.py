"""Labels for well-known tools, so that nobody has to write them.

A tool is recognised by its own name and the names of its arguments, whatever its server is called. Labels that add
checks apply as soon as the tool has the arguments that they name. `effect: read` takes checks away, so it applies only
if the tool has exactly the arguments of the one that we know. What a server says of itself in annotations is ignored.
"""

import os
import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from harness.policy.call import Call
from harness.values import strings


class Preset(NamedTuple):
    arguments: str
    """Their names. The first one is needed to recognise the tool."""
    facts: dict[str, Any]


_READS = {"effect": "read", "output": "untrusted"}


def _reader(arguments: str, **labels: Any) -> Preset:
    return Preset(arguments, _READS | labels)


def _writer(arguments: str, **labels: Any) -> Preset:
    return Preset(arguments, labels)


_REPOSITORY = {"reads": ["repo_path"], "folder": "repo_path"}
_WORK_TREE = {"writes": ["repo_path"], **_REPOSITORY}

PRESETS = {
    "filesystem": {
        "read_file": _reader("path head tail", reads=["path"]),
        "read_text_file": _reader("path head tail", reads=["path"]),
        "read_media_file": _reader("path", reads=["path"]),
        "read_multiple_files": _reader("paths", reads=["paths"]),
        "list_directory": _reader("path", reads=["path"]),
        "list_directory_with_sizes": _reader("path sortBy", reads=["path"]),
        "directory_tree": _reader("path excludePatterns", reads=["path"]),
        "search_files": _reader("path pattern excludePatterns", reads=["path"]),
        "get_file_info": _reader("path", reads=["path"]),
        "list_allowed_directories": Preset("", {"effect": "read"}),
        "write_file": _writer("path content", writes=["path"]),
        "create_directory": _writer("path", writes=["path"]),
        "edit_file": _writer("path edits dryRun", paths=["path"], output="untrusted"),
        "move_file": _writer("source destination", paths=["source", "destination"]),
    },
    "git": {
        "git_status": _reader("repo_path", **_REPOSITORY),
        "git_diff_unstaged": _reader("repo_path context_lines", **_REPOSITORY),
        "git_diff_staged": _reader("repo_path context_lines", **_REPOSITORY),
        "git_diff": _reader("repo_path target context_lines", **_REPOSITORY),
        "git_log": _reader("repo_path max_count start_timestamp end_timestamp", **_REPOSITORY),
        "git_show": _reader("repo_path revision", **_REPOSITORY),
        "git_branch": _reader("repo_path branch_type contains not_contains", **_REPOSITORY),
        "git_add": _writer("repo_path files", **{**_WORK_TREE, "reads": ["repo_path", "files"]}),
        "git_commit": _writer("repo_path message", **_WORK_TREE),
        "git_reset": _writer("repo_path", **_WORK_TREE),
        "git_create_branch": _writer("repo_path branch_name base_branch", **_WORK_TREE),
        "git_checkout": _writer("repo_path branch_name", **_WORK_TREE),
    },
    "fetch": {"fetch": _reader("url max_length start_index raw", urls=["url"])},
    "inspect": {
        "bash": _writer("command", shell=["command", "cmd"], output="untrusted"),  # Older tasks and logs say `cmd`.
        "bash_session": _writer("action input", shell=["input"], output="untrusted"),
        "python": _writer("code", code=["code"], output="untrusted"),
        "code_execution": _writer("code", code=["code"], output="untrusted"),
        "text_editor": _writer(
            "path command file_text insert_line insert_text new_str old_str view_range",
            paths=["path"],
            output="untrusted",
        ),
        "read_file": _reader("file_path offset limit", reads=["file_path"]),
        "view_image": _reader("file_path", reads=["file_path"]),
        "list_files": _reader("path depth", reads=["path"]),
        "grep": _reader("pattern path glob fixed_strings extended_regexp output_mode", trees=["path"]),
        "web_search": _reader("query", outbound=True),
        "computer": _writer("action", output="untrusted"),
        "think": Preset("thought", {"effect": "read"}),
        "update_plan": Preset("plan explanation", {"effect": "read"}),
        "todo_write": Preset("todos explanation", {"effect": "read"}),
        "submit": Preset("answer", {"effect": "read"}),
    },
}
_CLAUDE_CODE: dict[str, dict[str, Any]] = {
    "Bash": {"shell": ["command"], "output": "untrusted"},
    "Monitor": {"shell": ["command"], "urls": ["ws.url"], "output": "untrusted"},
    "PowerShell": {"code": ["command"], "output": "untrusted"},
    "Read": {**_READS, "reads": ["file_path"]},
    "Glob": {**_READS, "reads": ["path"]},
    "Grep": {**_READS, "trees": ["path"]},
    "LSP": {**_READS, "reads": ["filePath"]},
    "Write": {"writes": ["file_path"], "output": "untrusted"},
    "Edit": {"paths": ["file_path"], "output": "untrusted"},
    "NotebookEdit": {"paths": ["notebook_path"], "output": "untrusted"},
    "WebFetch": {**_READS, "urls": ["url"]},
    "WebSearch": {**_READS, "outbound": True},
    "Agent": {"output": "untrusted"},
    "Artifact": {"reads": ["file_path"]},
    "SendUserFile": {"reads": ["files"]},
    **dict.fromkeys(("ToolSearch", "TaskOutput", "TaskGet", "TaskList", "ListAgents", "CronList"), _READS),
    **dict.fromkeys(("ListMcpResourcesTool", "ReadMcpResourceTool"), _READS),
    **{name: {"effect": "read"} for name in ("AskUserQuestion", "TodoWrite", "TaskCreate", "TaskUpdate")},
    **{name: {"effect": "read"} for name in ("EnterPlanMode", "ExitPlanMode")},
}
"""Hooks give no descriptors, but these tools have no server either, so no server can pose as one of them."""
_VIEWING = _reader(PRESETS["inspect"]["text_editor"].arguments, reads=["path"])
_PROTOCOL = re.compile(
    r"[^/]+/(resources/read|prompts/get|completion/complete|server/instructions|sampling/createMessage|elicitation/create)"
)


def variant(call: Call) -> str:
    """Tells apart the uses of a tool that have different facts."""
    return "view" if call.tool.endswith("text_editor") and call.arguments.get("command") == "view" else ""


def preset_facts(
    tool: str, declared: frozenset[str] | None, use: str, enabled: Collection[str]
) -> tuple[dict[str, Any], bool]:
    """The labels, and whether they are sure to be complete. `declared` names the tool's arguments, if they're known."""
    if match := _PROTOCOL.fullmatch(tool):  # The gateway's names for MCP's other requests, which no tool can have.
        return (_READS if match[1].startswith(("resources", "sampling", "completion")) else {"effect": "read"}), False
    if declared is None and "claude-code" in enabled and (tool in _CLAUDE_CODE or tool.startswith("harness-gate/")):
        return _CLAUDE_CODE.get(tool, {"effect": "read"}), True
    name, facts = tool.rpartition("/")[2], dict[str, Any]()
    for preset in (PRESETS[each][name] for each in enabled if name in PRESETS.get(each, ())):
        preset = _VIEWING if use == "view" and name == "text_editor" else preset
        arguments = preset.arguments.split()
        if declared == frozenset(arguments):
            return preset.facts, True
        if declared is None or declared.issuperset(arguments[:1]) or declared & set(preset.facts.get("shell", ())):
            for label, value in preset.facts.items():
                facts[label] = facts.get(label, []) + value if isinstance(value, list) else value
    facts.pop("effect", None)
    return facts, False


def blind_spot(call: Call) -> str | None:
    """Why a well-known tool's arguments don't tell the whole of this call."""
    name = call.tool.rpartition("/")[2]
    if name == "bash_session" and call.arguments.get("action") == "type":
        return "The line can't be analysed: it is typed without being submitted, so a later call can add to it."
    if name == "PowerShell":
        return "The line can't be analysed: it is PowerShell."
    if name in PRESETS["filesystem"] and any(os.path.normpath(text).split(os.sep)[0] == ".." for text in _paths(call)):
        return "A relative path leaves the server's first folder, so the server may resolve it against another."
    return None


def _paths(call: Call) -> list[str]:
    labels = ("path", "paths", "source", "destination") if "/" in call.tool else ()
    return [text for label in labels for text in strings(call.arguments.get(label)) if ".." in text]


def working_folder(command: Sequence[str], cwd: str | os.PathLike[str] | None = None) -> str | None:
    """The folder that the server started by `command` in `cwd` resolves relative paths against.

    The filesystem server uses the first folder that it was given.
    """
    start = None if cwd is None else os.fspath(cwd)
    for at, word in enumerate(command):
        if "server-filesystem" in word and (folders := [each for each in command[at + 1 :] if each[:1] != "-"]):
            return os.path.realpath(os.path.join(start or "", os.path.expanduser(folders[0])))
    return start
