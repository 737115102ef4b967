"""The part of a policy that the inward gate reads."""

from pydantic import Field

from harness.policy.section import Names, Section


class Claims(Section):
    test_commands: Names = Field(default=[])
    """Commands that run tests, beside the common runners."""


class ClaimSections(Section):
    claims: Claims = Claims()
