"""Checking a chain's signatures in batches, on other cores: libsodium releases the GIL."""

import os
from collections import deque
from collections.abc import Iterable, Set
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from harness.evidence.keys import signed_by

_BATCH = 256
_WORKERS = min(4, os.cpu_count() or 1)


class Signed(NamedTuple):
    position: int
    where: str
    """The envelope, in words."""
    key: str | None
    """The key that the envelope names, if it names one."""
    current: str
    signature: str


def key_of(signed: Signed, trusted: Iterable[str]) -> str | None:
    """The key under which the signature holds: the one that it names, else any of `trusted`."""
    for key in (signed.key,) if signed.key else trusted:
        if signed_by(key, signed.current, signed.signature):
            return key
    return None


class Signatures:
    def __init__(self, trusted: Set[str]) -> None:
        self.held: dict[str, Signed] = {}
        """The first envelope under each key that was found to have signed."""
        self.failed: Signed | None = None
        """The first whose signature holds under no key."""
        self._trusted = trusted
        self._batch: list[Signed] = []
        self._pool = ThreadPoolExecutor(_WORKERS)
        self._pending: deque[Future[dict[str | None, Signed]]] = deque()

    def add(self, signed: Signed) -> None:
        self._batch.append(signed)
        if len(self._batch) == _BATCH:
            self._pending.append(self._pool.submit(self._check, self._batch))
            self._batch = []
            if len(self._pending) > 2 * _WORKERS:
                self._note(self._pending.popleft().result())

    def finish(self) -> None:
        last = self._check(self._batch)
        for pending in self._pending:
            self._note(pending.result())
        self._note(last)
        self._pool.shutdown()

    def _check(self, batch: list[Signed]) -> dict[str | None, Signed]:
        firsts: dict[str | None, Signed] = {}
        keys = list(self._trusted)
        for signed in batch:
            key = key_of(signed, keys)
            if key not in firsts:
                firsts[key] = signed
                keys.sort(key=lambda each: each not in firsts)  # The key that signed one has likely signed the next.
        return firsts

    def _note(self, firsts: dict[str | None, Signed]) -> None:
        for key, signed in firsts.items():
            if key is None:
                self.failed = self.failed or signed
            else:
                self.held.setdefault(key, signed)
