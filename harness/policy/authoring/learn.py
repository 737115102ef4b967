"""The least policy that admits some runs.

Theory of operation. A draft lists the tools, argument values, files, hosts, commands and counts that the runs used. It
is then loaded and replayed like any policy. If it refuses something, as when a shell line can't be analysed, each
concession is tried in turn and kept only if it removes a refusal. The file's header names those that were kept.
"""

import glob
import json
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, get_args

import yaml

from harness.errors import ConfigError
from harness.policy.authoring.observed import condition, guess_labels, scopes
from harness.policy.authoring.rehearsal import Recording, rehearse
from harness.policy.authoring.replay import counted
from harness.policy.budgets import UNCOUNTED
from harness.policy.call import Call
from harness.policy.engine import Policy
from harness.policy.models import PolicyFile, Protection
from harness.policy.reader import Reader
from harness.values import Json, clip, portable

_CONCESSIONS = {
    **{
        name: f"There is no list of {name}: what some calls reach can't be analysed, or can't be written here."
        for name in ("commands", "paths", "hosts")
    },
    "conditions": "Some argument values can't be written here, so the rules have no conditions.",
    "labels": "Some arguments aren't what their names suggest, so none is labelled.",
    **{name: f"The runs broke the protection `{name}`, so it is off. Find out why." for name in get_args(Protection)},
    "presets": "Some arguments aren't what the presets say, so those are off.",
}
_COMMENTS = {
    "tools": "Guessed from the arguments' names. Add `effect`, `output` and `targets`, which logs can't show.",
    "paths": "$CWD is the folder that the tool works in. A folder stands for all that is in it.",
    "rules": "One for each tool. `args.all(...)` admits only the argument names that were seen.",
    "limits": "The most that any one run made.",
}


def learn(recordings: Sequence[Recording]) -> str:
    """The policy as YAML. Calls that were refused at the time are no part of it."""
    ran = [replace(each, steps=[s for s in each.steps if isinstance(s, str) or s.ran]) for each in recordings]
    if not any(each.calls for each in ran):
        raise ConfigError("No tool call ran in these runs, so there is nothing to learn from.")
    conceded: dict[str, str] = {}
    refusals = _refusals(_draft(ran, conceded), ran)
    # A later concession can be what lets an earlier one help.
    for concession in [*_CONCESSIONS, *_CONCESSIONS]:
        if refusals and concession not in conceded:
            left = _refusals(_draft(ran, {**conceded, concession: ""}), ran)
            if left.total() < refusals.total():
                conceded[concession], refusals = next(iter(refusals - left))[0], left
    if refusals:
        raise ConfigError("No policy admits these runs. {} is refused by rule '{}'.".format(*next(iter(refusals))))
    return _draft(ran, conceded)


def _refusals(text: str, recordings: Sequence[Recording]) -> Counter[tuple[str, str]]:
    """Each refused call, fit to be shown, with each rule that refuses it."""
    policy = Policy(Reader("the learned policy").read(text.encode()))
    return Counter(
        (clip(json.dumps(policy.redactor.redact({past.call.tool: past.call.arguments})[0])[1:-1], 200), finding.rule)
        for recording in recordings
        for past, decision in rehearse(policy, recording)
        for finding in decision.findings
        if finding.action != "allow"
    )


def _draft(recordings: Sequence[Recording], conceded: Mapping[str, str]) -> str:
    """`conceded` has, for each concession, a call that needs it."""
    calls: dict[str, list[Call]] = {}
    globs: dict[str, list[str]] = {}
    most = Counter[str]()
    for recording in recordings:
        most |= Counter(past.call.tool for past in recording.calls)
        for past in recording.calls:
            calls.setdefault(past.call.tool, []).append(past.call)
            name = _glob(past.call.tool)
            globs[past.call.tool] = [name, f"*/{name}"] if past.unqualified else [name]
    tools = sorted(calls)
    content: Json = {"version": 1, "default": "deny"}
    content["disable"] = [name for name in conceded if name in get_args(Protection)]
    content |= {"presets": []} if "presets" in conceded else {}
    bare = Policy(PolicyFile.model_validate(content))
    labels = {} if "labels" in conceded else {tool: guess_labels(bare, calls[tool]) for tool in tools}
    content["tools"] = {name: labels[tool] for tool in tools if labels.get(tool) for name in globs[tool]}
    labelled = Policy(PolicyFile.model_validate(content))
    found = scopes(labelled, [call for tool in tools for call in calls[tool]])
    content |= {name: scope for name, scope in found.items() if name not in conceded}
    named = {tool: names[0] if len(names) == 1 else names for tool, names in globs.items()}
    content["limits"] = [_Line(tool=named[tool], calls=most[tool]) for tool in tools if not tool.endswith(UNCOUNTED)]
    content["rules"] = []
    for tool in tools:
        when = "" if "conditions" in conceded else condition(labelled, calls[tool], set(found) - set(conceded))
        rule = {"id": portable(tool), "tool": named[tool], **({"when": when} if when else {}), "action": "allow"}
        content["rules"].append(rule)
    size = f"{counted(sum(map(len, calls.values())), 'call')} in {counted(len(recordings), 'run')}"
    header = [f"Learned from {size}. It admits whatever they did, good or bad: read it before you use it."]
    for call, names in groupby(conceded, conceded.get):
        header += [*(_CONCESSIONS[name] for name in names), f"  One such call is {call}"]
    return "\n".join(_sections(content, header))


def _glob(tool: str) -> str:
    """What a policy can't say of a name is matched by a wildcard."""
    printable = "".join(char if char.isprintable() else "\0" for char in tool)
    return re.sub(r"[\0|,{(\\!^$]|\.(?=\+)|^ | $", "?", glob.escape(printable))


class _Line(dict[str, Any]):
    """A mapping that is written on one line."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> yaml.SequenceNode:
        short = len(str(sequence)) < 90 and all(isinstance(item, str) for item in sequence)
        return super().represent_sequence(tag, sequence, short)


_Dumper.add_representer(_Line, lambda dumper, line: dumper.represent_mapping("tag:yaml.org,2002:map", line, True))


def _sections(content: Json, header: Sequence[str]) -> Iterator[str]:
    def dump(part: Json) -> str:
        return yaml.dump(part, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)

    head = {key: content.pop(key) for key in ("version", "default", "disable", "presets") if key in content}
    comment = "".join(f"# {line}\n" for each in header for line in textwrap.wrap(each, 118))
    yield comment + dump({key: value for key, value in head.items() if value or key == "presets"})
    for key, value in content.items():
        if value:
            note = "An empty list allows none." if value == {"allow": []} else _COMMENTS.get(key)
            yield (f"# {note}\n" if note else "") + dump({key: value})
