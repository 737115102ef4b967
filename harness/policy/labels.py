"""Finding the arguments that a label names."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any


def select(arguments: Any, labels: Iterable[str]) -> Iterator[tuple[str, Any]]:
    """Where each value under `labels` is, and the value: every leaf but null.

    A label is a dotted path in which `*` is any key. Lists are entered wherever they occur, so `edits.path`,
    `edits[].path` and `edits.*.path` all reach the path of each edit.
    """
    for where, value in select_whole(arguments, labels):
        yield from leaves(value, where)


def select_whole(arguments: Any, labels: Iterable[str]) -> Iterator[tuple[str, Any]]:
    """As `select`, but a list or object at the end of a label stays in one piece."""
    for label in labels:
        yield from _follow(arguments, label.replace("[]", "").replace("[*]", ""), "")


def leaves(value: Any, where: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from leaves(item, f"{where}.{key}" if where else str(key))
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from leaves(item, f"{where}[{index}]")
    elif value is not None:
        yield where, value


def _follow(value: Any, label: str, where: str) -> Iterator[tuple[str, Any]]:
    step, _, rest = label.partition(".")
    if not label:
        if value is not None:
            yield where, value
    elif isinstance(value, Mapping):
        prefix = f"{where}." if where else ""
        if rest and label in value:  # A key may have a dot in it.
            yield from _follow(value[label], "", prefix + label)
        for key in value if step == "*" else [step] if step in value else []:
            yield from _follow(value[key], rest, f"{prefix}{key}")
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            if step == "*" or step == str(index):
                yield from _follow(item, rest, f"{where}[{index}]")
            if step != "*" or (rest and isinstance(item, Mapping)):
                yield from _follow(item, label, f"{where}[{index}]")
