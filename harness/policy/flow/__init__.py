"""Where one agent's values came from."""

from collections.abc import Iterator
from typing import Any

import re2

from harness.policy.call import Call, Finding
from harness.policy.flow.labels import FlowFacts, FlowSections
from harness.values import portable, strings

__all__ = ["Flow", "FlowFacts", "FlowSections"]

_WORD = re2.compile(r"[\w@.+/:-]*\w")


def _words(value: Any) -> list[str]:
    return [word for text in strings(portable(value)) for word in _WORD.findall(text.lower())]


class Flow:
    def __init__(self, sections: FlowSections) -> None:
        self._trusted: set[str] = set()
        self._untrusted: dict[str, str] = {}

    def hear(self, text: str) -> None:
        """The user said `text`."""
        self._trusted.update(_words(text))

    def observe(self, call: Call, facts: FlowFacts, output: Any) -> None:
        """The agent is about to read `output`."""
        if facts.output == "trusted":
            self._trusted.update(word for word in _words(output) if word not in self._untrusted)
        else:
            for word in _words(output):
                self._untrusted.setdefault(word, f"{call.tool} (call {call.id})")

    def check(self, call: Call, facts: FlowFacts, writes: bool) -> Iterator[Finding]:
        for word in _words([call.arguments.get(name) for name in facts.targets]):
            if word in self._untrusted and word not in self._trusted:
                reason = f"{word} came only from untrusted output of {self._untrusted[word]}."
                yield Finding("flow", "ask", "untrusted-target", reason)
            else:
                yield Finding("flow")
