"""Server lists, in `.mcp.json` form."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from harness.errors import ConfigError
from harness.values import map_strings

ServersSource = str | os.PathLike[str] | Mapping[str, Any]
_VARIABLE = re.compile(r"\$\{([\w.]+)(?::-([^}]*))?\}")


class ServerSpec(BaseModel):
    command: str
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None

    def expanded(self, name: str, variables: Mapping[str, str]) -> "ServerSpec":
        """A copy with `${VAR}` and `${VAR:-default}` filled in from `variables` and the environment."""

        def value(match: re.Match[str]) -> str:
            found = variables.get(match[1]) or os.environ.get(match[1]) or match[2]
            if found is None:
                raise ConfigError(f"Server {name!r} needs {match[1]}. Set it, or write ${{{match[1]}:-default}}.")
            return found

        return ServerSpec.model_validate(map_strings(self.model_dump(), lambda text: _VARIABLE.sub(value, text)))


def load_servers(source: ServersSource) -> dict[str, ServerSpec]:
    where = "given as a dict" if isinstance(source, Mapping) else Path(source).absolute()
    try:
        data = source if isinstance(source, Mapping) else json.loads(Path(source).read_bytes())
        return TypeAdapter(dict[str, ServerSpec]).validate_python(data.get("mcpServers", data))
    except (OSError, ValueError, AttributeError) as error:
        form = '{"mcpServers": {"NAME": {"command": "...", "args": []}}}'
        raise ConfigError(f"Can't use the server list {where}: {error}\nIt must be JSON of the form {form}.") from None
