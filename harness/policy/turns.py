"""The part of a policy that governs prompts and answers."""

from harness.policy.section import Section


class TurnSections(Section):
    pass
