"""Faults of a policy that loads: parts that can never apply, and examples that don't hold."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice, pairwise, product
from typing import Any, NamedTuple

from harness.policy.arguments import ArgumentFacts
from harness.policy.authoring.rehearsal import Tools, try_example
from harness.policy.call import Call
from harness.policy.conditions import compile_condition
from harness.policy.conditions.functions import Unforeseen
from harness.policy.conditions.rewrite import tokens
from harness.policy.engine import Policy
from harness.policy.models import PolicyFile, Rule
from harness.policy.section import nearest

Place = tuple[str | int, ...]
_ORDER = ("allow", "ask", "deny")
_LABELS = {*ArgumentFacts.model_fields, "targets", "user_targets", "content", "titles"}
_NUMBER, _TEXT = r"(?:- )?\d+(?:\.\d+)?", r"(?:\"[^\"\\]*\"|'[^'\\]*')"
_VALUE = rf"(?:{_NUMBER}|{_TEXT}|true|false|null)"
_COMPARISON = re.compile(
    rf"has \( args \. \w+ \)|args \. (\w+)( [<>]=? {_NUMBER}| [=!]= {_VALUE}| in \[ (?:{_VALUE} (?:, )?)*\])?|tainted"
)
_PROBE_LIMIT = 5000
_ABSENT = object()


class Problem(NamedTuple):
    place: Place
    message: str
    fault: bool = True
    """False for what is only worth a look."""


def check(policy: Policy, tools: Tools) -> list[Problem]:
    """`tools` are those known to exist, from pins."""
    return [*_rules(policy.file), *_host_names(policy.file), *mismatches(policy.file, tools), *_examples(policy, tools)]


def mismatches(file: PolicyFile, tools: Tools) -> Iterator[Problem]:
    """Names of tools and arguments that miss the servers' real ones. A misspelt name silently guards nothing."""
    servers = {name.partition("/")[0] for name in tools}
    aliases = {alias: name for name in tools for alias in (name.partition("/")[2], name.replace("/", "__", 1))}
    for place, glob, arguments in _mentions(file):
        matching = [name for name in tools if fnmatchcase(name, glob)]
        if not matching and glob in aliases:
            yield Problem(place, f"{glob!r} doesn't match the MCP tool of that name. Write {aliases[glob]!r}.", False)
        elif not matching and glob.partition("/")[0] in servers and glob.count("/") == 1:  # Not `a/resources/read`.
            yield Problem(place, f"{glob!r} matches none of its server's tools.{nearest(glob, tools)}", False)
        elif matching and not re.search(r"^\*$|^[^/]*[*?[]", glob):  # A wildcard server may have other tools.
            schemas = [tools[name].raw.get("inputSchema") for name in matching]
            listed = [schema.get("properties") if isinstance(schema, dict) else None for schema in schemas]
            known = {name for each in listed if isinstance(each, dict) for name in each}
            for name in sorted(arguments - known) if known else ():
                yield Problem(place, f"{glob} has no argument {name!r}.{nearest(name, known)}", False)


def _mentions(file: PolicyFile) -> Iterator[tuple[Place, str, set[str]]]:
    """Each tool glob, with the arguments that the policy expects its tools to have."""
    for glob, facts in file.tools.items():
        given = facts.model_dump(include=_LABELS, exclude_none=True).values()
        labels = [label for each in given for label in ([each] if isinstance(each, str) else each)]
        yield ("tools", glob), glob, {re.split(r"[.\[]", label)[0] for label in labels} - {"*"}
    for at, limit in enumerate(file.limits):
        yield from ((("limits", at, "tool"), glob, set()) for glob in limit.tool)
    for at, rule in enumerate(file.rules):
        named = compile_condition(rule.when).arguments if rule.when and len(rule.tool) == 1 else set()
        yield from ((("rules", at), glob, named) for glob in rule.tool)


def _host_names(file: PolicyFile) -> Iterator[Problem]:
    for place, glob, _ in _mentions(file):
        if match := re.fullmatch(r"mcp__(.+?)__(.+)", glob):
            yield Problem(place, f"{glob!r} can never match. A policy calls that tool '{match[1]}/{match[2]}'.")


def _rules(file: PolicyFile) -> Iterator[Problem]:
    always = [rule for rule in file.rules if rule.when is None]
    for at, rule in enumerate(file.rules):
        stronger = [each for each in always if _ORDER.index(each.action) > _ORDER.index(rule.action)]
        over = [next((each.id for each in stronger if _covers(each, glob)), None) for glob in rule.tool]
        if rule.when and _never_holds(rule.when):
            yield Problem(("rules", at, "when"), f"rule {rule.id!r} can never match: its condition is never true.")
        elif all(over):
            why = f"{over[0]!r} matches all of its calls, and deny beats ask beats allow"
            yield Problem(("rules", at), f"rule {rule.id!r} can never decide: {why}. Use `default` or a condition.")
        elif rule.action == file.default == (file.default_for_reads or "allow") == "allow":
            why = "`default` is allow, so calls that it doesn't match run too"
            yield Problem(("rules", at), f"rule {rule.id!r} restricts nothing: {why}.", False)


def _covers(rule: Rule, glob: str) -> bool:
    """Only `*` is sure to cover another pattern's wildcard."""
    literal = not re.search(r"[*?[]", glob)
    return any(
        each == glob or (fnmatchcase(glob, each) and (literal or not re.search(r"[?[]", each + glob)))
        for each in rule.tool
    )


def _never_holds(when: str) -> bool:
    """Decided only where arguments are compared with literals, since then the literals mark every case."""
    condition, spaced = compile_condition(when), " ".join(tokens(when))
    if not condition.constant and not re.fullmatch(r"(?:[ ()!&|]|true|false)*", _COMPARISON.sub("", spaced)):
        return False
    literals: dict[str, list[Any]] = {name: [] for name in condition.arguments}
    for name, test in _COMPARISON.findall(spaced):
        for text in re.findall(f"{_TEXT}|{_NUMBER}", test):
            literals[name].append(text[1:-1] if text[0] in "'\"" else float(text.replace(" ", "")))
    cases = list(islice(product((False, True), *map(_cases, literals.values())), _PROBE_LIMIT + 1))
    for tainted, *values in cases:
        arguments = {name: value for name, value in zip(literals, values, strict=True) if value is not _ABSENT}
        with suppress(Unforeseen):
            if condition.holds(Call("", arguments), bool(tainted)):
                return False
    return len(cases) <= _PROBE_LIMIT


def _cases(literals: list[Any]) -> list[Any]:
    numbers = sorted(each for each in literals if isinstance(each, float))
    between = [(low + high) / 2 for low, high in pairwise([-1e300, *numbers, 1e300])]
    return [_ABSENT, None, True, False, "\0", *literals, *between]


def _examples(policy: Policy, tools: Tools) -> Iterator[Problem]:
    for at, example in enumerate(policy.file.examples):
        decision = try_example(policy, example, tools)
        rules = [each.rule for each in decision.findings if each.action == decision.action]
        if decision.action != example.expect or (example.rule and example.rule not in rules):
            expected = example.expect + (f" by {example.rule!r}" if example.rule else "")
            got = f"{decision.action} by {decision.ruling.rule!r}. {decision.ruling.reason}".strip()
            yield Problem(("examples", at), f"{example.tool} should get {expected}, but gets {got}")
