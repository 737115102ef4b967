"""The text and the records in a tool's result, whichever host handed it over."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

import yaml

from harness.policy.flow.spelling import text_of

_BLOCKS = ("text", "image", "audio", "resource", "resource_link")
_DEEPEST = 50
_LONGEST_SLOW = 1_000_000
"""YAML and Python take too long to read beyond this."""
_YAML = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_LITERAL = re.compile(r"[\[({]|\w+[(=]")
_QUOTED = r"""('(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?)"""
_NEXT_FIELD = re.compile(_QUOTED + r"|(?<!,) (?=\w+=)")
_ENUM = re.compile(_QUOTED + r"|<[\w.]+: ('[^'\\]*'|\d+)>")


def parts(output: Any) -> Iterator[Any]:
    """Each text and each piece of structured data in `output`, without MCP's wrapping and without images or sound."""
    if isinstance(output, list | tuple):
        for item in output:
            yield from parts(item)
    elif not isinstance(output, dict):
        yield output
    elif "structuredContent" in output or _are_blocks(output.get("content")):
        yield from parts(output.get("content") or [])
        data = output.get("structuredContent")
        # The MCP SDK wraps any result that isn't an object.
        yield data["result"] if isinstance(data, dict) and list(data) == ["result"] else data
    elif (
        output.get("type") == "text" and "text" in output and output.keys() <= {"type", "text", "annotations", "_meta"}
    ):
        yield output["text"]
    elif output.get("type") == "resource" and isinstance(output.get("resource"), dict):
        yield output["resource"].get("text")
    elif not (output.get("type") in ("image", "audio") and "mimeType" in output and "data" in output):
        yield output


def _are_blocks(content: Any) -> bool:
    return isinstance(content, list) and all(isinstance(each, dict) and each.get("type") in _BLOCKS for each in content)


def texts(value: Any) -> Iterator[str]:
    """Every key and value, as text."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield str(key)
            yield from texts(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from texts(item)
    elif value is not None:
        yield text_of(value)


def records(part: Any, as_yaml: bool) -> Any:
    """`part` as data, or None. Text is read once, as a whole: what a field holds can't pose as other fields."""
    if not isinstance(part, str):
        return part if isinstance(part, dict | list) else None
    text = part.strip()
    readers = [_json, _python] if _LITERAL.match(text) else [_yaml] if as_yaml else []
    for read in readers:
        if read is not _json and len(text) > _LONGEST_SLOW:
            continue
        try:
            data = read(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, yaml.YAMLError):
            continue
        return data if isinstance(data, dict | list) else None
    return None


def _mapping(items: list[tuple[Any, Any]]) -> dict[str, Any]:
    """A repeated key is how text that was pasted into a template would forge a field."""
    mapping = {str(key): value for key, value in items}
    if len(mapping) < len(items):
        raise ValueError("a key is repeated")
    return mapping


def _json(text: str) -> Any:
    """One JSON value, or one on each line."""
    try:
        return json.loads(text, object_pairs_hook=_mapping)
    except json.JSONDecodeError:
        return [json.loads(line, object_pairs_hook=_mapping) for line in text.split("\n")]


def _python(text: str) -> Any:
    """What `str()` makes of containers, dataclasses and pydantic models. Nothing is run."""

    def data(node: ast.expr | None) -> Any:
        match node:
            case ast.Dict(keys, values):
                return _mapping([(data(key), data(value)) for key, value in zip(keys, values, strict=True)])
            case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.Call(args=items, keywords=[]):
                return [data(item) for item in items]
            case ast.Call(keywords=keywords):
                return _mapping([(keyword.arg, data(keyword.value)) for keyword in keywords])
            case ast.Constant() | ast.UnaryOp():
                return ast.literal_eval(node)
        raise ValueError("not a literal")

    text = _ENUM.sub(lambda match: match[1] or match[2], text)
    if re.match(r"\w+=", text):
        text = f"Model({_NEXT_FIELD.sub(lambda match: match[1] or ', ', text)})"
    with warnings.catch_warnings(action="ignore"):  # The compiler comments on odd literals.
        return data(ast.parse(text, mode="eval").body)


def _yaml(text: str) -> Any:
    """From the parser's events, so that neither depth nor aliases can blow up."""
    open_nodes: list[list[Any]] = [[]]
    for event in yaml.parse(text, _YAML):
        if isinstance(event, yaml.ScalarEvent | yaml.AliasEvent):
            open_nodes[-1].append(getattr(event, "value", None))
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append([])
            if len(open_nodes) > _DEEPEST:
                raise ValueError("nested too deeply")
        elif isinstance(event, yaml.CollectionEndEvent):
            items = open_nodes.pop()
            is_mapping = isinstance(event, yaml.MappingEndEvent)
            open_nodes[-1].append(_mapping(list(zip(items[::2], items[1::2], strict=True))) if is_mapping else items)
    (document,) = open_nodes[0]
    return document
