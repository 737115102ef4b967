"""`govern()`: put a task under a policy."""

import copy

from inspect_ai import Task
from inspect_ai.solver import Generate, Solver, TaskState, solver

from harness.errors import HarnessError
from harness.evals import internals
from harness.evals.sample import GovernedSample
from harness.evals.session import sessions
from harness.evidence.keys import load_signer
from harness.policy.load import PolicySource, load_policy


def govern(task: Task, policy: PolicySource = "default") -> Task:
    """Return `task` with every tool call decided by `policy` and signed into the task's own log.

    Args:
        task: Any Inspect task. It is left as it was.
        policy: A policy file, a `Policy`, or the name of a built-in one.
    """
    loaded = load_policy(policy)
    load_signer()  # A bad key fails here, before the first sample.
    internals.install()
    running = sessions()
    samples: dict[str, GovernedSample] = {}

    # `setup` and `cleanup` are the two parts of a task that no option replaces.
    @solver(name="governance")
    def governance() -> Solver:
        async def start(state: TaskState, generate: Generate) -> TaskState:
            active = internals.sample_active()
            if active is None or active.eval_id not in running:
                raise HarnessError("The task lost the metadata that govern() gave it. Call govern() last.")
            samples[state.uuid] = GovernedSample(running[active.eval_id], loaded, state)
            internals.interceptor.set(samples[state.uuid])
            return state

        return start

    async def cleanup(state: TaskState) -> None:
        try:
            if task.cleanup:
                await task.cleanup(state)
        finally:
            if sample := samples.pop(state.uuid, None):
                sample.seal(state)

    governed = copy.copy(task)
    own_setup = task.setup if isinstance(task.setup, list) else [task.setup] if task.setup else []
    governed.setup = [governance(), *own_setup]
    governed.cleanup = cleanup
    governed.metadata = {**(task.metadata or {}), "phionyx": {"policy_hash": loaded.hash, "mode": loaded.file.mode}}
    return governed
