"""From YAML to a `PolicyFile`, with a line number for every fault.

YAML guesses each scalar's type from its looks, so that the command `no` is False and the host `1.10` is 1.1. Here the
model decides instead: the node tree is walked beside the model's annotations, and a scalar stays the text that was
typed unless its field wants something else. What could be read in two ways is refused.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from harness.errors import ConfigError
from harness.policy.models import PolicyFile
from harness.policy.section import nearest

Place = tuple[str | int, ...]
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_DEPTH_LIMIT = 40
_NODE_LIMIT = 500_000
_FAULTS_SHOWN = 10
_TAG = "tag:yaml.org,2002:"
_BOOLS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SYNONYMS = {"block": "deny", "permit": "allow", "condition": "when", "if": "when", "name": "id", "message": "reason"}
_QUOTE = "Put a value in single quotes if it starts with one of * ! & @ \" [ { or has ': ' in it."
_STRAYS = {
    rb"^ *\t\s*[^\s#]": "a tab. Indent with spaces",
    rb"(^[ -]*|:)\xc2\xa0": "a no-break space. Use an ordinary one",
    rb"^ *\xe2\x80[\x93\x94\xa2] ": "a long dash or a bullet. Start a list's item with -",
    rb"^ *\w+ *=": "an = sign. Write key: value",
    rb"^```": "a Markdown fence. Remove it",
}
_ABSENT: Any = object()


class Reader:
    def __init__(self, name: str) -> None:
        self.name = name
        self._lines: dict[Place, int] = {(): 1}
        self._faults: dict[Place, str] = {}
        self._nodes = 0

    def read(self, data: bytes) -> PolicyFile:
        content = self._value(self._compose(data), PolicyFile, ())
        try:
            file = PolicyFile.model_validate({} if content is _ABSENT else content)
        except ValidationError as error:
            known = list(self._faults)
            for each in error.errors():
                place = tuple(each["loc"])
                if each["type"] == "missing":
                    place, message = place[:-1], f"{place[-1]!r} is missing."
                else:
                    message = each["msg"].removeprefix("Value error, ").replace("Input should", "it must")
                # What the walk has refused is left out of the content, and would be reported again as missing.
                if not any(other[: len(place)] == place for other in known):
                    self._faults.setdefault(self._written(place), message)
        if self._faults:
            faults = sorted(self._faults.items(), key=lambda fault: self.line(fault[0]))[:_FAULTS_SHOWN]
            raise ConfigError("\n".join(self.describe(place, message) for place, message in faults))
        return file

    def line(self, place: Place) -> int:
        return self._lines[self._written(place)]

    def find(self, place: Place) -> int | None:
        """The line of a part that the file may not have."""
        return self._lines.get(place)

    def describe(self, place: Place, message: str) -> str:
        path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
        return f"{self.name}:{self.line(place)}: {path}{': ' if path else ''}{message}"

    def _written(self, place: Place) -> Place:
        while place not in self._lines:
            place = place[:-1]
        return place

    def _compose(self, data: bytes) -> Node:
        try:
            depth = 0
            for event in yaml.parse(data, _Loader):  # Composing recurses in C, where too deep a file would crash.
                depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
                if depth > _DEPTH_LIMIT:
                    raise ConfigError(f"{self.name} is nested more than {_DEPTH_LIMIT} deep.")
                if getattr(event, "tag", None) and event.start_mark:  # It would be dropped from `when: ! args.safe`.
                    fix = "YAML takes a leading ! for a tag. Put the value in single quotes."
                    raise ConfigError(f"{self.name}:{event.start_mark.line + 1}: {fix}")
            root: Node | None = yaml.compose(data, _Loader)
        except yaml.reader.ReaderError as error:
            line = data[: error.position].count(b"\n") + 1
            raise ConfigError(f"{self.name}:{line}: {error.reason}. Save the file as UTF-8 text.") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            context = error.context_mark and f" ({error.context}, from line {error.context_mark.line + 1})"
            fix = "A policy is one document." if "another document" in str(error.problem) else _fix(data)
            raise ConfigError(
                f"{self.name}:{line}: it isn't valid YAML: {error.problem}{context or ''}. {fix}"
            ) from None
        if root is None or _is_null(root):
            raise ConfigError(f"{self.name} is empty. The least policy is `version: 1`.")
        return root

    def _fault(self, place: Place, message: str) -> Any:
        self._faults.setdefault(place, message)
        return _ABSENT

    def _value(self, node: Node, annotation: Any, place: Place) -> Any:
        self._lines.setdefault(place, node.start_mark.line + 1)
        self._nodes += 1
        if self._nodes > _NODE_LIMIT or len(place) > _DEPTH_LIMIT:
            raise ConfigError(f"{self.name} has over {_NODE_LIMIT} values, or an alias that includes itself.")
        options = _options(annotation)
        if isinstance(node, ScalarNode):
            return self._scalar(node, options, place)
        if isinstance(node, SequenceNode) and (item := _inner(options, list)):
            return [self._value(each, item, (*place, at)) for at, each in enumerate(node.value)]
        if isinstance(node, MappingNode) and (model := _model(options)):
            return self._section(node, model, place)
        if isinstance(node, MappingNode) and (item := _inner(options, dict)):
            values = {key: self._value(each, item, (*place, key)) for key, each in self._pairs(node, place, False)}
            return {key: value for key, value in values.items() if value is not _ABSENT}
        quote = " If it is text, put it in single quotes." if str in options else ""
        dashes = " Start each item with '- '." if isinstance(node, MappingNode) and _inner(options, list) else ""
        return self._fault(place, f"it must be {_expected(options)}.{quote or dashes}")

    def _section(self, node: MappingNode, model: type[BaseModel], place: Place) -> dict[str, Any]:
        content = {}
        fields = {field.alias or name: field for name, field in model.model_fields.items()}
        for key, each in self._pairs(node, place, True):
            if key in fields:
                if (value := self._value(each, fields[key].annotation, (*place, key))) is not _ABSENT:
                    content[key] = value
            elif place or key != "$schema":
                self._fault((*place, key), f"there is no key {key!r} here.{_nearest(key, list(fields))}")
        return content

    def _pairs(self, node: MappingNode, place: Place, fold: bool, depth: int = 0) -> Iterator[tuple[str, Node]]:
        """A mapping's own keys, then those that it merges in with `<<` and doesn't override."""
        seen: dict[str, int] = {}
        merged: list[Node] = []
        for name, value in node.value:
            line = name.start_mark.line + 1
            if name.tag == f"{_TAG}merge":
                merged += value.value if isinstance(value, SequenceNode) else [value]
                continue
            key = name.value.strip() if isinstance(name, ScalarNode) else "?"
            key = key.lower().replace("-", "_") if fold else key
            self._lines[(*place, key)] = line
            if key in seen:
                self._fault((*place, key), f"it is also on line {seen[key]}. Join the two{_or_split(place)}.")
            elif isinstance(name, ScalarNode) and name.value.startswith("\xa0"):
                self._fault((*place, key), "it is indented with no-break spaces. Use ordinary ones.")
            elif not isinstance(name, ScalarNode) or _misquoted(name):
                self._fault((*place, key), "a key must be text, in straight quotes if it needs any.")
            else:
                seen[key] = line
                yield key, value
        for other in merged:
            self._nodes += 1
            if not isinstance(other, MappingNode) or depth > _DEPTH_LIMIT or self._nodes > _NODE_LIMIT:
                raise ConfigError(self.describe(place, "<< must name other mappings, and not too many."))
            for key, value in self._pairs(other, place, fold, depth + 1):
                if key not in seen:
                    seen[key] = 0
                    yield key, value

    def _scalar(self, node: ScalarNode, options: tuple[Any, ...], place: Place) -> Any:
        if Any in options:
            return node.value if node.style else untyped(node.value or "null")
        text, plain = node.value.strip(), not node.style
        if _is_null(node) or not text:
            return self._nothing(node, options, place)
        if bool in options and text.lower() in _BOOLS:
            return _BOOLS[text.lower()]
        choices = {str(each).lower(): each for option in options for each in _literals(option)}
        if (word := text.lower().removesuffix(".0")) in choices:
            return choices[word]
        if _misquoted(node) and place[-1:] != ("reason",):
            return self._fault(place, "it is in curly quotes. Use straight ones.")
        item = _inner(options, list)
        if item and not _model(_options(item)) and str not in options:
            several = "\n" in text or (plain and (node.start_mark.line != node.end_mark.line or _has_comma(text)))
            if several:
                return self._fault(place, "it looks like several. Write them as [a, b], or put the one in quotes.")
            return [self._value(node, item, (*place, 0))]
        if {str, int, float} & set(options) or (place and _takes_text(options)):
            return text if plain or node.style in "|>" else node.value
        if choices:
            return self._fault(place, f"it can't be {text!r}.{_nearest(text, list(map(str, choices.values())))}")
        space = " Put a space after the colon." if re.match(r"\w+:\S", text) else ""
        return self._fault(place, f"it must be {_expected(options)}.{space}")

    def _nothing(self, node: ScalarNode, options: tuple[Any, ...], place: Place) -> Any:
        """An emptied `allow` or `when` could mean everything or nothing, so only what is plainly empty passes."""
        if place[-1:] == ("reason",) or (node.style and str in options and isinstance(place[-1], int)):
            return node.value if node.style else ""
        container = _model(options) or _inner(options, dict) or _inner(options, list)
        if container and NoneType not in options and place[-1] != "tool" and not isinstance(place[-1], int):
            return _ABSENT
        return self._fault(place, f"it has no value. Give it {_expected(options)}, or remove it.")


@cache
def _options(annotation: Any) -> tuple[Any, ...]:
    """The alternatives of an annotation."""
    origin = get_origin(annotation)
    if origin is Annotated:
        return _options(get_args(annotation)[0])
    if origin in (Union, UnionType):
        return tuple(option for each in get_args(annotation) for option in _options(each))
    return (annotation,)


def _inner(options: tuple[Any, ...], container: type) -> Any:
    """The type of a list's items or a dict's values, if that container is an option."""
    return (
        Any if Any in options else next((get_args(each)[-1] for each in options if get_origin(each) is container), None)
    )


def _model(options: tuple[Any, ...]) -> type[BaseModel] | None:
    return next((each for each in options if isinstance(each, type) and issubclass(each, BaseModel)), None)


def _takes_text(options: tuple[Any, ...]) -> bool:
    return getattr(_model(options), "short_for", None) is not None


def _literals(option: Any) -> tuple[Any, ...]:
    return get_args(option) if get_origin(option) is Literal else ()


def _expected(options: tuple[Any, ...]) -> str:
    words = {str: "text", bool: "true or false", int: "a whole number", float: "a number"}
    shapes = {list: "a list", dict: "a mapping"}
    names = [str(each) for option in options for each in _literals(option)]
    names += filter(None, (words.get(each) or shapes.get(get_origin(each)) for each in options))
    if model := _model(options):
        names.append(f"a mapping with keys such as {', '.join(list(model.model_fields)[:3])}")
    return " or ".join(names)


def _nearest(name: str, valid: list[str]) -> str:
    synonym = _SYNONYMS.get(name.lower())
    return nearest(synonym if synonym in valid else name, valid)


def _or_split(place: Place) -> str:
    return ", or start the next item with '- '" if place and isinstance(place[-1], int) else ""


def _fix(data: bytes) -> str:
    for number, line in enumerate(data.splitlines(), 1):
        for stray, name in _STRAYS.items():
            if re.search(stray, line):
                return f"Line {number} has {name}."
    return _QUOTE


def _is_null(node: Node) -> bool:
    # `~` is the home folder in a list of paths far more often than it is null.
    return node.tag == f"{_TAG}null" and node.value != "~"


def _misquoted(node: ScalarNode) -> bool:
    return not node.style and node.value.startswith(tuple("\u2018\u2019\u201c\u201d\u201e\xab"))


def _has_comma(text: str) -> bool:
    return "," in text and "{" not in text


def untyped(text: str) -> Any:
    """An argument's value is what it would be in JSON, or else text."""
    try:
        return json.loads(text.lower() if text in ("True", "False") else text)
    except ValueError:
        return text
