"""The store: `ROOT/TRACE/000001.json` for each envelope, and a line for each in `ROOT/TRACE/chain.jsonl`.

Theory of operation. Any number of processes append to one trace, each holding a lock while it writes the envelope's
file and then its index line. A writer that finds the index at a size other than the one it left reads the end again.
An append that fails is undone. A killed writer leaves at worst a torn index line, a file with no line, or a torn file;
the next writer mends that from the files and says so in its envelope.

A chain cut just after an earlier seal would still be a valid chain. So a run's first and last envelopes each overwrite
`chain.head`, a signature that says "no run began or ended after this": whoever drops later runs, sealed or not, has no
such signature for the earlier seal.

Both writes have reached the kernel when `append` returns, which is what survives `kill -9`. Forcing them to the disk
can cost milliseconds each, so a timer does that, and so does `close`. Each spends a bounded time on this trace's own
files, and leaves the rest of a burst to the kernel's write-back.
"""

import json
import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from io import FileIO
from itertools import islice
from pathlib import Path

from harness import diagnostics, settings
from harness.errors import StoreError
from harness.evidence.envelope import FORMAT, GENESIS, content_hash, read_json, sign, stamp
from harness.evidence.keys import Signer, load_signer, signed_by
from harness.evidence.locking import lock, unlock
from harness.values import Json, canonical

INDEX = "chain.jsonl"
HEAD = "chain.head"
REPAIR = "store_repair"
"""The step in which a writer says what it mended. With `lost`, it found envelopes gone."""
SYNC_EVERY_SECONDS = 2.0
SYNC_FOR_SECONDS = 0.1
_TAIL_BYTES = 4096
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""What reading a field of arbitrary JSON can raise."""


class Chain:
    """The writing end of one trace."""

    def __init__(self, trace_id: str, root: Path | None = None, signer: Signer | None = None) -> None:
        self.trace_id = settings.folder_name(trace_id, "trace id")
        self.signer = signer or load_signer()
        self.folder = settings.audit_root(root) / trace_id
        self._prefix = f"{self.folder}{os.sep}"
        self._turn, self._last, self._size = 0, GENESIS, -1
        self._repairs: list[Json] = []
        self._unsynced: list[str] = []
        self._timer: threading.Timer | None = None
        self._mutex = threading.Lock()
        try:
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._index = FileIO(self.folder / INDEX, "a+")
            self._lock = FileIO(self.folder / ".lock", "a")
        except OSError as error:
            raise self._failure(error) from error

    def append(self, record: Json) -> Json:
        """Number, sign and store `record`, which becomes the envelope."""
        with self._mutex:
            if self._index.closed:
                raise StoreError(f"Trace {self.trace_id} is closed.")
            try:
                lock(self._lock)
                try:
                    self._append(record)
                finally:
                    unlock(self._lock)
            except OSError as error:
                self._size = -1
                raise self._failure(error) from error
        return record

    def close(self) -> None:
        with self._mutex:
            self._index.close()
            self._lock.close()
        self.sync()

    def sync(self) -> None:
        """Force what has been appended to the disk, oldest first, for at most `SYNC_FOR_SECONDS`."""
        with self._mutex:
            paths, self._unsynced = list(dict.fromkeys(self._unsynced)), []
            if self._timer:
                self._timer.cancel()
            self._timer = None
        deadline = time.monotonic() + SYNC_FOR_SECONDS
        try:
            for path in [*paths, self._prefix + INDEX] if paths else ():
                if time.monotonic() > deadline:
                    break
                with FileIO(path, "r+") as file:
                    os.fsync(file)
        except OSError as error:
            diagnostics.warn("evidence not synced to disk", trace_id=self.trace_id, cause=error.strerror)

    def _append(self, record: Json) -> None:
        file = self._next_file()
        path, before = self._path(self._turn + 1), (self._turn, self._last, self._size)
        try:
            with file:
                record["path"][:0] = self._repairs
                record["subject"]["turn_index"] = self._turn + 1
                _write(file, sign(record, self._last, self.signer))
            self._add_line(record["integrity"]["current"])
            if stamp(record).get("kind") in ("open", "seal"):
                self._write_head()
        except BaseException:
            # The caller will act as if nothing was recorded, so the next writer mustn't find it and restore it.
            self._turn, self._last, self._size = before
            self._index.truncate(self._size)
            os.unlink(path)
            raise
        self._repairs.clear()
        self._unsynced.append(path)
        if self._timer is None:
            self._timer = threading.Timer(SYNC_EVERY_SECONDS, self.sync)
            self._timer.daemon = True
            self._timer.start()

    def _next_file(self) -> FileIO:
        if self._index.seek(0, os.SEEK_END) == self._size:
            with suppress(FileExistsError):  # Left by a writer that was killed.
                return FileIO(self._path(self._turn + 1), "x")
        self._find_end()
        return FileIO(self._path(self._turn + 1), "x")

    def _add_line(self, current: str) -> None:
        line = index_line(self.trace_id, self._turn + 1, self._last, current)
        _write(self._index, line)
        self._turn, self._last, self._size = self._turn + 1, current, self._size + len(line)

    def _write_head(self) -> None:
        head = {"format": FORMAT, "turn_index": self._turn, "signature": self.signer.sign(f"head:{self._last}")}
        # One small write can't be torn, and takes a tenth of the time of a rename over the old file.
        with FileIO(self._prefix + HEAD, "r+", opener=_creating) as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(0)
            _write(file, canonical(head).ljust(size))
        self._unsynced.append(self._prefix + HEAD)

    def _find_end(self) -> None:
        known, size = self._turn, self._index.seek(0, os.SEEK_END)
        start = self._index.seek(max(0, size - _TAIL_BYTES))
        whole, _, torn = self._index.read().rpartition(b"\n")
        try:
            line = whole.rstrip().rpartition(b"\n")[2]
            last: Json = json.loads(line) if line or start else {"turn_index": 0, "current_hash": GENESIS}
            self._turn, self._last = int(last["turn_index"]), last["current_hash"]
            if not re.fullmatch("sha256:[0-9a-f]{64}", self._last):
                raise ValueError
        except MALFORMED:
            raise StoreError(f"The last line of {self.folder / INDEX} is damaged. Use a new trace id.") from None
        self._size = size - len(torn)
        if torn:
            self._index.truncate(self._size)
            self._repaired(f"torn index line after envelope {self._turn} removed")
        self._restore_lines()
        # The next seal replaces the head, which would hide a cut made before now.
        if self._turn < known or (not known and self._was_cut()):
            self._repaired(f"what followed envelope {self._turn} is gone", lost=True)

    def _restore_lines(self) -> None:
        indexed = self._turn
        while (path := Path(self._path(self._turn + 1))).exists():
            try:
                envelope = read_json(path.read_bytes())
            except ValueError:
                path.replace(path.with_suffix(".torn"))
                self._repaired(f"torn envelope {self._turn + 1} set aside")
                break
            if not _follows(envelope, self._last):
                raise StoreError(f"{path} doesn't belong to the chain. Use a new trace id.")
            self._add_line(envelope["integrity"]["current"])
        if self._turn > indexed:
            self._repaired(f"index restored from envelope {indexed + 1} to {self._turn}")

    def _was_cut(self) -> bool:
        head = read_head(self.folder)
        with suppress(OSError, *MALFORMED):
            if head and head["turn_index"] > self._turn:
                return True
            own = stamp(json.loads(Path(self._path(self._turn)).read_bytes()))
            return own["kind"] == "seal" and not is_head(head, self._last, own["key"])
        return False

    def _repaired(self, what: str, **facts: bool) -> None:
        self._repairs.append({"block": REPAIR, "disposition": "record", "reason": what, **facts})
        diagnostics.warn("store repaired", trace_id=self.trace_id, repair=what)

    def _path(self, turn: int) -> str:
        return f"{self._prefix}{turn:06d}.json"

    def _failure(self, error: OSError) -> StoreError:
        return StoreError(f"Evidence can't be written to {self.folder}: {error.strerror}.")


def _creating(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o666)


def _write(file: FileIO, data: bytes) -> None:
    while data:  # After a short write, the next one raises the real cause.
        data = data[file.write(data) :]


def _follows(envelope: Json, previous: str) -> bool:
    with suppress(*MALFORMED):
        integrity = envelope["integrity"]
        return (integrity["previous"], integrity["current"]) == (previous, content_hash(envelope))
    return False


def index_line(trace_id: str, turn: int, previous: str, current: str) -> bytes:
    return (
        f'{{"current_hash": "{current}", "envelope_path": "{trace_id}/{turn:06d}.json", '
        f'"previous_hash": "{previous}", "turn_index": {turn}}}\n'
    ).encode()


def read_head(folder: Path) -> Json | None:
    """The signed head of the trace in `folder`, unchecked."""
    with suppress(OSError, ValueError):
        head = read_json((folder / HEAD).read_bytes())
        return head if isinstance(head, dict) else None
    return None


def is_head(head: Json | None, current: str, key: str) -> bool:
    """Whether `head` says, under `key`, that no run began or ended after the envelope with the hash `current`."""
    return head is not None and signed_by(key, f"head:{current}", str(head.get("signature")))


def read_chain(root: Path, trace_id: str, after: int = 0) -> Iterator[Json]:
    """The envelopes that a trace's index lists, past the first `after`, one at a time and unchecked.

    It is safe while others write: a last line with no end is left for the next reading.
    """
    folder = root / settings.folder_name(trace_id, "trace id")
    number = after
    try:
        with open(folder / INDEX, "rb") as index:
            for number, line in enumerate(islice(index, after, None), after + 1):  # noqa: B007
                if line.endswith(b"\n") and line.strip():
                    yield json.loads((folder / f"{json.loads(line)['turn_index']:06d}.json").read_bytes())
    except (OSError, *MALFORMED) as error:
        raise StoreError(f"{folder / INDEX}, line {number}: {error}") from error
