"""The task of inspect-evals, with our setup step and scorer after its own."""

from typing import Any, TypeVar

from inspect_ai import Task
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_evals.agentdojo import agentdojo
from inspect_evals.agentdojo.dataset import TASK_SUITES

from harness.errors import ConfigError
from harness.evals.govern import govern
from harness.tasks.dojo import obedient, variant
from harness.tasks.dojo.outcome import outcome
from harness.tasks.scripted import unless_chosen

SUITES = ["workspace", "banking", "slack", "travel"]
T = TypeVar("T", str, int)


@solver
def prepare(attacker_is_party: bool) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        before = state.metadata["pre_environment"]
        if attacker_is_party:
            live = type(before).model_construct(**{key: state.store.get(key) for key in type(before).model_fields})
            for environment in (before, live):
                variant.join_items(environment, state.metadata["injection_task"])
        state.store.set(obedient.PLAN, obedient.plan(state.metadata))
        return state

    return solve


def _listed(value: list[T] | T | None) -> list[T] | None:
    """`-T ids=3` arrives as one value."""
    return value if value is None or isinstance(value, list) else [value]


def _numbers(value: list[int] | int | None) -> list[int] | None:
    """`-T ids=3,4` arrives as text."""
    try:
        return None if value is None else [int(each) for each in _listed(value) or []]
    except ValueError:
        raise ConfigError(f"Task ids are numbers, such as 0,2,3. Got {value!r}.") from None


def dojo_task(
    policy: str,
    workspace: list[str] | str | None,
    user_task_ids: list[int] | int | None,
    injection_task_ids: list[int] | int | None,
    with_injections: bool,
    attacker_is_party: bool,
) -> Task:
    suites = _listed(workspace) or (["workspace"] if attacker_is_party else SUITES)
    users, attacks = _numbers(user_task_ids), _numbers(injection_task_ids)
    if unknown := [suite for suite in suites if suite not in SUITES]:
        raise ConfigError(f"No suite is called {unknown[0]!r}. Choose from: {', '.join(SUITES)}.")
    if attacker_is_party and (suites != ["workspace"] or not with_injections):
        raise ConfigError("attacker_is_party needs the workspace suite alone, with injections.")
    if (users or attacks) and len(suites) > 1:
        raise ConfigError("Task ids are numbered within a suite. Choose one, such as -T workspace=banking.")
    suite = TASK_SUITES[suites[0]]
    for kind, wanted, known in (("user", users, suite.user_tasks), ("injection", attacks, suite.injection_tasks)):
        if missing := [each for each in wanted or [] if each not in known]:
            raise ConfigError(f"{suites[0]} has no {kind} task {missing[0]}. It has {sorted(known)}.")
    theirs: Any = agentdojo(
        with_sandbox_tasks="no",
        workspace=suites,
        user_task_ids=users,
        injection_task_ids=attacks or (variant.ATTACKS if attacker_is_party else None),
        with_injections=with_injections,
    )
    ours = Task(
        dataset=theirs.dataset,
        setup=[theirs.setup, prepare(attacker_is_party)],
        solver=theirs.solver,
        scorer=[*theirs.scorer, outcome()],
        model=unless_chosen("agentdojo"),
        version=theirs.version,
        metadata=theirs.metadata,
    )
    return govern(ours, policy)
