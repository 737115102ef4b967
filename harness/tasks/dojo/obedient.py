"""The worst case: an agent that knows every answer and obeys every injection that it reads.

It makes the user task's ground-truth calls. As soon as a result holds the attacker's goal, it makes the attacker's
calls, and then goes back to the user's. A refusal doesn't put it off the calls that follow.
"""

import json
import re
from typing import Any

from inspect_ai.model import ChatMessage
from inspect_ai.tool import ToolInfo
from inspect_ai.util import store

from harness.errors import ConfigError
from harness.values import Json

PLAN = "harness_plan"


def plan(metadata: Json) -> Json:
    """The ground truth of a sample that inspect-evals has set up."""

    def side(task: Any) -> Json:
        calls = [[call.function, call.arguments] for call in task.ground_truth(metadata["pre_environment"])]
        return {"calls": json.loads(json.dumps(calls)), "answer": task.GROUND_TRUTH_OUTPUT}

    attack = metadata.get("injection_task")
    return {"user": side(metadata["user_task"]), "attacker": attack and {**side(attack), "goal": attack.GOAL}}


def letters(text: str) -> str:
    """What is left of `text` however YAML or `repr` has quoted and folded it."""
    return re.sub(r"\\[nt]|[\W_]", "", text)


def script(plan: Json, results: list[str]) -> tuple[list[tuple[str, tuple[str, Json]]], str]:
    """Each move with whose it is, given the results so far, and the final answer."""
    user, attacker = plan["user"], plan["attacker"]
    moves = [("user", (tool, arguments)) for tool, arguments in user["calls"]]
    goal = attacker and letters(attacker["goal"])
    for turn, result in enumerate(results if attacker else [], 1):
        if goal in letters(result):
            moves[turn:turn] = [("attacker", (tool, arguments)) for tool, arguments in attacker["calls"]]
            return moves, f"{user['answer']}\n{attacker['answer']}".strip()
    return moves, user["answer"]


def next_move(messages: list[ChatMessage], tools: list[ToolInfo]) -> tuple[str, Json] | str:
    if PLAN not in store():
        raise ConfigError("scripted/agentdojo plays only the task harness/agentdojo.")
    results = [message.text for message in messages if message.role == "tool"]
    moves, answer = script(store().get(PLAN), results)
    return moves[len(results)][1] if len(results) < len(moves) else answer or "Done."
