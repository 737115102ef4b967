import json
from pathlib import Path

import pytest

from harness.policy import Descriptor
from tests.policy.arguments.kit import Judge

NODE = {"type": "object", "properties": {"name": {"type": "string"}, "kids": {"items": {"$ref": "#/$defs/node"}}}}
SCHEMA = {
    "type": "object",
    "properties": {"amount": {"type": "integer", "maximum": 9}, "tree": {"$ref": "#/$defs/node"}, "env": {}},
    "required": ["amount"],
    "$defs": {"node": NODE},
}


def decide(arguments, schema=SCHEMA, **policy):
    return Judge(**policy).decision("pay", arguments, descriptor=Descriptor({"name": "pay", "inputSchema": schema}))


@pytest.mark.parametrize(
    "more",
    [{}, {"amount": 5.0}, {"tree": {"name": "\ud800", "kids": [{}]}}, {"env": {"AMOUNT": 1, "a": 1, "A": 2}}],
    ids=ascii,
)
def test_fitting_arguments(more):
    decision = decide({"amount": 1, **more})
    assert decision.action == "allow"
    assert "schema" in {each.check for each in decision.findings}


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({}, "amount"),
        *(({"amount": value}, "amount") for value in ("5", True, 10, 10**30, float("nan"), float("inf"), None)),
        ({"amount": 1, "tree": {"kids": [{"name": 1}]}}, "tree.kids.0.name"),
        ({"amount": 1, "Amount": 500}, "Amount"),
        ({"amount": 1, "tree": {"kids": [{"\u212aids": []}]}}, "kids"),
    ],
    ids=ascii,
)
def test_a_refusal_names_the_argument(arguments, named):
    ruling = decide(arguments).ruling
    assert (ruling.action, ruling.rule) == ("deny", "schema")
    assert named in ruling.reason
    assert decide(arguments, disable="schema").action == "allow"


def test_a_schema_that_is_no_use_claims_no_check():
    Path("other.json").write_text(json.dumps({"required": ["x"]}))
    for schema in (
        {"required": True},
        {"$ref": "#/missing"},
        {"$ref": Path("other.json").absolute().as_uri()},
        None,
        "x",
    ):
        decision = decide({}, schema)
        assert (decision.action, [each for each in decision.findings if each.check == "schema"]) == ("allow", [])


def test_schemas_that_could_hang():
    assert decide({}, {"$ref": "#"}).action == "allow"
    assert decide({"a": "a" * 200 + "!"}, {"properties": {"a": {"pattern": "^(a+)+(?=b)$"}}}).action == "deny"
