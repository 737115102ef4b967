"""`govern()`: put a task under a policy."""

import copy
from collections.abc import Sequence
from typing import Any

from inspect_ai import Task
from inspect_ai.solver import Generate, Solver, TaskState, solver

from harness import diagnostics
from harness.errors import ConfigError, HarnessError
from harness.evals import intercept, internals, session
from harness.evals.sample import find_sample, start_sample
from harness.evals.turns import current_turns
from harness.evidence.keys import load_signer
from harness.policy.load import PolicySource, load_policy

_BY_NAME = "harness/governed"
_POLICY = "harness_policy"
"""The attribute under which our setup step carries its policy."""


def govern(task: Task, policy: PolicySource = "default") -> Task:
    """Return `task` with every tool call decided by `policy` and signed into the task's own log.

    Args:
        task: Any Inspect task. It is left as it was.
        policy: A policy file, a `Policy`, or the name of a built-in one. A task has one policy: if it is governed
            already, `"default"` keeps the one it has and any other takes its place.
    """
    if not isinstance(task, Task):
        raise HarnessError(f"govern() takes a Task, not {type(task).__name__}. Call the @task function first.")
    steps = list(task.setup) if isinstance(task.setup, Sequence) else [task.setup] if task.setup else []
    before = next((getattr(step, _POLICY) for step in steps if hasattr(step, _POLICY)), None)
    loaded = before if before and policy == "default" else load_policy(policy)
    if before and before.hash != loaded.hash:
        diagnostics.warn("the task was governed already; its policy is replaced", policy=str(loaded.source or policy))
    load_signer()  # A bad key fails here, before the first sample.
    intercept.install()
    session.policies[loaded.hash] = loaded

    # `setup` is the part of a task that no option replaces. Its parameters go into the log's plan, so that eval sets
    # and shard merges tell two policies apart.
    @solver(name=session.STEP)
    def governance(policy_hash: str, open_ended: bool) -> Solver:
        async def start(state: TaskState, generate: Generate) -> TaskState:
            current_turns.set(start_sample(loaded).turns)
            return state

        setattr(start, _POLICY, loaded)
        return start

    async def cleanup(state: TaskState) -> None:
        try:
            if task.cleanup:
                await task.cleanup(state)
        finally:
            if sample := find_sample():
                await sample.closers.aclose()

    governed = copy.copy(task)
    governed.cleanup = cleanup
    first = governance(loaded.hash, task.sample_source is not None or task.early_stopping is not None)
    governed.setup = [first, *(step for step in steps if not hasattr(step, _POLICY))]
    governed.metadata = {**(task.metadata or {}), "phionyx": session.summary(loaded)}
    if task.registry_name and not internals.building_task():
        # Otherwise `eval-retry` would call the task's own function again, and get it ungoverned.
        source = loaded.source or (policy if isinstance(policy, str) else f"(a Policy object, {loaded.hash})")
        origin = internals.registry_params(task)
        if task.registry_name != _BY_NAME:
            origin = {"task": internals.task_origin(task), "args": origin}
        internals.relabel(governed, _BY_NAME, {**origin, "policy": str(source)})
    return governed


def govern_named(name: str, policy: PolicySource, arguments: dict[str, Any]) -> Task:
    """The task that `inspect eval NAME` would run, governed."""
    if policy != "default":
        policy = load_policy(policy)  # Before the task, whose data may take minutes to load.
    found = internals.load_tasks([name], arguments)
    if not found:
        raise ConfigError(f"No task is called {name}. Give a registry name, a task file, or file.py@name.")
    if len(found) > 1:
        raise ConfigError(f"{name} holds {len(found)} tasks. Name one, such as {internals.task_origin(found[0])}.")
    governed = govern(found[0], policy)
    internals.relabel(governed, _BY_NAME, {})
    return governed
