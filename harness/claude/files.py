"""Reading Claude Code's JSON files, and writing files whole or not at all."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from harness.errors import ConfigError
from harness.values import Json


class Shape(BaseModel):
    """Only the parts that the wiring touches are checked."""

    model_config = ConfigDict(strict=True, defer_build=True)


class _Server(Shape):
    type: str = ""
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}


class Servers(Shape):
    mcpServers: dict[str, _Server] = {}


class _HookGroup(Shape):
    hooks: list[dict[str, Any]] = []


class _Permissions(Shape):
    allow: list[str] = []


class Settings(Shape):
    hooks: dict[str, list[_HookGroup]] = {}
    permissions: _Permissions = Field(default_factory=_Permissions)
    enabledMcpjsonServers: list[str] = []
    disabledMcpjsonServers: list[str] = []


def user_folder() -> Path:
    """Where Claude Code keeps the user's settings and transcripts."""
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ConfigError(f"Can't read {path}: {error.strerror}.") from None


def parse(path: Path, content: bytes | None, shape: type[Shape]) -> Json:
    """The data in `content`. A missing or blank file is an empty object."""
    try:
        data: Json = json.loads(content, object_pairs_hook=_unique) if content and content.strip() else {}
        shape.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        should = "Input should be an object" if fault["type"] in ("model_type", "dict_type") else fault["msg"]
        where = ".".join(map(str, fault["loc"])) or "the top level"
        raise ConfigError(f"Can't use {path}: {where} {should.removeprefix('Input ')}.") from None
    except json.JSONDecodeError as error:
        hint = "Claude Code reads plain JSON, with no comments or trailing commas."
        raise ConfigError(f"Can't use {path}, line {error.lineno}, column {error.colno}: {error.msg}. {hint}") from None
    except UnicodeError:
        raise ConfigError(f"Can't use {path}: it isn't UTF-8 text. Save it as UTF-8.") from None
    except ValueError as error:
        raise ConfigError(f"Can't use {path}: {error}") from None
    if shape is Servers and data and "mcpServers" not in data and data.keys() != {"$schema"}:
        raise ConfigError(f'Can\'t use {path}: its servers must be under the key "mcpServers".')
    return data


def load(path: Path, shape: type[Shape]) -> Json:
    return parse(path, read(path), shape)


def dump(data: Json) -> bytes:
    return (json.dumps(data, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def write(path: Path, content: bytes | None, mode: int = 0o644) -> None:
    """Replace the file, or with None remove it. A link is followed, and an existing file keeps its mode."""
    target = path.resolve()
    try:
        if content is None:
            target.unlink(missing_ok=True)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=target.parent, delete=False) as draft:
            draft.write(content)
        if target.exists():
            shutil.copymode(target, draft.name)
        else:
            os.chmod(draft.name, mode)
        os.replace(draft.name, target)
    except OSError as error:
        raise ConfigError(f"Can't write {path}: {error.strerror}.") from None


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    data: Json = {}
    for key, value in pairs:
        if key in data:
            raise ValueError(f"the key {key!r} appears twice in one object, and one would be lost. Remove one.")
        data[key] = value
    return data
