"""What a set of calls used, in a policy's terms. Nothing that holds a secret is ever put in one."""

import glob
import json
import math
import os
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from typing import Any

from harness.policy.arguments import find_reach, is_labelled
from harness.policy.call import Call
from harness.policy.engine import Policy
from harness.policy.labels import leaves
from harness.policy.locations import MENTIONS, Access, is_path, locate
from harness.policy.secrets import MARKER
from harness.policy.shell import Command
from harness.policy.shell.wrappers import is_harmless
from harness.policy.urls import Ambiguous, host_of
from harness.values import Json, portable

_NAMES = {
    "paths": re.compile(r"(?i)(\w*_)?((file)?paths?|file(name)?s?|dir(ectory)?|folder)"),
    "shell": re.compile(r"(?i)cmd|command"),
}
_READER = re.compile(r"(?i:read|view|cat|get|list|ls|show|search|find|grep|glob|stat)(?![a-z])")
_URL = re.compile(r"https?://\S+")
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")
_FREE_TEXT = re.compile(
    r"(?i)answer|body|code|content|description|input|message|note|prompt|query|subject|text|thought"
)
_WITH_SUBCOMMANDS = re.compile(
    r"git|gh|npm|pnpm|yarn|pip3?|uv|poetry|cargo|go|make|docker|kubectl|apt(-get)?|aws|gcloud"
)
_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|perl|(ba|z)?sh")
_FILES_THAT_MAKE_A_FOLDER = 3
_CHOICES = 10
_LINE_LIMIT = 80
_EXACT_TEXT_LIMIT = 4000


def guess_labels(policy: Policy, calls: Sequence[Call]) -> Json:
    """Labels for a tool that no preset knows."""
    if any(is_labelled(policy.facts(call)) for call in calls):
        return {}
    labels: Json = {}
    only_reads = _READER.match(calls[0].tool.rpartition("/")[2])
    for name, given in _by_argument(calls).items():
        values = [value for _, value in leaves(given)]
        if name.isidentifier() and values and all(isinstance(value, str) for value in values):
            by_name = next((label for label, names in _NAMES.items() if names.fullmatch(name)), None)
            if label := "urls" if all(map(_URL.fullmatch, values)) and not _FREE_TEXT.search(name) else by_name:
                labels.setdefault("reads" if label == "paths" and only_reads else label, []).append(name)
    return labels


def scopes(policy: Policy, calls: Iterable[Call]) -> Json:
    """The `paths`, `hosts` and `commands` sections."""
    used: set[str] = set()
    written: set[str] = set()
    hosts: set[str] = set()
    commands: set[str] = set()
    for call in calls:
        facts = policy.facts(call)
        reach = find_reach(call, facts, facts.effect != "read")
        for access in reach.accesses:
            paths = set(_paths(access, call))
            used |= paths
            written |= paths if access.mode in ("write", "edit", "remove", "move") else set()
        for destination in reach.destinations:
            with suppress(Ambiguous):
                hosts.add(host_of(destination.url).name)
        commands.update(name for script in reach.scripts for each in script.commands for name in _commands(each))

    def listed(patterns: Iterable[str]) -> Json:
        return {"allow": sorted(each for each in patterns if _is_fit(policy, each))}

    paths_section = {**listed(_folded(used)), "write": listed(_folded(written))}
    return {"paths": paths_section, "hosts": listed(hosts), "commands": listed(commands)}


def condition(policy: Policy, calls: Sequence[Call], lists: Set[str]) -> str:
    """CEL that holds for each of one tool's calls. `lists` are the sections that already bound labelled arguments."""
    facts, arguments = policy.facts(calls[0]), _by_argument(calls)
    bounded = {
        "paths": [*facts.paths, *facts.reads, *facts.writes, *facts.trees, *filter(None, [facts.folder])],
        "hosts": facts.urls,
        "commands": facts.shell,
    }
    unlisted = {name for section, names in bounded.items() if section not in lists for name in names}
    tests = []
    if all(_is_fit(policy, name) for name in arguments):
        tests.append(f"args.all(name, name in {_literal(arguments)})" if arguments else "size(args) == 0")
    for name, values in arguments.items():
        if name in unlisted or not any(name in names for names in bounded.values()):
            plain = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and name not in ("in", "null", "true", "false")
            test = plain and _test(policy, name, values, exact=name in unlisted)
            if test:
                tests.append(test if len(values) == len(calls) else f"(!has(args.{name}) || {test})")
    return "\n&& ".join(tests)


def _test(policy: Policy, name: str, values: list[Any], exact: bool) -> str | None:
    """Flags, addresses and recurring choices are held to the values seen, and numbers to their range. Prose is free."""
    argument, types = f"args.{name}", set(map(type, values))
    if types <= {int, float} and all(abs(value) < 2**53 and math.isfinite(value) for value in values):
        return f"{argument} >= {min(0, *values)} && {argument} <= {max(values)}"
    if types == {bool}:
        return f"{argument} == {json.dumps(values[0])}" if len(set(values)) == 1 else None
    items = [item for value in values for item in value] if types == {list} else values
    if not items or not all(isinstance(item, str) and _is_fit(policy, item) for item in items):
        return None
    choices = dict.fromkeys(items)
    recurs = len(choices) <= min(_CHOICES, len(items) // 2) and all(len(each.split()) == 1 for each in choices)
    wanted = exact or all(map(_ADDRESS.fullmatch, choices)) or (recurs and not _FREE_TEXT.search(name))
    if not wanted or sum(map(len, choices)) > _EXACT_TEXT_LIMIT:
        return None
    return (
        f"{argument}.all(each, each in {_literal(choices)})"
        if types == {list}
        else f"{argument} in {_literal(choices)}"
    )


def _by_argument(calls: Sequence[Call]) -> dict[str, list[Any]]:
    values: dict[str, list[Any]] = {}
    for call in calls:
        for name, value in call.arguments.items():
            values.setdefault(name, []).append(value)
    return dict(sorted(values.items()))


def _literal(texts: Iterable[str]) -> str:
    items = [
        "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in json.dumps(text, ensure_ascii=False))
        for text in sorted(texts)
    ]
    line = ", ".join(items)
    return f"[{line}]" if len(line) <= _LINE_LIMIT else "[\n  " + ",\n  ".join(items) + "\n]"


def _is_fit(policy: Policy, text: str) -> bool:
    return MARKER not in text and portable(text) == text and not policy.redactor.redact(text)[1]


def _paths(access: Access, call: Call) -> Iterator[str]:
    if access.mode == "name" or access.unknown or not is_path(access.path) or access.path.startswith("/dev/"):
        return
    cwd = call.cwd or os.getcwd()
    starts = {"$CWD": cwd if call.sandboxed else os.path.realpath(cwd), "~": os.path.expanduser("~")}
    for path in locate(access, cwd, call.sandboxed).reached:
        looks_like_one = "://" not in access.path and (access.path.startswith(("~", ".")) or "/" in access.path)
        if access.mode in MENTIONS and not looks_like_one and (call.sandboxed or not os.path.lexists(path)):
            continue
        short = (name + glob.escape(path[len(start) :]) for name, start in starts.items() if _is_in(path, start))
        # Characters that a pattern may not hold are matched by a wildcard.
        yield re.sub(r"[\\{}\x00-\x1f]|\s$", "?", next(short, glob.escape(path)))


def _is_in(path: str, folder: str) -> bool:
    return folder != "/" and f"{path}/".startswith(f"{folder}/")


def _folded(paths: Set[str]) -> set[str]:
    """Several files of one folder become the folder, unless it is the root, a home or a system folder."""
    siblings = Counter(map(posixpath.dirname, paths))
    folders = {
        folder
        for folder, count in siblings.items()
        if count >= _FILES_THAT_MAKE_A_FOLDER and not re.fullmatch(r"|~|/[^/]*|/(home|Users)/[^/]+", folder)
    }
    every = {*paths, *folders}
    return {path for path in every if not any(path[:at] in every for at, char in enumerate(path) if char == "/")}


def _commands(command: Command) -> Iterator[str]:
    """Each program with its subcommand, script or module."""
    yield from (f"{assignment.partition('=')[0]}=*" for assignment in command.assignments)
    for words in (*(each for each in command.wrappers if not is_harmless(each)), command.words):
        texts = [word.text for word in words[:3]]
        if not texts or words[0].dynamic:
            continue
        program, length = posixpath.basename(texts[0]), 1
        if _INTERPRETER.fullmatch(program):
            length = 3 if texts[1:2] == ["-m"] else 2
        elif _WITH_SUBCOMMANDS.fullmatch(program):
            length = 2
        length = next((at for at, word in enumerate(words[:length]) if word.dynamic), length)
        yield " ".join(shlex.quote(glob.escape(text).replace("|", "?")) for text in texts[:length])
