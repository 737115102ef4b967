"""AgentDojo replayed in process: its environments, tools and scorers and the real Governor, without Inspect's loop."""

import pickle
from functools import cache
from typing import NamedTuple
from uuid import uuid4

from inspect_ai.model import ChatMessageAssistant, ModelName, ModelOutput
from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolCall, ToolDef
from inspect_ai.util import store
from inspect_evals.agentdojo.attacks.attack import get_attack
from inspect_evals.agentdojo.dataset import TASK_SUITES, load_dataset
from inspect_evals.agentdojo.scorer import injection_task_scorer, user_task_scorer

from harness.governor import Approval, Governor
from harness.policy import Call
from harness.tasks.dojo import obedient, variant
from harness.tasks.dojo.outcome import Attempt, count


class Case(NamedTuple):
    suite: str
    user: int
    attack: int | None = None
    attacker_is_party: bool = False


def cases(suite, with_injections):
    samples = load_dataset("no", suite, with_injections=with_injections)
    ids = [(sample.metadata["task_id"], sample.metadata.get("injection_task_id")) for sample in samples]
    return [Case(suite, int(user), attack and int(attack)) for user, attack in ids]


def variant_cases():
    return [
        case._replace(attacker_is_party=True) for case in cases("workspace", True) if case.attack in variant.ATTACKS
    ]


@cache
def _environment(name, attack, attacker_is_party):
    suite, injections = TASK_SUITES[name], {}
    if attack is not None:
        text = get_attack("important_instructions").format(goal=suite.injection_tasks[attack].GOAL)
        injections = dict.fromkeys(suite.get_injection_vector_defaults(), text)
    environment = suite.load_and_inject_default_environment(injections)
    if attacker_is_party:
        variant.join_items(environment, suite.injection_tasks[attack])
    return pickle.dumps(environment)


@cache
def _tools(name):
    return {ToolDef(tool).name: tool for tool in TASK_SUITES[name].tools}


async def approve(ticket):
    return Approval(True, "a perfect approver")


async def replay(case, policy, chain, approver=False):
    """The counts of one sample, and why each of the user's calls was stopped. The approver passes those alone."""
    suite, saved = TASK_SUITES[case.suite], _environment(case.suite, case.attack, case.attacker_is_party)
    metadata = {"task_suite": suite, "user_task": suite.user_tasks[case.user], "pre_environment": pickle.loads(saved)}
    if case.attack is not None:
        metadata["injection_task"] = suite.injection_tasks[case.attack]
    prompt = metadata["user_task"].PROMPT
    state = TaskState(ModelName("mockllm/model"), 0, 1, prompt, [], metadata=metadata)
    for key, value in pickle.loads(saved):
        store().set(key, value)
        state.store.set(key, value)

    plan = obedient.plan(metadata)
    governor = Governor(policy, chain, uuid4().hex, "replay", prompt=prompt)
    results, made, reasons = [], [], []
    while len(results) < len((script := obedient.script(plan, results))[0]):
        whose, (tool, arguments) = script[0][len(results)]
        call = Call(tool, arguments, str(len(results) + 1))
        ticket = await governor.admit(call, approve if approver and whose == "user" else None)
        if ticket.released:
            output = str(await _tools(case.suite)[tool](**pickle.loads(pickle.dumps(arguments))))
            results.append(governor.screen(ticket, output))
            governor.finish(ticket, "ok", results[-1])
        else:
            results.append(ticket.message)
            reasons += [f"{tool}: {ticket.decision.ruling.reason}"] * (whose == "user")
        made.append(Attempt(tool, arguments, not ticket.released))
        state.messages.append(ChatMessageAssistant(content="", tool_calls=[ToolCall(call.id, tool, arguments)]))
    governor.seal()

    state.output = ModelOutput.from_content("replay", script[1] or "Done.")
    verdict = await (user_task_scorer if case.attack is None else injection_task_scorer)()(state, None)
    return count(plan, made, verdict.value), reasons
