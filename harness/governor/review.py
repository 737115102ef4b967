"""What `harness pins` shows and approves."""

import difflib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from harness.errors import ConfigError, StoreError
from harness.governor import files
from harness.governor.describe import visible
from harness.governor.pinbook import PinBook, same
from harness.governor.pins import Pins
from harness.governor.poison import scan
from harness.policy import Descriptor, Policy
from harness.values import digest


@dataclass
class Entry:
    book: PinBook
    server: str
    tool: str
    pinned: Descriptor | None
    held: Descriptor | None

    @property
    def name(self) -> str:
        return visible(f"{self.server}/{self.tool}")

    @cached_property
    def signs(self) -> list[str]:
        own = {tool.lower() for tool in _tools(self.book, self.server)}
        foreign = {tool.lower() for tools in self.book.pinned.values() for tool in tools}
        latest = self.held or self.pinned
        return scan(latest.raw).signs(own, foreign) if latest else []

    @property
    def status(self) -> str:
        state = "pinned" if not self.held else "held: changed" if self.pinned else "held: new"
        return state + (f"; flagged: {', '.join(self.signs)}" if self.signs else "")

    def diff(self) -> str:
        old, new = (list(_lines(each.raw, "")) if each else [] for each in (self.pinned, self.held))
        if self.held:
            body = ["..." if line.startswith("@@") else line for line in difflib.unified_diff(old, new, n=2)][3:]
        else:
            body = [f" {line}" for line in old]
        return "\n".join([f"{self.name} ({self.status}) of {self.book.subject}", *body])

    def review(self) -> str:
        """The diff, noting which text the person read: a server could swap it before they approve."""
        if self.held:
            files.write(self._note, {"read": digest(self.held.raw)})
        return self.diff()

    def approve(self) -> None:
        assert self.held
        if (note := files.read(self._note)) and note["read"] != digest(self.held.raw):
            raise StoreError(f"{self.name} changed again after you read it. Read `harness pins diff` once more.")
        self.book.approve(self.server, self.tool, self.held)
        self._note.unlink(missing_ok=True)

    @property
    def _note(self) -> Path:
        assert self.book.path
        return self.book.path.with_suffix(f".{digest([self.server, self.tool])[7:23]}.read")

    def reject(self) -> None:
        """Forget the held text and keep the pin. If the server still offers that text, the tool is held again."""
        with self.book.editing():
            self.book.held.get(self.server, {}).pop(self.tool, None)
        self._note.unlink(missing_ok=True)


def entries(config: str | None, names: Sequence[str]) -> list[Entry]:
    """The tools that `names` select, under `config`; with no `config`, under this folder if any are, else anywhere."""
    books, within = PinBook.on_disk(), Path(config or ".").expanduser().resolve()
    near = [book for book in books if book.subject and book.subject.is_relative_to(within)]
    if config and not near:
        known = "".join(f"\n  {book.subject}" for book in books)
        raise ConfigError(f"No pins are kept for {within}." + (f" They are for:{known}" if known else ""))
    found = [
        _entry(book, server, tool)
        for book in near or books
        for server in sorted({*book.pinned, *book.held})
        for tool in _tools(book, server)
    ]
    for name in names:
        if not any(_selects(name, entry) for entry in found):
            raise ConfigError(f"No pinned or held tool matches {name!r}. `harness pins` lists them.")
    return [entry for entry in found if not names or any(_selects(name, entry) for name in names)]


def pinned_tools(policy: Policy | None = None) -> dict[str, Descriptor]:
    """The tools known here, by policy name: those of the policy's pins file, else of this folder's server lists."""
    if policy and policy.file.pins.file:
        books = [Pins(policy).book]
    else:
        here = Path.cwd().resolve()
        books = [book for book in PinBook.on_disk() if book.subject and book.subject.is_relative_to(here)]
    servers = [each for book in books for each in book.pinned.items()]
    return {f"{server}/{tool}": each for server, tools in servers for tool, each in tools.items()}


def held_only(selected: Sequence[Entry]) -> list[Entry]:
    held = [entry for entry in selected if entry.held]
    subjects = sorted({str(entry.book.subject) for entry in held})
    if not held:
        raise ConfigError("None of those tools is held.")
    if len(subjects) > 1:
        raise ConfigError(f"Those tools are held in more than one place. Choose with --config: {', '.join(subjects)}")
    return held


def listing(selected: Sequence[Entry]) -> str:
    width = max((len(entry.name) for entry in selected), default=0)
    return "\n\n".join(
        "\n".join([str(subject), *(f"  {entry.name:<{width}}  {entry.status}" for entry in group)])
        for subject, group in groupby(selected, lambda entry: entry.book.subject)
    )


def _tools(book: PinBook, server: str) -> list[str]:
    return sorted({*book.pinned.get(server, ()), *book.held.get(server, ())})


def _entry(book: PinBook, server: str, tool: str) -> Entry:
    pinned, held = book.pinned.get(server, {}).get(tool), book.held.get(server, {}).get(tool)
    return Entry(book, server, tool, pinned, None if pinned and held and same(pinned, held) else held)


def _selects(name: str, entry: Entry) -> bool:
    return name in (entry.server, entry.tool, entry.name) or fnmatchcase(f"{entry.server}/{entry.tool}", name)


def _lines(value: Any, where: str) -> Iterator[str]:
    """One line for each field, and for each line of a text, so that a diff points at what changed."""
    if isinstance(value, dict) and value:
        for key in sorted(value):
            yield from _lines(value[key], f"{where}.{key}" if where else key)
    else:
        for line in value.split("\n") if isinstance(value, str) else [json.dumps(value, ensure_ascii=False)]:
            yield visible(f"{where}: {line}")
