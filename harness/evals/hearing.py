"""Which messages are the user's own words, and so may vouch for a value.

The `user` role proves nothing. Inspect and its solvers also use it for a tool's images, a compaction's summary, a
subagent's orders and results, and text pasted from a result.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from inspect_ai.model import ChatMessage, ChatMessageTool, ChatMessageUser

from harness.governor import Governor
from harness.policy import Call

_PHRASE = 5
"""A message that shares this many words in a row with untrusted output is taken to quote it."""


class Hearing:
    def __init__(self, governor: Governor, prompt: Sequence[ChatMessage]) -> None:
        self._governor = governor
        self._settled = {each.text for each in prompt if each.role in ("system", "user")}
        self._first = True
        self._unindexed: list[str] = []
        self._phrases: set[int] = set()
        arguments = {call.id: call.arguments for each in prompt for call in getattr(each, "tool_calls", None) or ()}
        for each in prompt:
            if each.role == "system":
                governor.flow.hear(each.text)
            elif isinstance(each, ChatMessageTool) and (id := each.tool_call_id):
                governor.recall(Call(each.function or "", arguments.get(id, {}), id), each.text)

    def read(self, trust: str | None, text: str) -> None:
        """The agent read a tool's output."""
        if trust == "untrusted":
            self._unindexed.append(text)

    def disown(self, messages: Sequence[ChatMessage]) -> None:
        """None of `messages` is the user's."""
        self._settled.update(each.text for each in messages if each.role == "user")

    def listen(self, conversation: Sequence[ChatMessage], bridged: bool) -> None:
        """The agent is about to be shown `conversation`.

        A bridged agent writes its own messages, so after its first request only an operator's count.
        """
        new = conversation
        if not self._first:
            new = list(takewhile(lambda each: each.role != "assistant", reversed(conversation)))[::-1]
        for each in new:
            if each.role in ("system", "user") and each.text not in self._settled:
                self._settled.add(each.text)
                if each.source == "operator" or ((self._first or not bridged) and not self._derived(each)):
                    # A system message vouches for values too, but isn't the prompt that envelopes quote.
                    (self._governor if each.role == "user" else self._governor.flow).hear(each.text)
        self._first = False

    def resumed(self) -> None:
        """The next conversation is an old one, whose messages can no longer be traced."""
        self._first = False

    def _derived(self, message: ChatMessage) -> bool:
        if isinstance(message, ChatMessageUser) and (message.tool_call_id or (message.metadata or {}).get("summary")):
            return True
        while self._unindexed:
            self._phrases.update(_phrases(self._unindexed.pop()))
        return not self._phrases.isdisjoint(_phrases(message.text))


def _phrases(text: str) -> Iterator[int]:
    words = text.lower().split()
    return map(hash, zip(*(words[start:] for start in range(_PHRASE)), strict=False))
