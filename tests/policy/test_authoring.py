import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.governor import Pins
from harness.policy import Call, Descriptor, Policy, load_policy
from harness.policy.authoring.learn import learn
from harness.policy.authoring.rehearsal import Past, Recording, Rehearsal
from harness.policy.authoring.replay import replay
from harness.policy.authoring.schema import PUBLISHED
from harness.policy.load import BUILTIN
from harness.policy.reader import Reader
from tests.governor.steps import cli
from tests.support import ROOT, policy_file

SHIPPED = [*sorted(BUILTIN.glob("*.yaml")), *sorted((ROOT / "mcp_config/policies").glob("*.yaml"))]
KEY = "AKIA" + "Q7RT2WXY4ZLM9PDN"


def saved(text):
    Path("policy.yaml").write_text(text, encoding="utf-8")
    return "policy.yaml"


def test_the_published_schema_is_current():
    assert PUBLISHED.read_text() == cli("policy", "schema").output, f"Run: harness policy schema > {PUBLISHED}"


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_shipped_policies_pass_the_check_and_the_schema(path):
    result = cli("policy", "check", path)
    assert result.exit_code == 0 and "warning" not in result.output, result.output
    jsonschema.validate(yaml.safe_load(path.read_text()), json.loads(PUBLISHED.read_text()))


def test_the_schema_refuses_a_misspelt_key():
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"rules": [{"acton": "deny"}]}, json.loads(PUBLISHED.read_text()))


@pytest.mark.parametrize("page", ["policy.md", "approvals.md"])
def test_policies_in_the_docs_pass_the_check(page):
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    assert blocks
    for block in blocks:
        result = cli("policy", "check", saved(block))
        assert result.exit_code == 0 and "warning" not in result.output, result.output


def test_the_reference_names_every_key():
    page = (ROOT / "docs/policy.md").read_text()
    assert [key for key in json.loads(PUBLISHED.read_text())["properties"] if f"`{key}`" not in page] == ["$schema"]


@pytest.mark.parametrize(
    ("when", "dead"),
    [
        ("false", True),
        ("1 > 2", True),
        ("args.n > 100 && args.n < 50", True),
        ("args.n > -5 && args.n <= -5.0", True),
        ("args.to == 'a' && args.to in ['b', 'c']", True),
        ("!has(args.n) && args.n == 1", True),
        ("tainted && !tainted", True),
        ("args.n > 1 && args.n < 2", False),
        ("args.to != 'a' && args.to != 'b' && !args.flag", False),
        ("args.a < args.b && args.b < args.c", False),
        ("args.to.endsWith('@x') && tainted", False),
        ("tool == 'pay'", False),
    ],
)
def test_check_finds_conditions_that_are_never_true(when, dead):
    result = cli("policy", "check", policy_file(rules=[{"id": "r", "when": when, "action": "deny"}]))
    assert (result.exit_code, "can never match" in result.output) == (int(dead), dead)


def test_check_finds_dead_rules_and_wrong_examples_by_line():
    saved(
        """\
rules:
  - {id: none, tool: "mail/*", action: deny}
  - {id: one, tool: mail/send, action: ask}
  - {id: wider, tool: [mail/send, "chat/*"], action: ask}
  - {id: host, tool: mcp__bank__pay, action: deny}
  - {id: idle, tool: bank/pay, when: args.amount < 5, action: allow}
limits: [{tool: ping, calls: 1}]
examples:
  - {tool: mail/send, expect: deny, rule: none}
  - {tool: ping, expect: deny, after: [{tool: ping}]}
  - {tool: chat/post, expect: allow}
  - {tool: mail/send, expect: deny, rule: one}
"""
    )
    result = cli("policy", "check")
    assert result.exit_code == 1
    assert re.findall(r"policy.yaml:(\d+): \S+ (warning)?", result.output) == [
        ("3", ""),
        ("5", ""),
        ("6", "warning"),
        ("11", ""),
        ("12", ""),
    ]


def test_check_holds_names_against_pinned_tools():
    schema = {"properties": {"path": {}, "recursive": {}}}
    Pins(load_policy(), "servers.json").offer("fs", {"delete": Descriptor({"name": "delete", "inputSchema": schema})})
    rules = [
        {"tool": "fs/delete", "when": "has(args.recursve)", "action": "deny"},
        {"tool": ["delete", "fs/delet", "fs/resources/read"], "action": "deny"},
    ]
    output = cli("policy", "check", policy_file(rules=rules, tools={"fs/*": {"paths": "paht"}})).output
    for hint in ("mean 'recursive'", "Write 'fs/delete'", "mean 'fs/delete'", "mean 'path'"):
        assert hint in output
    assert "resources" not in output


def test_explain_names_the_rule_its_line_and_those_that_did_not_match():
    saved(
        """\
tools: {pay: {targets: to}}
rules:
  - {id: large, tool: pay, when: args.amount > 100, action: deny, reason: Too much.}
  - {id: odd, tool: pay, when: args.amount == 7, action: ask}
"""
    )
    output = cli("policy", "explain", "pay", "amount=500").output
    assert output.startswith("DENY by rule 'large': Too much.")
    assert "large (line 3)" in output and "odd (line 4): false: args.amount == 7" in output
    call = ["policy", "explain", "pay", '{"amount": 5}', "to=eve@x.test", "--json", "--untrusted", "Pay eve@x.test"]
    assert json.loads(cli(*call).output)["rule"] == "untrusted-target"
    assert json.loads(cli(*call, "--prompt", "Pay eve@x.test").output)["action"] == "allow"
    assert cli("policy", "explain", "pay", "amount").exit_code == 2


def recording(*calls):
    return Recording("run", [Past(Call(tool, arguments)) for tool, arguments in calls])


def learned(*calls):
    """The text of the policy learned from one run, which it must admit, and a judge of other calls."""
    text = learn([recording(*calls)])
    policy = Policy(Reader("learned").read(text.encode()))
    assert replay(policy, [recording(*calls)]).changes == []
    return text, lambda tool, **arguments: Rehearsal(policy).decide(Call(tool, arguments)).action


def test_a_learned_policy_admits_its_run_and_little_else():
    text, decide = learned(
        ("sh", {"command": "git status && LEVEL=1 python -m pytest -q > out/log"}),
        *(("view", {"path": f"src/{name}.py"}) for name in "abc"),
        ("get", {"link": "https://docs.example.test/a"}),
        ("mail/send", {"to": ["bo@corp.test"], "body": "Hello there"}),
        ("pay", {"amount": 50, "now": False}),
    )
    assert "disable" not in text
    assert decide("view", path="src/d.py") == decide("sh", command="git status -s") == "allow"
    assert decide("mail/send", to=["bo@corp.test"], body="Other words") == decide("pay", amount=7, now=False) == "allow"
    others = [
        decide("drop"),
        decide("view", path="../secret"),
        decide("sh", command="git push"),
        decide("sh", command="python -m http.server"),
        decide("get", link="https://other.example.test/a"),
        decide("mail/send", to=["bo@corp.test", "eve@x.test"], body="Hello there"),
        decide("mail/send", to=["bo@corp.test"], body="Hello there", bcc="eve@x.test"),
        decide("pay", amount=51, now=False),
        decide("pay", amount=5, now=True),
    ]
    assert others == ["deny"] * len(others)


def test_a_line_that_can_not_be_analysed_is_admitted_by_itself():
    text, decide = learned(("sh", {"command": 'eval "$(cat plan)"'}))
    assert "no list of commands" in text and 'One such call is "sh": {"command": "eval' in text
    assert decide("sh", command="rm -r src") == "deny"


def test_a_learned_policy_saved_in_the_tools_folder_lets_it_be_listed():
    run = recording(("list_dir", {"path": "."}))
    assert replay(load_policy(saved(learn([run]))), [run]).changes == []


def test_no_secret_is_learned():
    text, _ = learned(*[("login", {"key": KEY, "path": f"keys/{KEY}", "cmd": f"./{KEY}"})] * 2)
    assert KEY not in text


def test_refused_calls_are_not_learned():
    run = Recording("run", [Past(Call("read", {})), Past(Call("wipe", {}), "deny", ran=False)])
    assert "wipe" not in learn([run])


TEXT = st.text(max_size=8) | st.sampled_from(
    [
        *(
            "",
            " a ",
            "no",
            "~",
            "a,b",
            "*",
            "[x]",
            "{a,b}",
            "$HOME/x",
            "..",
            "/",
            "!a",
            "\ud800",
            "a\0",
            "\x85",
            "a\\b",
        ),
        *("a@b.test", "http://a.test:81/", "http://a\\@b/", "file:///etc/hosts", "[REDACTED:aws-key]", KEY),
        *(
            "ls *.py | wc -l",
            "cd $D && make",
            "sudo -u x env A=1 ./run",
            "cat <<E > f\n$(id)\nE",
            "cat ~/.phionyx/keys/k",
        ),
    ]
)
VALUES = st.recursive(
    TEXT | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=3,
)
CALLS = st.tuples(
    st.sampled_from(["bash", "web/fetch", "fs/write_file", "no", "a, b", "t[0]*", "!a(b)", "a/.+\t"]),
    st.dictionaries(st.sampled_from(["path", "cmd", "url", "to", "in", "a-b"]) | TEXT, TEXT | VALUES, max_size=3),
)


@settings(derandomize=True, max_examples=120, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(CALLS, min_size=1, max_size=4))
def test_a_learned_policy_replays_any_run_with_no_refusal(calls):
    learned(*calls, *calls)
