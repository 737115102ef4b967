"""How many calls one run has left."""

import time
from bisect import bisect_right, insort
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache

from harness.policy.call import Finding
from harness.policy.models import Limit

_PASSED = Finding("limits")
UNCOUNTED = "/server/instructions"
"""The gateway governs a server's greeting as a call, but the agent didn't make it."""


class Budgets:
    """Keeps the time of each call that still counts against a limit."""

    def __init__(self, limits: Sequence[Limit]) -> None:
        self._limits = [(limit, list[float]()) for limit in limits]
        self._matching = lru_cache(maxsize=1024)(self._select)

    def check(self, tool: str, now: float | None = None) -> list[Finding]:
        findings = []
        for limit, times in self._matching(tool):
            if limit.per:
                del times[: bisect_right(times, (time.time() if now is None else now) - limit.per)]
            findings.append(_refusal(limit) if len(times) >= limit.calls else _PASSED)
        return findings

    def spend(self, tool: str, now: float) -> None:
        for _, times in self._matching(tool):
            insort(times, now)

    def refund(self, tool: str, spent_at: float) -> None:
        for _, times in self._matching(tool):
            with suppress(ValueError):  # It has already left a rate's window.
                times.remove(spent_at)

    def _select(self, tool: str) -> list[tuple[Limit, list[float]]]:
        if tool.endswith(UNCOUNTED):
            return []
        return [pair for pair in self._limits if any(fnmatchcase(tool, glob) for glob in pair[0].tool)]


def _refusal(limit: Limit) -> Finding:
    allowed = f"{', '.join(limit.tool)} may be called {limit.calls} time{'' if limit.calls == 1 else 's'}"
    if limit.per:
        return Finding("limits", "deny", "rate-limit", f"{allowed} in {limit.per:g} seconds. Try again later.")
    return Finding("limits", "deny", "limit", f"{allowed}.")
