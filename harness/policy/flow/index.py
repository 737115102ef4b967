"""A bounded memory of which call brought which key."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

_GENERATION_BYTES = 8_000_000
_ENTRY_BYTES = 80


class Origin(NamedTuple):
    order: int
    name: str
    """As a reason shows it: `web/fetch (call 7)`."""

    def __str__(self) -> str:
        return self.name


class Index:
    """Two generations of keys. When the newer is full the older goes, and `lost` says that a miss proves nothing."""

    def __init__(self) -> None:
        self.lost: Origin | None = None
        self._new: dict[bytes, Origin] = {}
        self._old: dict[bytes, Origin] = {}
        self._size = 0
        self._restored: dict[str, Origin] = {}
        self._key = b""

    def __bool__(self) -> bool:
        return bool(self._new or self._old or self._restored or self.lost)

    def add(self, keys: Iterable[bytes], origin: Origin) -> None:
        """A key that is already here keeps its first origin."""
        fresh = set(keys).difference(self._new)
        size = _ENTRY_BYTES * len(fresh) + sum(map(len, fresh))
        if size > 2 * _GENERATION_BYTES:
            self.lost = origin
            return
        if self._size + size > _GENERATION_BYTES:
            self.lost = next(reversed(self._old.values()), self.lost)
            self._old, self._new, self._size = self._new, {}, 0
        self._new.update(dict.fromkeys(fresh, origin))
        self._size += size

    def get(self, key: bytes) -> Origin | None:
        found = self._old.get(key) or self._new.get(key)
        return found or (self._restored.get(_hash(key, self._key)) if self._restored else None)

    def dump(self, key: bytes) -> dict[str, list[str]]:
        """Keyed hashes, by the name of their origin."""
        hashed = {_hash(entry, key): origin for entry, origin in (self._new | self._old).items()} | self._restored
        groups: dict[str, list[str]] = {}
        for entry, origin in hashed.items():
            groups.setdefault(origin.name, []).append(entry)
        return groups

    def restore(self, groups: dict[str, list[str]], key: bytes) -> None:
        self._key = key
        for name, entries in groups.items():
            self._restored.update(dict.fromkeys(entries, Origin(0, name)))


def _hash(entry: bytes, key: bytes) -> str:
    return hashlib.blake2s(entry, key=key, digest_size=12).hexdigest()
