"""Walking, serialising and hashing JSON values."""

import hashlib
import json
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

Json = dict[str, Any]

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode


def canonical(value: Any) -> bytes:
    """RGE's canonical JSON: sorted keys, no spaces, ASCII."""
    return _encode(value).encode()


def sha256(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def digest(value: Any) -> str:
    """A hash of `value` that is the same before and after a round trip through an Inspect log."""
    return sha256(canonical(portable(value)))


def portable(value: Any) -> Any:
    """Copy `value`, spelling out what strict JSON can't hold: lone surrogates, NaN and the infinities."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        # Most keys and leaves need nothing done, and a call for each would be most of the cost.
        return {
            key if type(key) is str and key.isascii() else portable(str(key)): (
                item if item is None or (type(item) is str and item.isascii()) else portable(item)
            )
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [portable(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else repr(value)
    return value if value is None or isinstance(value, int) else portable(str(value))


def strings(value: Any) -> Iterator[str]:
    """Every string value in `value`, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        for item in value.values():
            yield from strings(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from strings(item)


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """Copy `value` with `change` applied to every string, keys included."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {map_strings(key, change): map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_strings(item, change) for item in value]
    return value


def clip(text: str, limit: int) -> str:
    """At most `limit` characters of `text`: its start and its end."""
    if len(text) <= limit:
        return text
    gap = f" [… cut from {len(text)} characters …] "
    keep = (limit - len(gap)) // 2
    return text[:keep] + gap + text[-keep:]
