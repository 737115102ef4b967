"""Arguments against the input schema of the tool's pinned descriptor."""

from collections.abc import Iterator
from typing import Any

from harness.policy.call import Finding
from harness.values import clip, portable

_PASSED = Finding("schema")


class Schema:
    def __init__(self, raw: Any) -> None:
        import jsonschema_rs  # Only tools with a descriptor need it.

        self._raw = raw
        self._shapes: dict[tuple[int, ...], _Shape] = {}
        try:
            # Offline, since a `$ref` is the server's to write and could name any URL or file.
            self._validator: Any = jsonschema_rs.validator_for(portable(raw), offline=True, validate_formats=False)
        except (ValueError, jsonschema_rs.ReferencingError):
            self._validator = None

    def check(self, arguments: Any) -> Iterator[Finding]:
        """A schema that isn't valid itself says nothing about the arguments, so then no check is claimed."""
        if twin := self._twin(arguments, self._shape([self._raw])):
            yield Finding(
                "schema", "deny", "schema", "Some servers would take {!r} for {!r}. Spell it so.".format(*twin)
            )
        elif self._validator is not None:
            try:
                valid = self._validator.is_valid(arguments)
            except ValueError:  # Text that isn't valid Unicode.
                valid = False
            error = None if valid else next(self._validator.iter_errors(portable(arguments)), None)
            if error is None:
                yield _PASSED
            else:
                where = ".".join(map(str, error.instance_path)) or "the arguments"
                yield Finding(
                    "schema", "deny", "schema", f"The tool's schema refuses {where}: {clip(error.message, 300)}"
                )

    def _twin(self, value: Any, shape: "_Shape") -> tuple[str, str] | None:
        """A key that is a declared one but for its case. Go's JSON decoder takes them to be the same; rules don't."""
        if isinstance(value, dict):
            for key, item in value.items():
                if key not in shape.properties:
                    if declared := shape.folded.get(str(key).casefold()):
                        return key, declared
                elif isinstance(item, dict | list) and (twin := self._twin(item, self._shape(shape.properties[key]))):
                    return twin
        elif isinstance(value, list) and shape.items:
            inner = self._shape(shape.items)
            return next(
                (twin for item in value if isinstance(item, dict | list) and (twin := self._twin(item, inner))), None
            )
        return None

    def _shape(self, schemas: list[Any]) -> "_Shape":
        key = tuple(map(id, schemas))
        if key not in self._shapes:
            self._shapes[key] = _Shape(schemas, self._raw)
        return self._shapes[key]


class _Shape:
    """The properties and items that any of some schemas declares."""

    def __init__(self, schemas: list[Any], root: Any) -> None:
        self.properties: dict[str, list[Any]] = {}
        self.items: list[Any] = []
        waiting, seen = list(schemas), set()
        while waiting:
            schema = waiting.pop()
            if isinstance(schema, list):
                waiting += schema
            elif isinstance(schema, dict) and id(schema) not in seen:
                seen.add(id(schema))
                waiting += [_referred(schema.get("$ref"), root), *map(schema.get, ("anyOf", "oneOf", "allOf"))]
                self.items += [schema[key] for key in ("items", "prefixItems") if key in schema]
                if isinstance(properties := schema.get("properties"), dict):
                    for name, inner in properties.items():
                        self.properties.setdefault(name, []).append(inner)
        self.folded = {name.casefold(): name for name in self.properties}


def _referred(reference: Any, root: Any) -> Any:
    if not isinstance(reference, str) or not reference.startswith("#"):
        return None
    for step in reference.split("/")[1:]:
        root = root.get(step) if isinstance(root, dict) else None
    return root
