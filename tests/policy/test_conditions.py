import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.policy import Call
from harness.policy.conditions.condition import _CALLABLE, Condition, Unforeseen, _cel


def outcome(when, **arguments):
    try:
        return Condition(when).holds(Call("bank/pay", arguments), False)
    except Unforeseen:
        return "denied"


@pytest.mark.parametrize(
    ("when", "yes", "no", "unforeseen"),
    [
        ("args.a > 100", [101, 100.5, 10**30], [100, -0.0], ["500", None, True, [500], float("nan")]),
        ("args.a == true", [True], [False], ["true", 1, None, [True]]),
        ("args.a == 5", [5, 5.0], [6], ["5", True, [5], float("nan"), float("inf")]),
        ('args.a != "root"', ["me", "\ud800"], ["root"], [["root"], {"name": "root"}, 0, None]),
        ('args.a in ["x", "y"]', ["x"], ["z", "x\0"], [["x"], 1, None]),
        ('args.a in ["1", 1, null]', [1, "1", None], [2, "2"], [True]),
        ('"x" in args.a', [["y", "x"], {"x": 1}], [[], ["y"], {"y": 1}], ["x", [["x"]], ["y", 1], {"to": "x"}]),
        ('args.a == ["x"]', [["x"]], [[], ["x", "x"]], ["x", [["x"]]]),
        ('args.a.exists(t, t.endsWith("@x"))', [["a@x"]], [[]], ["a@x", {"k": "a@x"}, [1]]),
        ('args.a.all(t, t == "x")', [["x"], []], [["y"]], [{"x": "y"}, ""]),
        ('args.a.keys().exists(k, k == "x")', [{"x": 1}], [{}], [["x"]]),
        ('args.a.matches("^a.b$")', ["aéb"], ["ab", "a-b\nc"], [1, ["aab"]]),
        ("size(args.a) > 1", ["ab", [1, 2]], ["é"], [12, None]),
        ('args.a.trim().lowerAscii().split("@")[1] == "x"', [" A@X "], ["a@y"], ["a", 1]),
        ("args.a == null || args.a == 1", [None, 1], [2], ["1"]),
        ('args.a == 1 || args.a == "1"', [1, "1"], [], [2, [1]]),
        ("!(args.a == 1)", [2], [1], ["1"]),
        ("(args.a == 1) != true", [2], [1], ["1"]),
        ("args.a == 1 ? false : true", [2], [1], ["1"]),
        ("args.a.filter(x, x == 1).size() == 0", [[2]], [[1]], [["1"]]),
        ("type(args.a) == string && args.a == 'x == y' // == no", ["x == y"], [1, "z"], []),
        ("args.a", [True], [False], [1, "", None]),
        ("args.a + 1 > 0", [1], [-1], [2**63 - 1]),
    ],
)
def test_a_type_that_was_not_foreseen_is_denied(when, yes, no, unforeseen, capfd):
    for expected, values in ((True, yes), (False, no), ("denied", unforeseen)):
        assert [outcome(when, a=value) for value in values] == [expected] * len(values)
    assert capfd.readouterr().err == ""


def test_a_missing_argument_is_denied_unless_it_is_tested_for():
    assert outcome("args.a > 1") == "denied"
    assert outcome("has(args.a) && args.a > 1") is False
    assert outcome("'a' in args", b="a") is False
    assert outcome("args.all(name, name in ['a', 'b'])", c=1) is False
    assert outcome("args['a-b'] == 1", **{"a-b": 1}) is True


def test_the_other_variables():
    condition = Condition("tainted && tool.startsWith('bank/') && 'helper' in agent")
    assert condition.holds(Call("bank/pay", {}, agent=("helper",)), True)
    assert not condition.holds(Call("bank/pay", {}, agent=("helper",)), False)
    assert not condition.holds(Call("bank/pay", {}), True)


@pytest.mark.parametrize(
    ("when", "says"),
    [
        ("arg.amount > 1", "Did you mean 'args'"),
        ("amount > 1", "args.NAME"),
        ("args.a == True", "Did you mean 'true'"),
        ("args.a.startswith('x')", "Did you mean 'startsWith'"),
        ("len(args.a) > 1", "Did you mean 'size'"),
        ("_same(args.a, 1)", "no function"),
        ("args.a > 1 and args.b", "Write && for and"),
        ("args.a = 1", "Write == for ="),
        ("args.a.matches('(?=x)')", "RE2"),
        ("tool == 1", "compares a string with a number"),
        ("'args.a > 1'", "neither true nor false"),
    ],
)
def test_faults_are_found_before_any_call(when, says):
    with pytest.raises(ValueError) as error:
        Condition(when)
    assert says in str(error.value)


def test_each_date_function_that_passes_the_lint_exists():
    for name in filter(lambda name: name.startswith("get"), _CALLABLE):
        assert outcome(f"timestamp(args.a).{name}() >= 0", a="2020-01-01T00:00:00Z") is True


NUMBER = st.sampled_from(["args.n", "2", "-1", "1e0", "args.l[0]", "size(args.s)", "args.n + 1", "(args.b ? 1 : 2)"])
TEXT = st.sampled_from(["args.s", "'a'", '"==\\""', "r'\\'", "'''a'||'b'''", "{'k': 'a'}['k']", "args.s + ','"])
BOOL = st.recursive(
    st.sampled_from(["args.b", "has(args.z)"])
    | st.builds("{} {} {}".format, NUMBER, st.sampled_from(["==", "!=", "<", ">="]), NUMBER)
    | st.builds("{}{}{}".format, TEXT, st.sampled_from(["==", "!="]), TEXT)
    | st.builds("{} in {}".format, NUMBER, st.sampled_from(["args.l", "[1, 2]", "[1] + args.l"])),
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from(["&&", "||"]), inner)
        | st.builds("{} == ({})".format, inner, inner)
        | st.builds("({} ? ({}) : {})".format, inner, inner, inner)
        | st.builds("!({})".format, inner)
        | st.builds("args.l.exists(x, x == 2 && {})".format, inner)
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(BOOL, st.integers(0, 2), st.booleans())
def test_well_typed_conditions_mean_what_they_do_in_plain_cel(when, number, flag):
    arguments = {"n": number, "b": flag, "s": "a", "l": [2, 3]}
    assert outcome(when, **arguments) == _cel().evaluate(when, {"args": arguments})


def test_the_repl_is_not_imported_and_the_library_still_can_be():
    code = (
        "import sys; from harness.policy.conditions import compile_condition; compile_condition('args.a');"
        "assert 'prompt_toolkit' not in sys.modules; import cel; assert cel.evaluate('1 + 1') == 2"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
