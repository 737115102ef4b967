"""Finding and hiding secrets.

Nearly every value holds none, so all its strings are searched at once, and it is copied only after a hit.
"""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal
from urllib.parse import quote

import re2
from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from harness.policy.call import Call, Finding
from harness.policy.credentials import CREDENTIALS, PERSONAL, Kind
from harness.policy.section import Section, listed

MARKER = "[REDACTED:"
MIN_LEARNED = 8
"""A shorter value would turn up by chance."""

_MARKER = re.compile(r"\\?\[REDACTED:[\w-]+\\?\]")
_BASE64 = re.compile(rb"[A-Za-z0-9+/\r\n]*")
_KEY_LINES = re.compile(rb"(?:[^-]{0,160}?[A-Za-z0-9+/]{40,}+=*)++")
_KEY_HEADERS = re.compile(rb"(?:.{0,80}?(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100})*", re.S)
_KEY_END = re.compile(rb".{0,200}?-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----", re.S)
_KEY_LAST_LINE = re.compile(rb"(?:\r?\n|\\n)[A-Za-z0-9+/]+=*(?=\s*\Z)")
_KEY_LIMIT = 1 << 15
_REST_OF_VALUE = {
    b"\0": re.compile(rb"[^\0\n]*+(?=\0|\Z)"),
    **{q: re.compile(rb"(?:[^%b\\\n\0]|\\.)*+(?=%b)" % (q, q)) for q in (b'"', b"'")},
    **{b"\\" + q: re.compile(rb"[^%b\\\n\0]*+(?=\\%b)" % (q, q)) for q in (b'"', b"'")},
}
_REST_OF_BARE_VALUE = re.compile(rb"""(?:(?![&;,]\w+=)[!#-&(-\[\]-_a-~])*+(?<![,;:)\]}>])(?=[\r\n]|\\n|\Z)""")
_VALUE_LIMIT = 1000

Span = tuple[int, int, str]
PersonalKind = Literal["email", "phone", "card", "ssn", "iban"]


@lru_cache(maxsize=256)
def _compile(pattern: str, latin1: bool = False) -> Any:
    options = re2.Options()
    options.log_errors, options.max_mem = False, 64 << 20
    if latin1:
        options.encoding = re2.Options.Encoding.LATIN1
    return re2.compile(pattern.encode(), options)


def _valid(pattern: str) -> str:
    try:
        matches_nothing = _compile(pattern).search(b"")
    except re2.error as error:
        raise ValueError(f"{pattern} isn't a valid RE2 pattern: {error.args[0].decode()}.") from None
    if matches_nothing:
        raise ValueError(f"{pattern} matches empty text.")
    return pattern


Regex = Annotated[str, AfterValidator(_valid)]


class Secrets(Section):
    also: Annotated[
        list[PersonalKind], BeforeValidator(listed, json_schema_input_type=list[PersonalKind] | PersonalKind)
    ] = Field(default=[])
    """Kinds of personal data to hide."""
    patterns: dict[Annotated[str, StringConstraints(pattern=r"^[\w-]+$")], Regex] = Field(default={})
    """Your own kinds, as RE2 patterns by name. If a pattern has groups, only the first is hidden."""
    unless: Annotated[list[Regex], BeforeValidator(listed, json_schema_input_type=list[str] | str)] = Field(default=[])
    """RE2 patterns for whole values that only look secret."""


class Redactor:
    def __init__(self, section: Secrets | None = None) -> None:
        self._section = section = section or Secrets()
        self._kinds = [*CREDENTIALS, *(kind for kind in PERSONAL if kind.name in section.also)]
        self._own = [(name, _compile(pattern)) for name, pattern in section.patterns.items()]
        self._learned: dict[bytes, str] = {}

    @cached_property
    def _search(self) -> Any:
        return _compile("|".join(f"(?:{kind.pattern})" for kind in self._kinds), latin1=True).search

    def learn(self, values: Iterable[str], kind: str = "server-credential") -> None:
        """Hide these exact values from now on, also as JSON and URLs spell them."""
        long = [_encode(value) for value in values if len(value) >= MIN_LEARNED]
        spellings = [
            (value, quote(value, safe="").encode(), json.dumps(_decode(value))[1:-1].encode()) for value in long
        ]
        self._learned = self._learned | {spelling: kind for each in spellings for spelling in each}

    def redact(self, value: Any) -> tuple[Any, list[str]]:
        """`value` with markers in place of secrets, and the kind of each. With none, `value` itself."""
        data = _encode(joined(value))
        if not self._own and not self._search(data) and not any(map(data.__contains__, self._learned)):
            return value, []
        found: list[str] = []
        hidden = self._walk(value, "", found)
        return (hidden if found else value), found

    def _walk(self, value: Any, key: str, found: list[str]) -> Any:
        if isinstance(value, str):
            return self._hide(value, key, found)
        if isinstance(value, list | tuple):
            return [self._walk(item, "", found) for item in value]
        if not isinstance(value, dict):
            return value
        copy: dict[Any, Any] = {}
        for name, item in value.items():
            shown = self._walk(name, "", found)
            if shown in copy:
                shown = f"{shown} ({len(copy) + 1})"
            copy[shown] = self._walk(item, name if isinstance(name, str) else "", found)
        return copy

    def _hide(self, text: str, key: str, found: list[str]) -> str:
        data, lead = _encode(text), _encode(key[-40:]) + b"\0"  # A field's name tells what its value is.
        spans = [(start - len(lead), end - len(lead), kind) for start, end, kind in self._known(lead + data)]
        spans = [span for span in (*spans, *self._custom(data)) if span[0] >= 0 and not self._exempt(data, span)]
        for value, kind in self._learned.items():
            spans += [(*match.span(), kind) for match in re.finditer(re.escape(value), data)] if value in data else []
        if not spans:
            return text
        parts, done = [], 0
        for start, end, kind in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= done:
                parts += [data[done:start], f"{MARKER}{kind}]".encode()]
                found.append(kind)
            done = max(done, end)
        return b"".join([*parts, data[done:]]).decode(errors="surrogatepass")

    def _known(self, data: bytes) -> Iterator[Span]:
        at = floor = 0
        while match := self._search(data, at):
            kind = self._kinds[match.lastindex - 1]
            start, end = match.span(match.lastindex)
            if span := _confirm(kind, data, start, end, floor):
                at = floor = span[1]
                yield (*span, kind.name)
            else:  # A look-alike may hold a real secret. Looking again inside a long one would take quadratic time.
                at = match.start() + 1 if match.end() - match.start() < 300 else match.end()

    def _custom(self, data: bytes) -> Iterator[Span]:
        for name, pattern in self._own:
            for match in pattern.finditer(data):
                start, end = match.span(min(pattern.groups, 1))
                if start < end:
                    yield start, end, name

    def _exempt(self, data: bytes, span: Span) -> bool:
        return any(_compile(pattern).fullmatch(data[span[0] : span[1]]) for pattern in self._section.unless)


def _confirm(kind: Kind, data: bytes, start: int, end: int, floor: int) -> tuple[int, int] | None:
    """What to hide of a match, if anything. Text before `floor` is dealt with."""
    if data.startswith(b"-----BEGIN", start):
        headers = _KEY_HEADERS.match(data, end, end + _KEY_LIMIT)
        if not (body := _KEY_LINES.match(data, headers.end() if headers else end, end + _KEY_LIMIT)):
            return _short_key(data, start, end)
        tail = _KEY_END.match(data, body.end()) or _KEY_LAST_LINE.match(data, body.end())
        return start, (tail or body).end()
    if data.startswith(b"-----END", start):  # Output such as `tail`'s has a key's last lines alone.
        body = _KEY_LINES.match(data[max(floor, start - 4096) : start][::-1])
        return (start - body.end(), end) if body else None
    if kind.test and not kind.test(data[start:end]):
        return None
    if kind.test and data[end : end + 1] in (b"(", b"[") and re.fullmatch(rb"[\w.]+", data[start:end]):
        return None
    if kind.open_ended and not re.search(rb"[?&][\w.-]+=\Z", data[max(0, start - 40) : start]):  # Not in a query.
        opener = data[start - 2 : start] if data[start - 2] == ord("\\") else data[start - 1 : start]
        rest = _REST_OF_VALUE.get(opener, _REST_OF_BARE_VALUE).match(data[end - 1 : end + _VALUE_LIMIT], 1)
        return start, end + len(rest[0]) if rest and len(rest[0]) < _VALUE_LIMIT else end
    # Sooner or later, the base64 of an image spells the start of some key.
    in_base64 = any(at >= 0 and at + 200 <= len(data) and _is_base64(data[at : at + 200]) for at in (start, end - 200))
    return (
        None if in_base64 and kind.name in ("aws-key", "google-key", "api-key") and end - start < 40 else (start, end)
    )


def _is_base64(data: bytes) -> bool:
    return bool(_BASE64.fullmatch(data)) and data.count(b"\n") <= 3


def _short_key(data: bytes, start: int, end: int) -> tuple[int, int] | None:
    """A key whose lines are short, or have other text between them."""
    stop = data.find(b"-----END", end, end + _KEY_LIMIT // 4)
    inside = data[end:stop]
    if stop < 0 or not (tail := _KEY_END.match(data, stop)):
        return None
    plain = re.fullmatch(rb"(?:[A-Za-z0-9+/=\s]|\\n)*", inside) and len(inside.strip()) > 3
    return (start, tail.end()) if plain or re.search(rb"[A-Za-z0-9+/]{64}", inside) else None


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _decode(data: bytes) -> str:
    return data.decode(errors="surrogatepass")


def joined(value: Any) -> str:
    """Every key and string in `value`, with NUL between them."""
    if isinstance(value, str):
        return value
    texts: list[str] = []
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, dict):
            for key, each in item.items():
                texts.append(str(key))
                if isinstance(each, str):
                    texts.append(each)
                else:
                    waiting.append(each)
        elif isinstance(item, str):
            texts.append(item)
        elif isinstance(item, list | tuple):
            waiting += item
    return "\0".join(texts)


def check_markers(call: Call) -> Iterator[Finding]:
    text = joined(call.arguments)
    if MARKER in text and (match := _MARKER.search(text)):
        advice = "It stands for a secret that you weren't shown. Change only the text around it."
        yield Finding("secrets", "deny", "redaction-marker", f"It would write {match[0]} over the real value. {advice}")
