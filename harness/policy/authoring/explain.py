"""Why a call gets its decision."""

import json
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from harness.errors import ConfigError
from harness.policy.authoring.rehearsal import Rehearsal
from harness.policy.call import Call, Decision
from harness.policy.engine import Policy
from harness.policy.reader import Reader, untyped
from harness.values import Json


def parse_arguments(words: Sequence[str]) -> Json:
    """JSON objects and NAME=VALUE pairs, in which VALUE is JSON if it can be and otherwise text."""
    arguments: Json = {}
    for word in words:
        name, equals, value = word.partition("=")
        if word.lstrip().startswith("{"):
            try:
                arguments |= json.loads(word)
            except ValueError as error:
                raise ConfigError(f"{word} isn't valid JSON: {error}.") from None
        elif equals and name:
            arguments[name] = untyped(value)
        else:
            raise ConfigError(f"{word!r} isn't an argument. Write NAME=VALUE, or one JSON object.")
    return arguments


def decide(policy: Policy, call: Call, prompt: str, untrusted: Sequence[str]) -> Decision:
    """The decision in a run that has heard `prompt` and read each `untrusted` text."""
    rehearsal = Rehearsal(policy)
    rehearsal.flow.hear(prompt)
    earlier = Call("an earlier tool", {})
    facts = policy.facts(earlier).model_copy(update={"output": "untrusted", "effect": "read"})
    for text in untrusted:
        rehearsal.flow.observe(earlier, facts, text)
    return rehearsal.decide(call)


def explain(policy: Policy, reader: Reader, call: Call, decision: Decision) -> Iterator[str]:
    ruling, rules = decision.ruling, policy.file.rules
    yield f"{ruling.action.upper()} by rule '{ruling.rule}'" + (f": {ruling.reason}" if ruling.reason else "")
    if not policy.enforcing and ruling.action != "allow":
        yield "The policy is in audit mode, so the call would run all the same."
    facts = policy.facts(call)
    known = {"effect": facts.effect, **facts.model_dump(exclude_defaults=True)}
    yield ""
    yield f"{call.tool}: " + "; ".join(f"{key}: {json.dumps(value)}".replace('"', "") for key, value in known.items())
    yield ""
    yield f"Checks, with lines of {reader.name}:"
    lines = {rule.id: reader.line(("rules", at)) for at, rule in enumerate(rules)}
    refusing = {finding.check for finding in decision.findings if finding.action != "allow"}
    for finding in decision.findings:
        if not finding.rule and finding.check in refusing:
            continue
        line = lines.get(finding.rule) if finding.check == "rules" else reader.find(tuple(finding.rule.split(".")))
        line = line or (reader.find(("default",)) if finding.rule == "default" else None)
        where = f" (line {line})" if line else ""
        why = f": {finding.reason}" if finding.reason else ""
        yield f"  {finding.action:<5}  {finding.check:<9}  {finding.rule}{where}{why}".rstrip()
    matched = {finding.rule for finding in decision.findings if finding.check == "rules"}
    for rule in rules:
        if rule.id not in matched and any(fnmatchcase(call.tool, glob) for glob in rule.tool):
            condition = " ".join(str(rule.when).split())
            yield f"  {'-':<5}  {'rules':<9}  {rule.id} (line {lines[rule.id]}): false: {condition}"
