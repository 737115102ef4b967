"""How the gate's server learns which conversation a call belongs to.

A server outlives `/clear`, so the session id in its environment goes stale. The hook that runs before each call knows
the right trace, and leaves it under the call's id, which the server is given too.
"""

from pathlib import Path

from harness import settings
from harness.values import digest


def introduce(tool_use_id: str, trace_id: str) -> None:
    note = _note(tool_use_id)
    note.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    note.write_text(trace_id, encoding="utf-8")


def introduced(tool_use_id: str) -> str | None:
    """The call's trace. It can be asked for once."""
    try:
        trace_id = _note(tool_use_id).read_text(encoding="utf-8")
    except FileNotFoundError:
        return None
    _note(tool_use_id).unlink(missing_ok=True)
    return settings.folder_name(trace_id, "trace id")


def _note(tool_use_id: str) -> Path:
    return settings.home() / "gate" / digest(tool_use_id).partition(":")[2]
