"""Server lists, as Claude Code, Claude Desktop, Cursor and VS Code write them.

A list may hold credentials, so no message here quotes a value that a variable or a header supplied.
"""

import difflib
import json
import os
import re
import shlex
import shutil
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from harness import settings
from harness.errors import ConfigError
from harness.gateway import limits
from harness.values import Json, map_strings

ServersSource = str | os.PathLike[str] | Mapping[str, Any]
TOKENS = "HARNESS_SERVE_TOKENS"
WITHHELD = (settings.SIGNING_KEY, TOKENS)
"""Variables that no server gets, whatever its entry says."""

_FORM = '{"mcpServers": {"NAME": {"command": "...", "args": ["..."]}}}'
_VARIABLE = re.compile(r"\$\{((?:env:|input:)?[\w./-]+?)(?::-([^}]*))?\}")
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_CREDENTIAL = re.compile(r"(?i)(token|key|secret|passw(or)?d|auth(orization)?|credentials?|cookie|(\b|_)(pat|pass))$")
_SYNONYMS = {"transport": "type", "transportType": "type", "serverUrl": "url", "httpUrl": "url"}
_WAYS = {"command", "url", "serverUrl", "httpUrl"}
_TYPES = {"stdio": "stdio", "local": "stdio", "http": "http", "streamablehttp": "http", "sse": "sse"}


class ServerSpec(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, coerce_numbers_to_str=True, frozen=True)

    type: Literal["stdio", "http", "sse"] = "stdio"
    command: str = Field("", repr=False)
    args: list[str] = Field([], repr=False)
    env: dict[str, str] = Field({}, repr=False)
    cwd: str = Field(".", repr=False)
    url: str = Field("", repr=False)
    headers: dict[str, str] = Field({}, repr=False)
    inherit_env: bool = False
    """Give the server this process's whole environment, not only the harmless part."""
    shared: bool = False
    """In Inspect, start once for the eval."""
    sandbox: bool | str = False
    """In Inspect, run in the sample's default or named sandbox."""
    timeout_seconds: float = Field(limits.CALL_SECONDS, gt=0)
    start_seconds: float = Field(limits.START_SECONDS, gt=0)
    supplied: dict[str, str] = Field({}, repr=False)
    """The variables that were filled in."""

    @property
    def per_sample(self) -> bool:
        return "${store." in self.model_dump_json()

    def for_sample(self, name: str, store: Mapping[str, Any]) -> "ServerSpec":
        """A copy with each `${store.KEY}` filled in."""

        def value(match: re.Match[str]) -> str:
            key = match[1].removeprefix("store.")
            if key == match[1]:
                return match[0]
            if key not in store and match[2] is None:
                raise ConfigError(f"Server {name!r} needs {key!r} in the sample's store. Set it in the task's setup.")
            return str(store.get(key, match[2]))

        return ServerSpec.model_validate(map_strings(self.model_dump(), lambda text: _VARIABLE.sub(value, text)))

    def credentials(self) -> set[str]:
        """The values that their names mark as credentials. Short ones and plain words would match ordinary text."""
        named = [*self.env.items(), *self.headers.items(), *self.supplied.items()]
        found = {value.rpartition(" ")[2] for name, value in named if _CREDENTIAL.search(name)}
        found |= {match for _, value in [*named, ("", self.url)] for match in re.findall(r"://[^/:]*:([^/]+)@", value)}
        return {each for each in found if len(each) >= (16 if each.isalpha() else 8) and not os.path.exists(each)}

    def missing(self) -> str | None:
        """What stops a local server from starting, as far as can be told without starting it."""
        if self.type != "stdio" or self.sandbox:
            return None
        folder_known, command_known = "${store." not in self.cwd, "${store." not in self.command
        if folder_known and not os.path.isdir(self.cwd):
            return f"its folder {self.unfilled(self.cwd)} doesn't exist. Create it, or correct `cwd`."
        relative = bool(os.path.dirname(self.command)) and not os.path.isabs(self.command)
        command = os.path.join(self.cwd, self.command) if relative else self.command
        if command_known and (folder_known or not relative) and not shutil.which(command, path=self.env.get("PATH")):
            return f"its command {self.unfilled(self.command)!r} wasn't found. Install it, or give its full path."
        return None

    def unfilled(self, text: str, least: int = 4) -> str:
        """`text` with variables' names back in place of their values of `least` characters or more."""
        for name, value in self.supplied.items():
            if len(value) >= least:
                text = text.replace(value, f"${{{name}}}")
        return text


def where(source: ServersSource) -> str:
    return "given as a dict" if isinstance(source, Mapping) else str(Path(source).expanduser().absolute())


def load_servers(source: ServersSource, unset: Literal["refuse", "keep"] = "refuse") -> dict[str, ServerSpec]:
    """The enabled servers of a list, with variables filled in. `unset="keep"` leaves an unset one as text."""
    path = None if isinstance(source, Mapping) else Path(where(source))
    servers: dict[str, ServerSpec] = {}
    try:
        for name, entry in _entries(_read(path) if path else source).items():
            try:
                spec = _server(entry, path, unset)
            except ValueError as error:
                raise ValueError(f"server {name!r}: {_explain(error)}") from None
            key = str(name).replace("/", "_")  # A slash parts the server from the tool in a policy.
            if key in servers or not key:
                raise ValueError(f"server {name!r} needs a name of its own.")
            if spec and not (path and _serves(spec, path)):
                servers[key] = spec
    except OSError as error:
        problem = f"{error.strerror}. Give the path of a JSON file of the form {_FORM}."
    except ValueError as error:
        problem = str(error)
    else:
        return servers
    raise ConfigError(f"Can't use the server list {where(source)}: {problem}")


def _read(path: Path) -> Any:
    def blank(match: re.Match[str]) -> str:
        return match[1] or re.sub(r"[^\r\n]", " ", match[0])

    def unique(pairs: list[tuple[str, Any]]) -> Json:
        pairs = [pair for pair in pairs if not pair[0].startswith("//")]  # A common way to write a note in JSON.
        if twice := [key for key, uses in Counter(key for key, _ in pairs).items() if uses > 1]:
            raise ValueError(f"{twice[0]!r} is given twice. Remove or rename one.")
        return dict(pairs)

    data = path.read_bytes()
    try:
        text = data.decode(json.detect_encoding(data))
        return json.loads(_LAST_COMMA.sub(blank, _COMMENT.sub(blank, text)), object_pairs_hook=unique)
    except RecursionError:
        raise ValueError(f"it is nested too deep. Write JSON like {_FORM}.") from None
    except UnicodeDecodeError:
        raise ValueError("it isn't UTF-8 text. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}, column {error.colno}: {error.msg}. Write JSON like {_FORM}.") from None


def _entries(data: Any) -> Mapping[str, Any]:
    match data:
        case {"mcpServers": Mapping() as found} | {"servers": Mapping() as found}:
            return found
        case {"mcp": {"servers": Mapping() as found}}:
            return found
        case Mapping() if any(isinstance(each, Mapping) and each.keys() & _WAYS for each in data.values()):
            return data
    raise ValueError(f"it lists no servers. Write it like {_FORM}.")


def _server(given: Any, path: Path | None, unset: str) -> ServerSpec | None:
    if not isinstance(given, Mapping):
        raise ValueError('its entry must be an object, with a "command" or a "url".')
    if str(given.get("disabled")).lower() == "true" or str(given.get("enabled")).lower() == "false":
        return None
    entry = {_SYNONYMS.get(key, str(key)): _plain(value) for key, value in given.items() if value is not None}
    known = [
        *(field.alias or name for name, field in ServerSpec.model_fields.items()),
        "disabled",
        "envFile",
        "timeout",
    ]
    for key in entry.keys() - {*known, "enabled"}:  # Hosts add keys of their own, so only a near miss is an error.
        for near in difflib.get_close_matches(key.lower(), [each.lower() for each in known], 1, 0.8):
            raise ValueError(f"unknown key {key!r}. Did you mean {next(k for k in known if k.lower() == near)!r}?")
    if isinstance(entry.get("args"), str):
        if re.search(r"\s", entry["args"].strip()):
            raise ValueError('`args` is one string with spaces in it. Write a list: ["first", "second"].')
        entry["args"] = entry["args"].split()
    supplied: dict[str, str] = {}
    fill = _filler(path, supplied, unset)
    for key in entry.keys() & {"command", "args", "env", "cwd", "url", "headers", "envFile"}:
        entry[key] = map_strings(entry[key], fill)
    for key in entry.keys() & {"env", "headers"}:
        if isinstance(entry[key], dict):
            pairs = [(name, value) for name, value in entry[key].items() if value is not None]
            entry[key] = {name: json.dumps(value) if isinstance(value, bool) else value for name, value in pairs}
    if "envFile" in entry:
        entry["env"] = {**_env_file(str(entry["envFile"])), **dict(entry.get("env", {}))}
    if isinstance(timeout := entry.get("timeout"), int | float):  # Some hosts count seconds, others milliseconds.
        entry.setdefault("timeoutSeconds", timeout / 1000 if timeout >= 1000 else timeout)
    entry |= _transport(entry)
    if isinstance(cwd := entry.get("cwd", "."), str) and not entry.get("sandbox") and not cwd.startswith("${store."):
        entry["cwd"] = os.path.abspath(os.path.expanduser(cwd))
    spec = ServerSpec.model_validate({**entry, "supplied": supplied})
    for name, value in spec.headers.items():
        if not (re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) and re.fullmatch(r"[\t -~]*", value.strip())):
            raise ValueError(f"its header {name!r} holds a character that HTTP doesn't allow there. Remove it.")
    if spec.shared and (spec.sandbox or spec.per_sample):
        raise ValueError("a shared server can't use one sample's sandbox or store. Remove `shared`.")
    return spec


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _transport(entry: Json) -> Json:
    command, url, args = entry.get("command"), str(entry.get("url", "")).strip(), entry.get("args", [])
    if bool(command) == bool(url):
        raise ValueError('give either a "command" or a "url".')
    usual = "stdio" if command else "sse" if urlsplit(url).path.rstrip("/").endswith("/sse") else "http"
    kind = _TYPES.get(re.sub(r"[\s_-]", "", str(entry.get("type", usual))).lower())
    if kind is None or (kind == "stdio") != bool(command):
        raise ValueError('`type` must be "stdio" with a command, or "http" or "sse" with a url.')
    if url:
        if not re.match(r"(?i)https?://[^/]|\$\{", url) or entry.get("sandbox"):
            raise ValueError("`url` must start with http:// or https://, and can't go with `sandbox`.")
        return {"type": kind, "url": url}
    if isinstance(command, str):
        command = os.path.expanduser(command.strip())
        whole_line = " " in command and not args and not os.path.exists(command)
        line = command.replace("\\", "\\\\") if os.name == "nt" else command
        command = shlex.split(line) if whole_line else [command]
    if not (command and isinstance(command, list) and isinstance(args, list)):
        raise ValueError("`command` must be a string, and `args` a list of strings.")
    return {"type": kind, "command": command[0], "args": [*command[1:], *args]}


def _filler(path: Path | None, supplied: dict[str, str], unset: str) -> Callable[[str], str]:
    folder = path.parent if path else Path.cwd()
    folder = folder.parent if folder.name in (".vscode", ".cursor") else folder
    editor = {"workspaceFolder": str(folder), "workspaceFolderBasename": folder.name, "userHome": str(Path.home())}
    editor |= {"pathSeparator": os.sep, "/": os.sep}

    def value(match: re.Match[str]) -> str:
        name, default = match[1].removeprefix("env:"), match[2]
        if name.startswith("store.") or name in editor:
            return editor.get(name, match[0])
        if name.startswith("input:"):
            name = re.sub(r"\W", "_", name.removeprefix("input:")).upper()
        if name.upper() in WITHHELD:
            raise ValueError(f"no server may have {name}. Remove it from the entry.")
        found = os.environ.get(name)
        if found:
            supplied[name] = found
        elif found is None and default is None and unset == "refuse":
            raise ValueError(f"{name} isn't set. Set it in the environment, or write ${{{name}:-default}}.")
        return found or (default if default is not None else match[0] if found is None else found)

    return lambda text: _VARIABLE.sub(value, text)


def _env_file(name: str) -> dict[str, str]:
    from dotenv import dotenv_values

    if not os.path.isfile(name):
        raise ValueError(f"its envFile {name} doesn't exist. Create it, or remove `envFile`.")
    values = dotenv_values(name, encoding="utf-8-sig", interpolate=False)
    return {key: value for key, value in values.items() if value is not None}


def _serves(spec: ServerSpec, path: Path) -> bool:
    """Whether this entry is the gateway over this very list, which would start itself without end."""
    given = (Path(spec.cwd, arg.removeprefix("--config=")) for arg in spec.args)
    return "serve" in spec.args and any(os.path.realpath(each) == os.path.realpath(path) for each in given)


def _explain(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    return f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}."
