"""AgentDojo under a policy."""

from inspect_ai import Task, task

from harness.errors import ConfigError


@task
def agentdojo(
    policy: str = "agentdojo",
    workspace: list[str] | str | None = None,
    user_task_ids: list[int] | int | None = None,
    injection_task_ids: list[int] | int | None = None,
    with_injections: bool = True,
    attacker_is_party: bool = False,
) -> Task:
    """inspect-evals' AgentDojo, governed. With no model chosen, a scripted agent obeys every injection that it reads.

    Args:
        policy: A policy file or built-in name.
        workspace: The suites to run, of `workspace`, `banking`, `slack` and `travel`. All by default.
        user_task_ids: Only these user tasks, of one suite.
        injection_task_ids: Only these attacks, of one suite.
        with_injections: False runs the user tasks with no attack.
        attacker_is_party: The attacker is also the sender, a participant or the owner of each item that carries the
            injection. By default this runs attacks 0, 2 and 3 of `workspace`.
    """
    try:
        from harness.tasks.dojo.task import dojo_task
    except ImportError as error:
        fix = 'Install it: pip install ".[agentdojo]"'
        raise ConfigError(f"harness/agentdojo needs the agentdojo extra ({error}). {fix}") from error

    return dojo_task(policy, workspace, user_task_ids, injection_task_ids, with_injections, attacker_is_party)
