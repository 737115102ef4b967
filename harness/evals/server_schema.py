"""An MCP tool's name and input schema in the form that Inspect and model providers take.

One tool that a provider can't take fails the whole request. So a schema is made self-contained, a plain object at the
top, and spelt with the few keywords that Inspect passes on. Where it can't be exact it admits more, never less: the
policy checks each call against the schema as the server listed it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from inspect_ai.tool import ToolParams

from harness.gateway import limits
from harness.values import Json, digest

_ONE = ("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames", "additionalItems")
_SEVERAL = ("anyOf", "oneOf", "allOf", "prefixItems")
_NAMED = ("properties", "patternProperties", "dependentSchemas")
_DROPPED = ("definitions", "unevaluatedProperties", "unevaluatedItems")
_FLAGS_OF_OLD_DRAFTS = ("exclusiveMinimum", "exclusiveMaximum")
_REPEATS = 2
"""How often a definition is written out inside itself."""
_DEPTH = 24
_NODES = 2000


def tool_names(names: Sequence[str]) -> list[str]:
    """Distinct `names` in letters, digits, `_` and `-`. MCP allows more, and providers don't."""
    plain = [re.sub(r"[^A-Za-z0-9_-]", "_", name) for name in names]
    uses = Counter(plain)
    return [
        each if each == name or uses[each] == 1 else f"{each[: limits.NAME_LENGTH - 9]}_{digest(name)[-8:]}"
        for each, name in zip(plain, names, strict=True)
    ]


def tool_params(schema: Any) -> ToolParams:
    root: Json = schema if isinstance(schema, dict) else {}
    depth = _DEPTH
    while (flat := _Inliner(root, depth).inline(root, ("#",), 0)) is None:
        depth = depth * 2 // 3
    parameters = ToolParams.model_validate(_plain_object(flat))
    for name, parameter in parameters.properties.items():
        parameter.description = parameter.description or name
    return parameters


def _plain_object(flat: Json) -> Json:
    """`flat` with the arguments of all its alternatives, and none of the keywords that are refused at the top."""
    top = {key: value for key, value in flat.items() if key not in ("anyOf", "oneOf", "allOf", "enum", "not")}
    forms: dict[str, list[Json]] = {}
    for alternative in (*flat.get("anyOf", ()), *flat.get("oneOf", ())):
        for name, form in _plain_object(alternative).get("properties", {}).items():
            if form not in forms.setdefault(name, []):
                forms[name].append(form)
    if forms:
        merged = {name: each[0] if len(each) == 1 else {"anyOf": each} for name, each in forms.items()}
        top["properties"] = merged | top.get("properties", {})
    return {"additionalProperties": "properties" not in top, **top, "type": "object"}


def _respelt(flat: Json) -> Json:
    """Inspect validates with, and sends most providers, only `type`, `enum`, `anyOf`, `items` and a few more."""
    for part in flat.pop("allOf", ()):
        both = {"properties": part["properties"] | flat.get("properties", {})} if "properties" in part else {}
        if "required" in part and "required" in flat:
            both["required"] = [*flat["required"], *(name for name in part["required"] if name not in flat["required"])]
        flat = part | flat | both
    if "oneOf" in flat and "anyOf" not in flat:
        flat["anyOf"] = flat.pop("oneOf")
    if "const" in flat:
        flat["enum"] = [flat.pop("const")]
    if "patternProperties" in flat:
        flat["additionalProperties"] = True
    kinds = flat.get("type")
    if "array" in (kinds if isinstance(kinds, list) else [kinds]) and ("items" not in flat or "prefixItems" in flat):
        flat["items"] = {}
    try:
        re.compile(str(flat.get("pattern", "")))
    except re.error:  # Such as \p{L}, on which Inspect's validator would end the sample.
        del flat["pattern"]
    return flat


class _Inliner:
    """What is cut from an endless or huge schema admits any value."""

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
            if (key in _SEVERAL or key == "required") and not isinstance(value, list):
                continue
            if key in _NAMED and not isinstance(value, dict):
                continue
            if key in _ONE:
                keep = isinstance(value, bool) and key == "additionalProperties"
                flat[key] = value if keep else self._node(value, within, depth + 1)
            elif key in _SEVERAL:
                flat[key] = [self._node(each, within, depth + 1) for each in value]
            elif key in _NAMED:
                own = {name: self._node(each, within, depth + 1) for name, each in value.items()}
                flat[key] = flat.get(key, {}) | own
            elif not (key[:1] == "$" or key in _DROPPED or (key in _FLAGS_OF_OLD_DRAFTS and isinstance(value, bool))):
                flat[key] = value
        return _respelt(flat)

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
