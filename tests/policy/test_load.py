from pathlib import Path

import pytest

from harness.errors import ConfigError
from harness.policy import load_policy

CLEAN = """\
version: 1
default: deny
tools:
  "mail/send": {effect: write, targets: [to]}
limits:
  - {tool: [mail/send], calls: 5, per: 60}
rules:
  - id: large
    tool: [bank/pay]
    when: args.amount > 100
    action: ask
    reason: Trop élevé.
"""


def load(content):
    Path("policy.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_policy("policy.yaml")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \t\n").rstrip(),
        CLEAN.replace("deny", "Deny").replace("ask", "ASK").replace("rules", "Rules"),
        CLEAN.replace("[to]", "to").replace("[bank/pay]", "bank/pay\xa0"),
        CLEAN.replace("version: 1", 'version: "1.0"').replace("5", '"5"').replace("60", "1 Minute"),
        CLEAN.replace("when: ", "when: >\n      "),
        CLEAN.replace("{effect: write, ", "{<<: {effect: write, targets: cc}, "),
        f"---\n$schema: policy.schema.json\n{CLEAN}disable:\nexamples:\n  - {{tool: a, expect: deny}}\n",
    ],
)
def test_a_file_as_people_save_it_means_the_same(saved):
    assert load(saved).hash == load(CLEAN).hash


def test_yaml_does_not_guess_types():
    file = load("rules: [{id: 010, tool: [no, off, 1.10, 22:22], action: deny, reason: No}]\npaths: {deny: [~]}").file
    assert (file.rules[0].id, file.rules[0].tool) == ("010", ["no", "off", "1.10", "22:22"])
    assert (file.rules[0].reason, file.paths.deny) == ("No", ["~"])


def test_example_arguments_are_read_as_json_would():
    file = load(
        "examples: [{tool: a, expect: allow, args: {A: [1, '1', no, true, 1.5, null, 2020-01-01, {b: }]}}]"
    ).file
    assert file.examples[0].args == {"A": [1, "1", "no", True, 1.5, None, "2020-01-01", {"b": None}]}


@pytest.mark.parametrize(
    ("old", "new", "line", "says"),
    [
        ("action", "acton", 11, "Did you mean 'action'"),
        ("when", "condition", 10, "Did you mean 'when'"),
        ("rules", "rule", 7, "Did you mean 'rules'"),
        ("targets", "target", 4, "Did you mean 'targets'"),
        ("args.", "arg.", 10, "Did you mean 'args'"),
        ("action: ask", "action: block", 11, "Did you mean 'deny'"),
        ("    action: ask\n", "", 8, "'action' is missing"),
        ("default: deny", "default: no", 2, "allow, ask, deny"),
        ("default: deny", "default:", 2, "no value"),
        ("default: deny", "default: deny\nDefault: allow", 3, "also on line 2"),
        ("default: deny", "disable: [pin]", 2, "Did you mean 'pins'"),
        ("default: deny", "paths:\n  allow:\n  # - ./ws", 3, "no value"),
        ("default: deny", "paths:\n  deny:\n    - **/.env", 4, "single quotes"),
        ("version: 1", "version:\xa01", 2, "Line 1 has a no-break space"),
        ("default: deny", "paths:\n  write:\n  \xa0\xa0deny: a", 4, "no-break spaces"),
        ("version: 1", "version: 2", 1, "can't be '2'"),
        ("args.amount > 100", "", 10, "no value"),
        ("args.amount > 100", "!args.safe", 10, "single quotes"),
        ("args.amount > 100", "! args.safe", 10, "single quotes"),
        ("args.amount > 100", "!has(args.a) || args.a > 1", 10, "single quotes"),
        ("args.amount > 100", '"x" in args.to', 10, "single quotes"),
        ("[bank/pay]", "bank/pay, bank/wire", 9, "looks like several"),
        ("[bank/pay]", "\u201cbank/pay\u201d", 9, "curly quotes"),
        ("[bank/pay]", "", 9, "no value"),
        ("[bank/pay]", "[]", 9, "at least 1"),
        ("[bank/pay]", "bank/pay|bank/wire", 9, "write a list"),
        ("[bank/pay]", "bank/{pay,wire}", 9, "write a list"),
        ("[bank/pay]", "'bank/pay, bank/wire'", 9, "write a list"),
        ("[bank/pay]", "bank/.*", 9, "regular expression"),
        ("[bank/pay]", "Bash(git push:*)", 9, "`commands`"),
        ("[bank/pay]", "'!bank/pay'", 9, "tool != "),
        ("[bank/pay]", "bank/pay\u200b", 9, "hidden character"),
        ("[mail/send]", "['']", 6, "empty"),
        ('"mail/send":', "mail/send|mail/reply:", 4, "write a list"),
        ("default: deny", "pins: off", 2, "disable: pins"),
        ("default: deny", "default = deny", 3, "Line 2 has an = sign"),
        ("> 100", "== \u201cx\u201d", 10, "straight quotes"),
        ("> 100", '== "a #1"', 10, "whole condition in quotes"),
        ("> 100", "> 1 AND args.b", 10, "Write && for and"),
        ("    reason:", "    tool: b\n    reason:", 12, "start the next item"),
        ("calls: 5", "calls: yes", 6, "integer"),
        ("calls: 5", "calls: -1", 6, "greater than or equal to 0"),
        ("per: 60", "per: 5ms", 6, "length of time"),
        ("  - id: large", "\t- id: large", 8, "Indent with spaces"),
        ("  - id: large", "    id: large", 7, "must be a list. Start each item"),
        ("rules:", "rules:\n  - {id: large, action: deny}", 7, "2 rules have the id"),
        ("rules:", "---\nrules:", 7, "one document"),
    ],
)
def test_a_fault_is_named_once_with_its_line(old, new, line, says):
    with pytest.raises(ConfigError) as error:
        load(CLEAN.replace(old, new))
    (fault,) = str(error.value).splitlines()
    assert f"policy.yaml:{line}: " in fault and says in fault


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("# nothing\n", "is empty"),
        ("- a", "must be a mapping"),
        ("hello", "must be a mapping"),
        (CLEAN.encode("cp1252"), "policy.yaml:12: .*UTF-8"),
        ("a: " + "[" * 50 + "]" * 50, "nested"),
        ("examples: [{tool: a, expect: allow, args: &a {b: *a}}]", "includes itself"),
        ("tools: &a {<<: *a}", "<<"),
    ],
    ids=range(7),
)
def test_what_is_no_policy_is_refused(content, says):
    with pytest.raises(ConfigError, match=says):
        load(content)


@pytest.mark.parametrize(
    ("source", "says"),
    [
        (False, "'audit'"),
        (None, "'audit'"),
        ("off", "'audit'"),
        (True, "isn't a policy"),
        ("stict", "mean 'strict'"),
        (".", "Can't read"),
    ],
)
def test_a_wrong_name_lists_the_choices(source, says):
    with pytest.raises(ConfigError, match=f"{says}.*default"):
        load_policy(source)
