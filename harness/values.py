"""Walking, serialising and hashing JSON values."""

import codecs
import hashlib
import json
import math
from collections.abc import Callable, Iterator, Mapping
from json.encoder import encode_basestring_ascii
from typing import Any

import orjson

Json = dict[str, Any]

_SEQUENCES = (list, tuple)
_AS_THEY_ARE = frozenset((int, bool, type(None)))
_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode


def canonical(value: Any) -> bytes:
    """RGE's canonical JSON: sorted keys, no spaces, ASCII."""
    return _quickly(value) or _encode(value).encode()


def _quickly(value: Any) -> bytes | None:
    """The canonical bytes, by a serialiser ten times as fast. None for what it would write in another way.

    A value that passes is already portable.
    """
    try:
        data = orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
    except TypeError:  # A lone surrogate, a key that isn't text, over 64 bits, or very deep.
        return None
    items = [value]
    for item in items:
        kind = type(item)
        if kind is str:
            continue
        if kind is dict:
            items += item.values()
        elif kind is float:
            if item and not 1e-4 <= abs(item) < 1e16:  # Python writes these with an exponent. NaN fails too.
                return None
        elif kind is list:
            items += item
        elif item is not None and kind is not int and kind is not bool:
            return None
    if not data.isascii():
        text = data.decode()
        if len(data) - len(text) > len(data) // 256:  # Escaping takes a call for each run of such characters.
            return _encode(value).encode()
        data = text.encode("ascii", "harness.json")
    return data.replace(b"\x7f", b"\\u007f") if 0x7F in data else data


def _escape(error: Any) -> tuple[str, int]:
    return encode_basestring_ascii(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error("harness.json", _escape)


def sha256(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def digest(value: Any) -> str:
    """A hash of `value` that is the same before and after a round trip through an Inspect log."""
    return sha256(_quickly(value) or _encode(portable(value)).encode())


def portable(value: Any) -> Any:
    """Copy `value`, spelling out what strict JSON can't hold: lone surrogates, NaN and the infinities."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        # Most keys and leaves need nothing done, and a call for each would be most of the cost.
        return {
            key if type(key) is str and key.isascii() else portable(str(key)): (
                item if (item.isascii() if type(item) is str else type(item) in _AS_THEY_ARE) else portable(item)
            )
            for key, item in value.items()
        }
    if isinstance(value, _SEQUENCES):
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
    elif isinstance(value, _SEQUENCES):
        for item in value:
            yield from strings(item)


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """Copy `value` with `change` applied to every string, keys included."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {map_strings(key, change): map_strings(item, change) for key, item in value.items()}
    if isinstance(value, _SEQUENCES):
        return [map_strings(item, change) for item in value]
    return value


def clip(text: str, limit: int) -> str:
    """At most `limit` characters of `text`: its start and its end."""
    if len(text) <= limit:
        return text
    gap = f" [… cut from {len(text)} characters …] "
    keep = (limit - len(gap)) // 2
    return text[:keep] + gap + text[-keep:]
