"""Recognising a private result in what goes out."""

from collections.abc import Iterable, Iterator

from harness.policy.flow.index import Index, Origin
from harness.policy.flow.spelling import decoded, words

_RUN = 4
"""This many words in a row count as a quotation."""
_SHORTEST = 5


def _runs(sequence: list[bytes], length: int) -> Iterator[bytes]:
    """Joined without spaces, so that a number is the same however it is grouped."""
    return map(b"".join, zip(*(sequence[start:] for start in range(length)), strict=False))


def marks(texts: Iterable[str]) -> set[bytes]:
    """What would give `texts` away: a run of words, a number, code or address, or the whole of a short field."""
    found: set[bytes] = set()
    for text in texts:
        sequence = words(text)
        found.update(_runs(sequence, min(_RUN, len(sequence))))
        code: list[bytes] = []
        for word in [*sequence, b"end"]:
            if not word.isalpha() and word.isascii():
                code.append(word)
                found.add(word)
            elif code:
                found.add(b"".join(code))
                code = []
        found.update(b"".join(words(each)) for each in text.split() if "@" in each or each.isupper())
    return {mark for mark in found if len(mark) >= _SHORTEST}


def quotations(text: str) -> Iterator[bytes]:
    """Everything in `text` that could be a mark."""
    for form in decoded(text):
        sequence = words(form)
        for length in range(1, 2 * _RUN + 1):
            yield from _runs(sequence, length)
        yield b"".join(sequence)


def quoted(text: str, private: Index, public: Index) -> Origin | None:
    return next((origin for each in quotations(text) if (origin := private.get(each)) and not public.get(each)), None)
