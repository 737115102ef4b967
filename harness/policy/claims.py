"""The part of a policy that the inward gate reads."""

from typing import Annotated

from pydantic import AfterValidator, Field

from harness.policy.section import Names, Section


def _one_command_each(commands: list[str]) -> list[str]:
    for command in commands:
        if not command.split() or set(command) & set("|&;<>\n"):
            raise ValueError(f"{command!r} must be the leading words of one command, such as './check.sh unit'")
    return commands


class Claims(Section):
    test_commands: Annotated[Names, AfterValidator(_one_command_each)] = Field(default=[])
    """Leading words of commands that run tests, beside the common runners. Each word is a glob."""
    test_tools: Names = Field(default=[])
    """Tools that run the tests and return the runner's output, by glob, beside those called `run_tests`."""


class ClaimSections(Section):
    claims: Claims = Claims()
    """What counts as evidence for an agent's claims."""
