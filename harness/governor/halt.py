"""The switch that stops a trace: a file in its folder, which every governor looks for before each call."""

import os
from datetime import UTC, datetime
from pathlib import Path

from harness import settings
from harness.errors import ConfigError
from harness.evidence.store import INDEX
from harness.governor import files
from harness.policy import Finding


class Halt:
    def __init__(self, trace_folder: Path) -> None:
        self._path = str(trace_folder / ".halt")

    def set(self, reason: str) -> None:
        files.write(Path(self._path), {"reason": reason, "at": datetime.now(UTC).isoformat()})

    def lift(self) -> bool:
        """Let calls run again. False if the trace wasn't halted."""
        try:
            os.unlink(self._path)
        except FileNotFoundError:
            return False
        return True

    def check(self) -> Finding | None:
        if not os.access(self._path, os.F_OK):
            return None
        reason = (files.read(Path(self._path)) or {}).get("reason")
        return Finding("halt", "deny", "halt", f"A person halted this run{f': {reason}' if reason else '.'}")


def trace_folder(root: Path, trace_id: str | None) -> Path:
    """The folder of a trace that exists. Halting a misspelt one would report success and stop nothing."""
    folder = root / (settings.folder_name(trace_id, "trace id") if trace_id else settings.trace_id())
    if (folder / INDEX).exists():
        return folder
    latest = sorted(root.glob(f"*/{INDEX}"), key=lambda index: index.stat().st_mtime, reverse=True)[:5]
    problem = f"{root} has no trace {trace_id}." if trace_id else "Name the trace to halt."
    hint = f" The latest: {', '.join(index.parent.name for index in latest)}." if latest else ""
    raise ConfigError(problem + hint)
