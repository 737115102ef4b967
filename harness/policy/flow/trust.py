"""Values that someone has vouched for."""

import re
from collections.abc import Callable, Iterable

from harness.policy.call import Call
from harness.policy.flow.index import Index, Origin
from harness.policy.flow.spelling import atoms, pairs, same_values, words

USER = Origin(0, "the user")
_PHRASES_UP_TO = 32_000
"""A longer result vouches for its single values alone."""
_MOST_PHRASES = 3
_SMALL_NUMBER = re.compile(r"\d\d?")
_CLIMBS = re.compile(rb"(?:\.|%2e){2}")
_NAMING = (b"id", b"id_", b"ids", b"no", b"number")


class Vouched(Index):
    """Single values, neighbouring pairs of them for phrases, and `#7` for a small number that stood alone."""

    def learn(self, texts: Iterable[str], origin: Origin, is_echo: Callable[[bytes], bool] | None = None) -> None:
        keys: set[bytes] = set()
        short: list[str] = []
        long: list[str] = []
        for text in texts:
            (long if len(text) > _PHRASES_UP_TO and origin != USER else short).append(text)
            if len(text) < 3 and _SMALL_NUMBER.fullmatch(text):
                keys.add(b"#" + text.encode())
        sequence = atoms(" \0 ".join(short), prose=True)
        keys.update(sequence, atoms(" ".join(long), prose=True))
        phrases = set(pairs(sequence))
        if is_echo and (echoes := set(filter(is_echo, keys))):
            keys -= echoes
            phrases = {pair for pair in phrases if echoes.isdisjoint(pair.split())}
        self.add(keys | phrases, origin)

    def learn_whole(self, values: Iterable[str], origin: Origin, is_echo: Callable[[bytes], bool] | None) -> None:
        """Vouch for each value, but not for what is inside it."""
        keys = {b" ".join(atoms(value)) for value in values}
        self.add([key for key in keys if key and not (is_echo and is_echo(key))], origin)

    def covers_whole(self, value: str) -> bool:
        return self.get(b" ".join(atoms(value))) is not None

    def covers(self, value: str, call: Call, argument: str = "") -> bool:
        if argument and _SMALL_NUMBER.fullmatch(number := b"".join(atoms(value)).decode("latin-1")):
            # Prose is full of small numbers: "June 13" doesn't name file 13.
            names = words(re.sub(r"(?<=[a-z])(?=[A-Z])|\d", " ", f"{call.tool} {argument}"))
            before = [b"#", *(name + ending for name in (*_NAMING, *names) for ending in (b" ", b"s "))]
            return any(self.get(each + number.encode()) for each in before)
        return any(
            sequence and all(map(self.get, pairs(sequence) if sequence[1:] else sequence))
            for sequence in same_values(value, call.cwd)
        )


def is_composed(text: str, *sources: Vouched) -> bool:
    """Whether `text` is a few vouched phrases in a row, as when a name fills a gap in the user's wording."""

    def is_vouched(key: bytes) -> bool:
        return any(source.get(key) for source in sources)

    sequence = atoms(text)
    return all(map(is_vouched, sequence)) and sum(not is_vouched(pair) for pair in pairs(sequence)) < _MOST_PHRASES


class KnownTargets:
    """Globs in which a star stays inside one part of an address or host, except after a slash."""

    def __init__(self, globs: list[str]) -> None:
        self._patterns = []
        for glob in globs:
            head, slash, tail = b" ".join(atoms(glob)).partition(b"/")
            head, tail = re.escape(head).replace(rb"\*", rb"[\w.+-]*"), re.escape(tail).replace(rb"\*", rb"\S*")
            self._patterns.append(re.compile(head + slash + tail))

    def covers(self, value: str) -> bool:
        exact = b" ".join(atoms(value))
        return not _CLIMBS.search(exact) and any(pattern.fullmatch(exact) for pattern in self._patterns)
