"""How many calls one run has left."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from harness.policy import Call, Finding
from harness.policy.models import Limit


class Budgets:
    def __init__(self, limits: Sequence[Limit]) -> None:
        self._limits = limits
        self._spent: Counter[int] = Counter()

    def check(self, call: Call) -> Iterator[Finding]:
        for index, limit in self._matching(call):
            if self._spent[index] >= limit.calls:
                yield Finding("limits", "deny", "limit", f"{', '.join(limit.tool)} may be called {limit.calls} times.")
            else:
                yield Finding("limits")

    def spend(self, call: Call) -> None:
        self._spent.update(index for index, _ in self._matching(call))

    def _matching(self, call: Call) -> list[tuple[int, Limit]]:
        return [pair for pair in enumerate(self._limits) if any(fnmatchcase(call.tool, glob) for glob in pair[1].tool)]
