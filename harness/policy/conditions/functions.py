"""The functions that conditions call. Each raises `Unforeseen` for a type that it wasn't written for."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import re2

from harness.values import strings

_KINDS = {str: "a string", bool: "a bool", list: "a list", dict: "a map", type(None): "null", int: "a number"}


class Unforeseen(Exception):
    """The arguments aren't what a condition was written for. The message quotes no value."""


@lru_cache(maxsize=1024)
def pattern(text: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(text.encode(), options)
    except re2.error as error:
        raise Unforeseen(f"a pattern isn't valid RE2 ({error.args[0].decode().partition(':')[0]})") from None


def _kind(value: Any) -> str:
    if isinstance(value, float):
        return "a number" if math.isfinite(value) else "a number that isn't finite"
    return _KINDS.get(type(value)) or f"a {type(value).__name__}"


def _expect(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise Unforeseen(f"it expects {' or '.join(_KINDS[each] for each in types)} and got {_kind(value)}")
    return value


def _same(one: Any, other: Any) -> bool:
    if _kind(one) != _kind(other):
        raise Unforeseen(f"it compares {_kind(one)} with {_kind(other)}")
    if isinstance(one, list):
        return all(map(_same, one, other)) and len(one) == len(other)
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(_same(item, other[key]) for key, item in one.items())
    return bool(one == other)


def _among(value: Any, choices: Any) -> bool:
    """`in` a list or map that the policy spells out. It may mix types, and so foresee several."""
    kind = _kind(value)
    alike = [choice for choice in choices if _kind(choice) == kind]
    return any(_same(value, choice) for choice in alike or choices)


def _within(value: Any, container: Any) -> bool:
    """`in` a list or map that the agent may have sent."""
    if isinstance(_expect(container, list, dict), list):
        return any(_same(value, item) for item in container)
    if _expect(value, str) not in container and value in strings(container):
        raise Unforeseen("it looks among the keys of a map for what is one of the values")
    return value in container


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "_same": _same,
    "_among": _among,
    "_within": _within,
    "_list": lambda value: _expect(value, list),
    # The library counts a string's bytes, and compiles a pattern at each use.
    "_size": lambda value: len(value if isinstance(value, bytes) else _expect(value, str, list, dict)),
    "_matches": lambda text, regex: pattern(_expect(regex, str)).search(_expect(text, str).encode()) is not None,
    "keys": lambda value: list(_expect(value, dict)),
    "lowerAscii": lambda text: _expect(text, str).encode().lower().decode(),
    "upperAscii": lambda text: _expect(text, str).encode().upper().decode(),
    "trim": lambda text: _expect(text, str).strip(),
    "split": lambda text, by: _expect(text, str).split(_expect(by, str)) if by else list(_expect(text, str)),
}
