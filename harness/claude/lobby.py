"""Governing what servers say before there is a conversation.

Claude Code connects to its servers, and reads their instructions and tools, before any hook names the conversation and
so the trace. That traffic is governed as usual, in a chain that is thrown away, and the conversation records it.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

from harness.evidence.envelope import stamp
from harness.evidence.store import Chain
from harness.governor import Governor, Pins
from harness.policy import Call, Policy
from harness.values import Json


class Lobby:
    def __init__(self, policy: Policy, pins: Pins, conversation: Callable[[], Governor | None]) -> None:
        self._conversation = conversation
        self._waiting: list[Json] = []
        self._folder = tempfile.TemporaryDirectory(prefix="harness-", ignore_cleanup_errors=True)
        chain = Chain("start-up", Path(self._folder.name))
        self.governor = Governor(policy, chain, "start-up", "gateway", pins=pins, listener=self._keep)

    def hand_over(self) -> None:
        while self._waiting and (governor := self._conversation()):
            envelope = self._waiting.pop(0)
            own, reasoning, text = stamp(envelope), envelope["reasoning"], envelope["output"]["text"]
            action, verdict = reasoning["model_proposed_action"], reasoning["runtime_decision"]
            facts = {"at": envelope["subject"]["timestamp_utc"], "request": action}
            governor.record("start-up", reasoning["decision_reason"], verdict=verdict, text=text, facts=facts)
            if action and text:
                governor.recall(Call(action["tool"], action["arguments"], own["call"]), text)

    def close(self) -> None:
        self.governor.run.chain.close()
        self._folder.cleanup()

    def _keep(self, envelope: Json) -> None:
        if stamp(envelope)["kind"] not in ("open", "release"):
            self._waiting.append(envelope)
            self.hand_over()
