"""Arguments that nobody labelled, read for self-protection as whatever they might be."""

import re
from typing import Any

from harness.policy.arguments import ArgumentFacts, Reach, shell_lines, takes_folders
from harness.policy.locations import MAX_PATH, Access, is_path
from harness.policy.own import OwnFiles
from harness.policy.urls import file_of

_PROSE = re.compile(
    r"(?:^|_)(?:content|text|body|message|answer|query|q|pattern|regex|description|title|subject|summary|reason|prompt"
    r"|question|comment|note|thought|explanation|claim|evidence|plan|todo|string|str)s?$"
)
_RUNS = re.compile(r"(?:^|_)(?:command|cmd|commandline|command_line|script|shell|argv|args)s?$")
_SHELL_TOOL = re.compile(r"(?:^|_)(?:bash|sh|shell|powershell|terminal|tmux|exec|execute|command|cmd)(?:_|$)")
_READING_TOOL = re.compile(r"(?:^|_)(?:read|view|cat|get|list|ls|show|search|find|grep|glob|stat|head|tail)(?:_|$)")
_CHANGING_TOOL = re.compile(r"write|edit|replace|delete|remove|move|rename|save|set|update|create|put|append")
_ABOUT_US = re.compile(r"(?:^|[;&|/(\n]|\b(?:uv|pipx|poetry) run|uvx|sudo|env|-m) *harness |\.phionyx/")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|[-. ]")


def _snake(name: str) -> str:
    return _CAMEL.sub("_", name).lower()


class Guesser:
    """Reads arguments that have no label as whatever they might be: a path, a shell line or a program."""

    def __init__(self, tool: str, facts: ArgumentFacts, writes: bool) -> None:
        name = _snake(tool.rpartition("/")[2])
        labels = [*facts.paths, *facts.reads, *facts.writes, *facts.trees, *facts.urls, *facts.shell, *facts.code]
        self._labelled = {label.replace("[]", "") for label in labels}
        self._runs = bool(_SHELL_TOOL.search(name)) and not facts.shell and not facts.code
        reads = not writes or (_READING_TOOL.search(name) and not _CHANGING_TOOL.search(name))
        self._access = Access("", "see" if reads else "use")
        if not reads and takes_folders(tool):
            self._access = Access("", "edit", below=("*",))
        self._roles: dict[str, str] = {}

    def guess(self, arguments: Any, own: OwnFiles, cwd: str) -> Reach | None:
        reach: Reach | None = None
        waiting: list[tuple[str, Any, Any]] = [
            (k, v, arguments) for k, v in arguments.items() if k not in self._labelled
        ]
        while waiting:
            key, value, holder = waiting.pop()
            if isinstance(value, dict):
                waiting += [(str(name), item, value) for name, item in value.items()]
                continue
            if not isinstance(value, str | list) or not value:
                continue
            role = self._roles.get(key) or self._role(key)
            if role == "shell" and (isinstance(value, str) or isinstance(value[0], str)):
                reach = reach or Reach()
                self._add_command(reach, value, holder)
            elif isinstance(value, list):
                waiting += [(key, item, None) for item in value]
            elif role == "code":
                reach = reach or Reach()
                reach.add_code(value, ".")
                reach.add_line(value)
            elif role != "prose" and len(value) <= MAX_PATH and "\0" not in value:
                path = file_of(value) or value.strip()
                if "://" not in path and is_path(path) and own.may_concern(path, cwd):
                    reach = reach or Reach()
                    reach.accesses.append(self._access._replace(path=path))
                if " " in value and _ABOUT_US.search(value):
                    reach = reach or Reach()
                    reach.add_line(value)
        return reach

    def _role(self, key: str) -> str:
        name = _snake(key)
        role = (
            "shell" if _RUNS.search(name) else "code" if name == "code" else "prose" if _PROSE.search(name) else "any"
        )
        role = (
            "code"
            if self._runs and role in ("any", "prose") and name != "description" and not _is_folder(name)
            else role
        )
        if len(self._roles) < 1000:
            self._roles[key] = role
        return role

    def _add_command(self, reach: Reach, value: Any, holder: Any) -> None:
        siblings = holder if isinstance(holder, dict) else {}
        folder = next(
            (item for key, item in siblings.items() if _is_folder(_snake(key)) and isinstance(item, str)), "."
        )
        lines = shell_lines(value) + (shell_lines(value, each=True) if isinstance(value, list) else [])
        if isinstance(value, str) and isinstance(siblings.get("args"), list):
            lines += shell_lines([value, *siblings["args"]])
        for line in lines:
            if isinstance(line, str):
                reach.add_line(line, folder or ".")


def _is_folder(name: str) -> bool:
    return name in ("cwd", "dir", "directory", "workdir", "working_dir", "working_directory", "folder")
