"""The switch that stops a trace: a file in its folder, which every governor looks for before each call."""

import os
from datetime import UTC, datetime
from pathlib import Path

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
