"""`govern()`: put a task under a policy."""

import copy
from typing import Any

from inspect_ai import Task
from inspect_ai.solver import Generate, Solver, TaskState, solver

from harness import diagnostics
from harness.errors import ConfigError, HarnessError
from harness.evals import intercept, internals, session
from harness.evals.sample import find_sample
from harness.evidence.keys import load_signer
from harness.policy import Policy
from harness.policy.load import PolicySource, load_policy

_BY_NAME = "harness/governed"


@internals.without_traceback()
def govern(task: Task, policy: PolicySource = "default") -> Task:
    """Return `task` with every tool call decided by `policy` and signed into the task's own log.

    Args:
        task: Any Inspect task. It is left as it was.
        policy: A policy file, a `Policy`, or the name of a built-in one. A task has one policy: if it is governed
            already, `"default"` keeps the one it has and any other takes its place.
    """
    if not isinstance(task, Task):
        raise HarnessError(f"govern() takes a Task, not {type(task).__name__}. Call the @task function first.")
    before = session.policy_of(task)
    loaded = before if before and policy == "default" else _load(policy)
    if before and before.hash != loaded.hash:
        diagnostics.warn("the task was governed already; its policy is replaced", policy=str(loaded.source or policy))
    load_signer()  # A bad key fails here, before the first sample.
    intercept.install()

    # The step's parameter goes into the log's plan, so that eval sets and shard merges tell two policies apart.
    @solver(name="governance")
    def governance(policy_hash: str) -> Solver:
        async def start(state: TaskState, generate: Generate) -> TaskState:
            if find_sample() is None:
                raise HarnessError("A governed task's setup ran outside its eval. Run the task that govern() returned.")
            return state

        return start

    governed, first = copy.copy(task), governance(loaded.hash)
    governed.setup = [first, *(step for step in session.setup_steps(task) if not hasattr(step, session.MARK))]
    for marked in (governed, first):
        setattr(marked, session.MARK, lambda: loaded)
    governed.metadata = {**(task.metadata or {}), "phionyx": session.summary(loaded)}
    if task.registry_name and not internals.building_task():
        # Otherwise `eval-retry` would call the task's own function again, and get it ungoverned.
        source = loaded.source or (policy if isinstance(policy, str) else f"(a Policy object, {loaded.hash})")
        origin = internals.registry_params(task)
        if task.registry_name != _BY_NAME:
            origin = {"task": internals.task_origin(task), "args": origin}
        internals.relabel(governed, _BY_NAME, {**origin, "policy": str(source)})
    return governed


@internals.without_traceback()
def govern_named(name: str, policy: PolicySource, arguments: dict[str, Any]) -> Task:
    """The task that `inspect eval NAME` would run, governed."""
    if policy != "default":
        policy = _load(policy)  # Before the task, whose data may take minutes to load.
    with internals.where_typed(name):
        found = internals.load_tasks([name], arguments)
    if not found:
        raise ConfigError(f"No task is called {name}. Give a registry name, a task file, or file.py@name.")
    if len(found) > 1:
        raise ConfigError(f"{name} holds {len(found)} tasks. Name one, such as {internals.task_origin(found[0])}.")
    governed = govern(found[0], policy)
    internals.relabel(governed, _BY_NAME, {})
    return governed


def _load(policy: PolicySource) -> Policy:
    with internals.where_typed(policy):
        return load_policy(policy)
