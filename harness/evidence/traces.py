"""Finding a stored trace, and reading all that its folder holds however damaged it is."""

import difflib
import os
from collections.abc import Iterator
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import NamedTuple

from pydantic_core import from_json

from harness.errors import StoreError
from harness.evidence.envelope import is_as_signed, read_json
from harness.evidence.store import INDEX, MALFORMED, index_line
from harness.values import Json


class UnknownTrace(StoreError, FileNotFoundError):
    """No stored trace goes by that name."""


class Entry(NamedTuple):
    """An envelope, something wrong with the store, or both."""

    envelope: Json | None
    problem: str | None = None
    hashed: bool = False
    """Its content is already known to match its hash."""


def traces(root: Path) -> list[Path]:
    """The folders of the traces under `root`, last written first."""
    try:
        folders = [path for path in root.iterdir() if path.is_dir()] if root.exists() else []
    except OSError as error:
        raise StoreError(f"The store at {root} can't be read: {error.strerror}.") from error
    times = {folder: written for folder in folders if (written := last_written(folder)) is not None}
    return sorted(times, key=lambda folder: (times[folder], folder.name), reverse=True)


def last_written(folder: Path) -> float | None:
    """When a trace last grew, or nothing if `folder` holds no trace."""
    with suppress(OSError):
        if (index := (folder / INDEX).stat()).st_size:
            return index.st_mtime
    with suppress(OSError):
        if any(_envelope_files(folder)):
            return folder.stat().st_mtime
    return None


def is_one_name(name: str) -> bool:
    """Whether `name` can only be a file or folder directly under another."""
    return name not in ("", ".", "..") and name.isprintable() and "\\" not in name and Path(name).name == name


def find_trace(root: Path, name: str) -> Path:
    """The folder of the trace that `name` stands for: its id, the start of its id, or `latest`."""
    if not is_one_name(name):
        raise UnknownTrace(f"{name!r} can't be a trace id, which is the name of one folder in {root}.")
    if os.path.exists(root / name / INDEX):
        return root / name
    known = [folder.name for folder in traces(root)]
    if not known:
        raise UnknownTrace(f"No trace {name!r}: there is none in {root}. Another store is given with --audit-root.")
    matches = [name] if name in known else known[:1] if name == "latest" else [n for n in known if n.startswith(name)]
    if len(matches) == 1:
        return root / matches[0]
    if matches:
        raise UnknownTrace(f"{len(matches)} traces start with {name!r}: {_some(matches)}. Give more of the id.")
    near = [each for each in known if name.lower() in each.lower()] or difflib.get_close_matches(name, known)
    hint = f"Did you mean {_some(near)}?" if near else f"The latest: {_some(known)}."
    raise UnknownTrace(f"No trace {name!r} in {root}. {hint}")


def _some(names: list[str]) -> str:
    return ", ".join(map(repr, names[:5])) + (", ..." if len(names) > 5 else "")


def length(folder: Path) -> int:
    """How many envelopes the trace has, going by its index."""
    try:
        with open(folder / INDEX, "rb") as index:
            return sum(block.count(b"\n") for block in iter(lambda: index.read(1 << 16), b""))
    except OSError:
        return sum(1 for _ in _envelope_files(folder))


def last_envelope(folder: Path) -> Json | None:
    """Unchecked. Its file is found without a search if the turns were numbered from 1."""
    name = f"{length(folder):06d}.json"
    with suppress(OSError, IndexError):
        name = name if (folder / name).exists() else _in_order(set(_envelope_files(folder)))[-1]
        return _read(f"{folder}{os.sep}", name).envelope
    return None


def entries(folder: Path, *, index_required: bool = True) -> Iterator[Entry]:
    """What the index lists, in its order, and then any envelope file that it leaves out."""
    try:
        if index_required or (folder / INDEX).exists():
            yield from _indexed(folder)
        else:
            yield from (_read(f"{folder}{os.sep}", name) for name in _in_order(set(_envelope_files(folder))))
    except OSError as error:
        raise StoreError(f"{error.filename or folder} can't be read: {error.strerror}.") from error


def _indexed(folder: Path) -> Iterator[Entry]:
    prefix, trace, count, intact = f"{folder}{os.sep}", folder.name, 0, True
    for number, line, turn in _lines(folder):
        if turn is None:
            entry = Entry(None, f"line {number} of {INDEX} is " + ("damaged" if line.endswith(b"\n") else "torn"))
        else:
            entry = _read(prefix, f"{turn:06d}.json")
            if entry.envelope is not None and not _agree(line, trace, turn, entry.envelope):
                entry = entry._replace(problem=f"line {number} of {INDEX} disagrees with envelope {turn}")
        count, intact = count + 1, intact and not entry.problem
        yield entry
    # Names are held in memory only when the count shows that there is something to find.
    if not intact or count != sum(1 for _ in _envelope_files(folder)):
        listed = {f"{turn:06d}.json" for _, _, turn in _lines(folder) if turn is not None}
        for name in _in_order(set(_envelope_files(folder)) - listed):
            entry = _read(prefix, name)
            yield entry._replace(problem=entry.problem or f"{name} is in the trace's folder, but not in {INDEX}")


def _lines(folder: Path) -> Iterator[tuple[int, bytes, int | None]]:
    """Each line of the index, with its number and the turn that it names."""
    with suppress(FileNotFoundError), open(folder / INDEX, "rb") as index:
        for number, line in enumerate(index, 1):
            try:
                turn = from_json(line.removeprefix(b"\xef\xbb\xbf"))["turn_index"]
            except MALFORMED:
                turn = None
            if not line.isspace():
                yield number, line, turn if type(turn) is int and 0 <= turn < 10**18 else None


def _agree(line: bytes, trace: str, turn: int, envelope: Json) -> bool:
    """Other tools follow the line's path and chain on from its hash, so all of it must be true."""
    try:
        integrity = envelope["integrity"]
        expected = index_line(trace, turn, integrity["previous"], integrity["current"])
        if envelope["subject"]["turn_index"] != turn:
            return False
        if line == expected:
            return True
        found = read_json(line)
        found["envelope_path"] = found["envelope_path"].replace("\\", "/")
        return all(found[key] == value for key, value in read_json(expected).items())
    except MALFORMED:
        return False


def _read(prefix: str, name: str) -> Entry:
    try:
        with FileIO(prefix + name) as file:
            data = file.readall()
    except (FileNotFoundError, IsADirectoryError):
        return Entry(None, f"envelope file {name} is missing")
    try:
        if is_as_signed(envelope := from_json(data), data):
            return Entry(envelope, None, True)
    except MALFORMED:
        pass
    try:
        envelope = read_json(data)
    except ValueError as error:
        return Entry(None, f"envelope file {name} can't be read: {error}")
    return Entry(envelope) if isinstance(envelope, dict) else Entry(None, f"{name} doesn't hold an envelope")


def _envelope_files(folder: Path) -> Iterator[str]:
    """Every file that a reader of the ecosystem would take for an envelope."""
    with os.scandir(folder) as files:
        yield from (file.name for file in files if file.name[0].isdigit() and file.name.endswith(".json"))


def _in_order(names: set[str]) -> list[str]:
    return sorted(names, key=lambda name: (len(name), name))
