"""Where things are kept. The names are the RGE ecosystem's."""

import os
import re
import uuid
from pathlib import Path

from harness.errors import ConfigError

SIGNING_KEY = "PHIONYX_MCP_SIGNING_KEY"
VERIFY_KEY = "PHIONYX_MCP_VERIFY_KEY"


def home() -> Path:
    return Path.home() / ".phionyx"


def keys_folder() -> Path:
    return home() / "keys"


def audit_root(given: str | os.PathLike[str] | None = None) -> Path:
    return Path(given or os.environ.get("PHIONYX_MCP_AUDIT_ROOT") or home() / "mcp_audit").expanduser().absolute()


def active_trace_file() -> Path:
    return Path(os.environ.get("PHIONYX_ACTIVE_TRACE_FILE") or home() / "active_trace").expanduser()


def trace_id(from_host: str | None = None) -> str:
    """`PHIONYX_TRACE_ID`, else the host's id, else the active-trace file's, else a new one."""
    chosen = os.environ.get("PHIONYX_TRACE_ID") or from_host
    if not chosen and active_trace_file().is_file():
        chosen = active_trace_file().read_text(encoding="utf-8-sig").strip()
    return folder_name(chosen or f"trace-{uuid.uuid4().hex[:16]}", "trace id")


def folder_name(name: str, what: str) -> str:
    """`name`, if it can only ever be one folder directly under a root."""
    if not re.fullmatch(r"\w[\w.@+=-]{0,199}", name):
        raise ConfigError(f"{name!r} can't be a {what}. Use letters, digits, '_', '-' and '.', with no dot first.")
    return name
