"""Where pinned and held descriptors are kept.

A book on disk is one file under `~/.phionyx/pins/`, named after the server list or committed pins file that it serves.
It has the pinned and the held descriptors. Where there is a committed file, the pinned ones are there instead, so that
text which nobody approved is never committed. Writers take a lock and read again first.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import portalocker

from harness import diagnostics, settings
from harness.errors import StoreError
from harness.governor import files
from harness.policy import Descriptor
from harness.values import Json, digest

Servers = dict[str, dict[str, Descriptor]]


def _folder() -> Path:
    return settings.home() / "pins"


class PinBook:
    def __init__(self, subject: Path | None = None, committed: bool = False) -> None:
        """`subject` is a server list, or the pins file itself if `committed`. With none, the book is in memory."""
        self.subject = subject and subject.resolve()
        self.committed = self.subject if committed else None
        self.path = self.subject and _folder() / f"{digest(str(self.subject))[7:23]}.json"
        self.pinned: Servers = {}
        self.held: Servers = {}
        self.revision = 0
        """Rises each time that the book is read again."""
        self._stamps: list[tuple[int, int, int] | None] | None = None
        self.refresh()
        self.closed = bool(self.committed and self.committed.exists())
        """A committed file lists every server that may be used, once it has been written."""

    @classmethod
    def on_disk(cls) -> list[Self]:
        heads = filter(None, map(files.read, sorted(_folder().glob("*.json"))))
        return [cls(Path(head["subject"]), head["committed"]) for head in heads]

    def refresh(self) -> None:
        """Take in what other processes have written."""
        if self.path is None or (stamps := self._stat()) == self._stamps:
            return
        own = files.read(self.path)
        self.pinned = _descriptors(files.read(self.committed) if self.committed else own, "servers", self)
        self.held = _descriptors(own, "held", self)
        self._stamps = stamps
        self.revision += 1

    @contextmanager
    def editing(self) -> Iterator[None]:
        if self.path is None:
            yield
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with portalocker.Lock(self.path.with_suffix(".lock"), timeout=30, check_interval=0.01):
                self.refresh()
                before = _raw(self.pinned)
                self._stamps = None  # If the write fails, memory must not keep what the disk lacks.
                yield
                own: Json = {"subject": str(self.subject), "committed": bool(self.committed), "held": _raw(self.held)}
                if not self.committed:
                    own["servers"] = _raw(self.pinned)
                elif _raw(self.pinned) != before:
                    if not self.committed.exists():
                        diagnostics.warn("pins file created: read it and commit it", file=str(self.committed))
                    files.write(self.committed, {"servers": _raw(self.pinned)}, 0o666)
                files.write(self.path, own)
                self._stamps = self._stat()
        except (OSError, portalocker.LockException) as error:
            raise StoreError(f"Can't update the pins in {self.path}: {error}") from None

    def approve(self, server: str, tool: str, reviewed: Descriptor) -> None:
        """Pin a held descriptor, unless the server has changed it again since it was `reviewed`."""
        with self.editing():
            held = self.held.get(server, {}).pop(tool, None)
            if held is None or not same(held, reviewed):
                raise StoreError(f"{server}/{tool} changed again just now. Read `harness pins diff` once more.")
            self.pinned.setdefault(server, {})[tool] = held

    def _stat(self) -> list[tuple[int, int, int] | None]:
        stats = [os.stat(path) if path.exists() else None for path in (self.path, self.committed) if path]
        return [stat and (stat.st_ino, stat.st_mtime_ns, stat.st_size) for stat in stats]


def same(one: Descriptor, other: Descriptor) -> bool:
    return one is other or one.raw == other.raw or digest(one.raw) == digest(other.raw)  # NaN differs from itself.


def _raw(servers: Servers) -> Json:
    return {name: {tool: tools[tool].raw for tool in sorted(tools)} for name, tools in sorted(servers.items())}


def _descriptors(data: Json | None, key: str, book: PinBook) -> Servers:
    if data is None:
        return {}
    try:
        return {name: {tool: Descriptor({**raw}) for tool, raw in tools.items()} for name, tools in data[key].items()}
    except (AttributeError, KeyError, TypeError):
        form = '{"version": 1, "servers": {SERVER: {TOOL: DESCRIPTOR}}}'
        raise StoreError(f"{book.committed or book.path} isn't a pins file. It must have the form {form}.") from None
