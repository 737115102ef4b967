"""Any input schema comes out self-contained, in bounded time, and admits what the original admits."""

import json

import pytest
from jsonschema import Draft202012Validator

from harness.evals.server_schema import tool_names, tool_params
from tests.evals.providers import breaches


def offered(schema):
    flat = tool_params(schema).model_dump(exclude_none=True)
    assert list(breaches("chat", [("tool", "", flat)])) == []
    return flat


def doubling(levels):
    def level(number):
        return {"type": "object", "properties": {key: {"$ref": f"#/$defs/{number + 1}"} for key in "ab"}}

    return {"$ref": "#/$defs/0", "$defs": {str(number): level(number) for number in range(levels)}}


@pytest.mark.parametrize(
    ("schema", "arguments"),
    [
        ({"properties": {"next": {"$ref": "#"}}}, {"next": {"next": {"next": {"next": {}}}}}),
        ({"$ref": "#/$defs/a", "$defs": {"a": {"$ref": "#/$defs/b"}, "b": {"$ref": "#/$defs/a"}}}, {"any": 1}),
        ({"properties": {"x": {"$ref": "#/$defs/absent"}, "y": {"$ref": "https://other.test/s"}}}, {"x": 1, "y": []}),
        ({"properties": {"x": {"allOf": [{"$ref": "#/definitions/a~1b"}]}}, "definitions": {"a/b": {}}}, {"x": 1}),
        (doubling(60), {"a": {"b": {"a": {}}}}),
        ({"properties": {"x": True}, "required": True, "anyOf": 3}, {"x": None}),
        (None, {"any": 1}),
    ],
    ids=["itself", "a cycle", "dangling", "escaped", "exponential", "malformed", "absent"],
)
def test_a_schema_with_references(schema, arguments):
    flat = offered(schema)
    assert len(json.dumps(flat)) < 200_000
    Draft202012Validator(flat).validate(arguments)


def test_a_nested_definition_keeps_its_meaning():
    address = {"type": "object", "properties": {"zip": {"type": "string"}}, "required": ["zip"]}
    flat = offered({"properties": {"to": {"$ref": "#/$defs/it", "description": "Where."}}, "$defs": {"it": address}})
    assert flat["properties"]["to"] == {**address, "description": "Where."}


def test_a_name_changes_only_as_far_as_it_must():
    plain, dotted, slashed, alone = tool_names(["a_b", "a.b", "a/b", "c.d"])
    assert (plain, alone) == ("a_b", "c_d")
    assert len({plain, dotted, slashed}) == 3
    assert tool_names(["a/b", "a.b"]) == [slashed, dotted]
