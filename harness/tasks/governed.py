"""Someone else's task, under a policy."""

from typing import Any

from inspect_ai import Task, task


@task
def governed(task: str, policy: str = "default", args: dict[str, Any] | None = None, **task_args: Any) -> Task:
    """Govern any task without editing it.

    Args:
        task: A registry name such as `inspect_evals/gaia`, a task file, or `file.py@name`.
        policy: A policy file or built-in name.
        args: Arguments for that task whose names are taken here.
        **task_args: Its other arguments.
    """
    from harness.evals.govern import govern_named

    return govern_named(str(task), policy, {**task_args, **(args or {})})
