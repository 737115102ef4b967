"""The two ways in which text is compared.

Trust needs an exact match: `atoms` keeps every character that could change what a target reaches, so that
`bob@corp.test` vouches neither for `bob@corp.tes` nor for a look-alike. Suspicion needs only a loose one: `words`
drops case, punctuation, invisible characters and escapes. Both work on bytes, whose methods are the fastest.
"""

import base64
import binascii
import codecs
import html
import re
import string
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

import re2

from harness.policy.flow.index import Origin


def _blanking(characters: str) -> bytes:
    """A table that lowers ASCII letters and turns `characters` into spaces."""
    upper, lower = string.ascii_uppercase, string.ascii_lowercase
    return bytes.maketrans((upper + characters).encode(), (lower + " " * len(characters)).encode())


PUNCTUATION = string.punctuation.encode()
_TO_ATOMS = _blanking('"()<>[]{},;|`')
_TO_WORDS = _blanking(string.punctuation + "".join(map(chr, range(32))))
_TO_JOINED_WORDS = _blanking("".join(set(string.punctuation) - set("@._+-")))
_WIDE_MARKS = (
    "\xa0«»\u2013\u2014\u2018\u201c\u201d\u2026\u3000-\u3002\u3008-\u3011\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f"
)
_WIDE_BREAK = re.compile(f"[{_WIDE_MARKS}]|([\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]+)")
_WIDE_NOISE = re.compile(r"[^\x00-\x7f\w]")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|[nrt])")
_PERCENT = re2.compile(rb"%[0-9a-fA-F]{2}")
_SPELT_OUT = re2.compile(rb"(?: +[a-z0-9]){6,} ")
_ENCODED = re.compile(rb"[A-Za-z0-9+/_-]{8,}")
_ADDRESS = re.compile(r"([\w.-]+)(?:\+[\w.+-]*)?(@[\w.-]+)")
_PREFIX = re.compile(rb"^(?:mailto:|\./|(?:https?://)?(?:www\.(?!.*@))?)")
_LABEL = re.compile(rb"[a-z_]+[:=](?!/)")
_ENDING = re.compile(rb"(?:'s|'|(?<![./])[.:!?']{1,4}|(?<=/)\.)$")
_DISPLAY_NAME = re.compile(r'(?:"[^"@]{0,200}"|[^<>@,;"]{0,200})\s?<([^<>\s@]{1,64}@[^<>\s@]{1,255})>')
_IBAN = re.compile(rb"[a-z]{2}\d\d[a-z0-9]{11,30}")
_HOST = re.compile(r"(?:[a-z]+://)?(?:[^/@]*@)?([^/:?#]+)", re.IGNORECASE)
_LINK = re2.compile(
    rb"""(?i)(?:\b(?:[a-z][a-z0-9+]*://|www\.)|\]\(//)[^\s<>"'`()\[\]]+"""
    rb"""|[\w.+@-]+\.(?:[a-z]{2,}/[^\s<>"'`()\[\]]*|(?:com|net|org|info|biz|io|co|ai|xyz|top|ru|cn|ly)\b)"""
)
_FILLERS = frozenset({b"http", b"https", b"www", b"mailto", b"com", b"net", b"org"})
_LONGEST_PIECE = 64
_LONGEST_TRACED = 300


def text_of(value: Any) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def atoms(text: str, prose: bool = False) -> list[bytes]:
    """The exact values in `text`, in order. In `prose`, Markdown's stars and a `label:` aren't part of a value."""
    if not text.isascii():
        text = _WIDE_BREAK.sub(r" \1 ", text.replace("\u2019", "'"))
    raw = _bytes(text).translate(_TO_ATOMS).split()
    trimmed = {each: _trim(each, prose) for each in set(raw) if not each.isalnum()}
    return list(filter(None, map(trimmed.get, raw, raw))) if trimmed else raw


def _trim(atom: bytes, prose: bool) -> bytes:
    if prose and atom.startswith(b"*") and atom.rstrip(b".:!?").endswith(b"*"):
        atom = atom.rstrip(b".:!?").strip(b"*")
    if prose and b"@" in atom and (label := _LABEL.match(atom)):
        atom = atom[label.end() :]
    atom = atom.lstrip(b"'")
    if ending := _ENDING.search(atom, max(0, len(atom) - 4)):
        atom = atom[: ending.start()]
    atom = _PREFIX.sub(b"", atom) or atom
    return atom.rstrip(b"/") or atom


def pairs(sequence: list[bytes]) -> Iterator[bytes]:
    return map(b" ".join, pairwise(sequence))


def recipients(value: str) -> list[str]:
    """Each address of a list such as `Ann <ann@a.test>, bob@b.test`. Any other value is a list of one."""
    if "@" not in value or "://" in value:
        return [value] if value.strip() else []
    if len(value) < 100 * _LONGEST_TRACED:
        value = _DISPLAY_NAME.sub(r",\1,", value)
    return [each.strip() for each in value.replace(";", ",").split(",") if each.strip()]


def same_values(value: str, cwd: str | None) -> Iterator[list[bytes]]:
    """The atoms of each spelling that reaches what `value` reaches."""
    sequence = atoms(value)
    yield sequence
    if _IBAN.fullmatch(joined := b"".join(sequence)):
        yield [joined]
        yield [joined[start : start + 4] for start in range(0, len(joined), 4)]
    if cwd and value.startswith(folder := cwd.rstrip("/") + "/") and not value.startswith(folder + "/"):
        yield atoms(value.removeprefix(folder))


def links(text: str) -> Iterator[str]:
    """What a reader's program could turn into a link. A mail address isn't one."""
    for match in _LINK.finditer(_bytes(_visible(text))):
        link = match.group().decode(errors="replace").rstrip(".,;:!?*").removeprefix("](//")
        if "@" not in link or "/" in link or link.lower().startswith("www."):
            yield link


def _visible(text: str) -> str:
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKD", text)
    return _WIDE_NOISE.sub(lambda match: "" if unicodedata.category(match[0]) in ("Cf", "Mn") else " ", text)


def _plain(text: str) -> bytes:
    if "\\" in text:
        text = _ESCAPE.sub(lambda match: chr(int(match[1] or match[2] or "20", 16)), text)
    if "%" in text and _PERCENT.search(_bytes(text)):
        text = unquote(text)
    text = html.unescape(text)
    return _bytes(text if text.isascii() else _visible(text).casefold())


def words(text: str) -> list[bytes]:
    return _plain(text).translate(_TO_WORDS).split()


def words_of_atom(atom: bytes) -> list[bytes]:
    is_plain = atom.isascii() and len(atom.translate(None, b"\\%&")) == len(atom)
    return atom.translate(_TO_WORDS).split() if is_plain else words(atom.decode(errors="replace"))


def pieces(text: str) -> set[bytes]:
    """What a target could be put together from: words, letters spelt out one by one, and whole addresses."""
    plain = _plain(text)
    blanked = plain.translate(_TO_WORDS)
    found = set(blanked.split())
    found.update(match.group().replace(b" ", b"") for match in _SPELT_OUT.finditer(b" %b " % blanked))
    at = plain.find(b"@")
    while at >= 0:
        before = plain[max(0, at - _LONGEST_PIECE) : at + 1].translate(_TO_JOINED_WORDS).split()[-1]
        after = plain[at : at + _LONGEST_PIECE].translate(_TO_JOINED_WORDS).split()[0]
        found.add((before + after).translate(None, PUNCTUATION))
        at = plain.find(b"@", at + len(after))
    return found


def decoded(text: str) -> Iterator[str]:
    """`text`, and whatever it holds in base64 or hex."""
    yield text
    for match in set(_ENCODED.findall(_bytes(text))):
        for run in () if match[1:].islower() and match.isalpha() else {match, *match.split(b"/")}:
            with suppress(ValueError):
                yield binascii.unhexlify(run).decode()
            with suppress(ValueError):
                yield base64.urlsafe_b64decode(run + b"==").decode()


def trace(value: str, find: Callable[[bytes], Origin | None]) -> Origin | None:
    """The origin that completed the pieces of `value`, or of the part of it that decides who is reached."""
    value = value[:_LONGEST_TRACED]
    data = _bytes(value)
    forms = [value, *map("".join, _ADDRESS.findall(value)), value[::-1], codecs.encode(value, "rot13")]
    forms += [base64.b64encode(data).decode(), data.hex()]
    if ("://" in value or "." in value.partition("/")[0]) and "/" in value and (host := _HOST.match(value)):
        labels = host[1].split(".")
        with suppress(UnicodeError):
            labels = host[1].encode().decode("idna").split(".")
        forms += [".".join(labels[start:]) for start in range(max(1, len(labels) - 1))]
    return next(filter(None, (_assemble(words(form), find) for form in dict.fromkeys(forms))), None)


def _assemble(parts: list[bytes], find: Callable[[bytes], Origin | None]) -> Origin | None:
    whole = b"".join(parts)
    if origin := find(whole):
        return origin
    edges = {0}
    for part in parts:
        edges.add(max(edges) + len(part))
    # For each length of prefix that pieces can make: the earliest origin by which they all had been read.
    made: dict[int, Origin | None] = {0: None}
    for start in range(len(whole)):
        if start not in made:
            continue
        for end in range(start + 1, min(start + _LONGEST_PIECE, len(whole)) + 1):
            piece, is_word = whole[start:end], start in edges and end in edges
            if is_word and piece in _FILLERS:
                origin = made[start]
            elif (is_word or len(piece) > 2 or (start and end == len(whole))) and (origin := find(piece)):
                origin = max(origin, made[start] or origin)
            else:
                continue
            made[end] = min(filter(None, (origin, made.get(end))), default=None)
    return made.get(len(whole))
