"""An MCP tool's input schema in the form that Inspect and model providers take: self-contained, with no references."""

from typing import Any
from urllib.parse import unquote

from inspect_ai.tool import ToolParams

from harness.values import Json

_ONE = ("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames", "additionalItems")
_SEVERAL = ("anyOf", "oneOf", "allOf", "prefixItems")
_NAMED = ("properties", "patternProperties", "dependentSchemas")
_DROPPED = ("$ref", "$dynamicRef", "$defs", "definitions", "unevaluatedProperties", "unevaluatedItems")
_REPEATS = 2
"""How often a definition is written out inside itself."""
_DEPTH = 24
_NODES = 2000


def tool_params(schema: Any) -> ToolParams:
    """What is cut from an endless or huge schema admits any value; the policy checks calls against the whole."""
    root: Json = schema if isinstance(schema, dict) else {}
    depth = _DEPTH
    while (flat := _Inliner(root, depth).inline(root, ("#",), 0)) is None:
        depth = depth * 2 // 3
    parameters = ToolParams.model_validate({**flat, "type": "object"})
    for name, parameter in parameters.properties.items():
        parameter.description = parameter.description or name
    return parameters


class _Inliner:
    def __init__(self, root: Json, depth: int) -> None:
        self._root, self._depth, self._left = root, depth, _NODES

    def inline(self, node: Any, within: tuple[str, ...], depth: int) -> Json | None:
        """None when references, followed to this depth, multiply beyond reason."""
        flat = self._node(node, within, depth)
        return flat if self._left >= 0 or not self._depth else None

    def _node(self, node: Any, within: tuple[str, ...], depth: int) -> Json:
        if not isinstance(node, dict):
            return {"not": {}} if node is False else {}
        flat: Json = {}
        if isinstance(reference := node.get("$ref"), str):
            target = self._target(reference)
            if within.count(reference) < _REPEATS and max(depth, len(within)) <= self._depth and self._left >= 0:
                flat = self._node(target, (*within, reference), depth)
            elif isinstance(target, dict):
                flat = {key: target[key] for key in ("type", "description") if key in target}
        self._left -= len(within) > 1
        for key, value in node.items():
            if value is None and key not in ("default", "const"):
                continue
            if key == "items" and isinstance(value, list):
                key = "prefixItems"
            if key in _ONE:
                keep = isinstance(value, bool) and key == "additionalProperties"
                flat[key] = value if keep else self._node(value, within, depth + 1)
            elif key in _SEVERAL and isinstance(value, list):
                flat[key] = [self._node(each, within, depth + 1) for each in value]
            elif key in _NAMED and isinstance(value, dict):
                own = {name: self._node(each, within, depth + 1) for name, each in value.items()}
                flat[key] = flat.get(key, {}) | own
            elif key not in _DROPPED and not (key == "required" and isinstance(value, bool)):
                flat[key] = value
        return flat

    def _target(self, reference: str) -> Any:
        """Only the schema itself is read; a reference to anything else is never fetched."""
        node: Any = self._root
        first, *steps = unquote(reference).split("/")
        try:
            for step in steps:
                node = node[int(step) if isinstance(node, list) else step.replace("~1", "/").replace("~0", "~")]
        except (LookupError, ValueError, TypeError):
            return None
        return node if first == "#" else None
