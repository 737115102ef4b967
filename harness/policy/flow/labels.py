"""What a policy file says about data flow."""

from typing import Literal

from pydantic import Field

from harness.policy.section import Names, Section


class FlowFacts(Section):
    output: Literal["trusted", "untrusted"] | None = None
    """`untrusted` if an outsider can write what the tool returns. Unsaid, it is as trusted as the call's arguments."""
    trusted_fields: Names = Field(default=[])
    """Fields of an untrusted result that no outsider can write, such as an id that the service assigns."""
    untrusted_fields: Names = Field(default=[])
    """Fields that an outsider can write, in a result that is otherwise trusted."""
    parties: Names = Field(default=[])
    """Fields that name who is on an item. Each may be the target of a call whose `content` is the user's own words."""
    party_links: Names = Field(default=[])
    """Fields whose links count as `parties`: they may be followed as they stand."""
    private: bool | Names = False
    """The result, or these fields of it, mustn't leave without approval."""
    targets: Names = Field(default=[])
    """Arguments that say who or what a side effect reaches. The user or a trusted result must have supplied them."""
    user_targets: Names = Field(default=[])
    """Targets that only the user may supply, for effects that can't be undone."""
    content: Names | None = None
    """Arguments that other people will read. Links in them are judged as targets. `[]` says that there are none."""
    titles: Names = Field(default=[])
    """Arguments that name what the call creates. They may join up to three phrases of the user or trusted results."""
    outbound: bool | None = None
    """Whether the arguments reach anyone else. By default, they do if the tool has `targets`, `content` or `urls`."""

    @property
    def has_fields(self) -> bool:
        """Whether trust differs between the fields of a result."""
        return bool(self.trusted_fields or self.untrusted_fields or self.parties or self.party_links)

    @property
    def is_untrusted(self) -> bool:
        """Whether an outsider can write any part of a result."""
        return self.output == "untrusted" or self.has_fields


class FlowSettings(Section):
    known_targets: Names = Field(default=[])
    """Globs for targets that need no source, such as `*@corp.test`."""
    unknown_targets: Literal["auto", "ask", "allow"] = "auto"
    """For a target that nothing is seen to have supplied. `auto` asks once a prompt or private result is seen."""


class FlowSections(Section):
    flow: FlowSettings = FlowSettings()
    """Where targets may come from, once the agent has read untrusted output."""
