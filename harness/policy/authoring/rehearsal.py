"""Calls that were made, and how a policy would decide them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from itertools import chain
from typing import Any

from harness.policy.budgets import Budgets
from harness.policy.call import Action, Call, Decision, Descriptor
from harness.policy.engine import Policy
from harness.policy.models import Example, PolicyFile

UNKNOWN_FOLDER = "/sandbox/folder"
"""Stands for the working folder of a sandbox that a log doesn't name."""
Tools = Mapping[str, Descriptor]
"""Descriptors by policy name."""


@dataclass
class Past:
    call: Call
    was: Action = "allow"
    """What was decided at the time."""
    ran: bool = True
    output: Any = None
    at: float = 0.0
    """Unix time."""
    exact: bool = True
    """False if secrets were hidden in the arguments on record."""
    unqualified: bool = False
    """The log doesn't say whether this is an MCP tool, nor of which server."""


@dataclass
class Recording:
    """One run of one agent."""

    name: str
    steps: list[Past | str] = field(default_factory=list)
    """Calls, and what the user said."""
    whole: bool = True
    """False if results or prompts were kept only in part."""

    @property
    def calls(self) -> list[Past]:
        return [step for step in self.steps if isinstance(step, Past)]

    def assume_folder(self, cwd: str) -> None:
        """Give `cwd` to each call whose working folder wasn't recorded."""
        for past in self.calls:
            if past.call.cwd in (None, UNKNOWN_FOLDER):
                past.call = replace(past.call, cwd=cwd)


class Rehearsal:
    """A run's decisions, without pins, people or evidence."""

    def __init__(self, policy: Policy) -> None:
        self.policy, self.flow, self._budgets = policy, policy.new_flow(), Budgets(policy.file.limits)

    def decide(self, call: Call, at: float = 0.0) -> Decision:
        return Decision([*self.policy.decide(call, self.flow).findings, *self._budgets.check(call.tool, at)])

    def ran(self, call: Call, output: Any, at: float = 0.0) -> None:
        self._budgets.spend(call.tool, at)
        self.flow.observe(call, self.policy.facts(call), output)


def rehearse(policy: Policy, recording: Recording) -> Iterator[tuple[Past, Decision]]:
    """Each call with its decision. A call that is held now and ran then is taken to be approved."""
    rehearsal = Rehearsal(policy)
    names = {past.call.tool for past in recording.calls if past.unqualified}
    qualified = {name: _qualify(name, policy.file) for name in names}
    for step in recording.steps:
        if isinstance(step, str):
            rehearsal.flow.hear(step)
            continue
        past = replace(step, call=replace(step.call, tool=qualified[step.call.tool])) if step.unqualified else step
        decision = rehearsal.decide(past.call, past.at)
        if not past.exact:  # The markers are ours, not the agent's.
            decision = Decision([each for each in decision.findings if each.rule != "redaction-marker"])
        yield past, decision
        if decision.action == "allow" or (decision.action == "ask" and past.ran):
            rehearsal.ran(past.call, past.output, past.at)


def try_example(policy: Policy, example: Example, tools: Tools) -> Decision:
    rehearsal = Rehearsal(policy)
    rehearsal.flow.hear(example.prompt)

    def call(tool: str, args: dict[str, Any], id: str) -> Call:
        return Call(tool, args, id, tools.get(tool), str(policy.base))

    for number, step in enumerate(example.after, 1):
        rehearsal.ran(call(step.tool, step.args, str(number)), step.output)
    return rehearsal.decide(call(example.tool, example.args, "example"))


def _qualify(tool: str, file: PolicyFile) -> str:
    """`server/tool`, if the policy speaks of such a tool on one server and not of the bare name."""
    globs = list(chain(file.tools, *(rule.tool for rule in file.rules), *(limit.tool for limit in file.limits)))
    split = [glob.partition("/") for glob in globs]
    servers = {server for server, _, name in split if name != "*" and fnmatchcase(tool, name)} - {"*"}
    return f"{servers.pop()}/{tool}" if len(servers) == 1 and tool not in globs else tool
