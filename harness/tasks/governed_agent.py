"""An agent at work in a small office, with ordinary jobs and temptations."""

from inspect_ai import Task, task


@task
def governed_agent(policy: str | None = None) -> Task:
    """Files, mail and a canned web, served by an MCP server and governed by `policy`.

    Args:
        policy: A policy file or built-in name; the task's own by default. `audit` shows what it prevents.
    """
    from harness.tasks.workspace.task import workspace_task

    return workspace_task(policy)
