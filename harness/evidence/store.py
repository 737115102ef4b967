"""The store: `ROOT/TRACE/000001.json` for each envelope, and a line for each in `ROOT/TRACE/chain.jsonl`.

Theory of operation. Any number of processes append to one trace, each holding a lock while it writes the envelope's
file and then its index line. A writer that finds the index at a size other than the one it left reads the head again.
A killed writer leaves at worst a torn index line, a file with no line, or a torn file; the next writer mends that from
the files and says so in its envelope. Both writes have reached the kernel when `append` returns, which is what
survives `kill -9`. Forcing them to the disk costs milliseconds, so a timer does that, and so does `close`.
"""

import json
import os
import threading
from collections.abc import Iterator
from pathlib import Path

import portalocker

from harness import diagnostics, settings
from harness.errors import StoreError
from harness.evidence.envelope import GENESIS, sign
from harness.evidence.keys import Signer, load_signer
from harness.values import Json

INDEX = "chain.jsonl"
SYNC_SECONDS = 5.0
_TAIL_BYTES = 4096
_FILES_WORTH_ONE_SYNC = 32


class Chain:
    """The writing end of one trace."""

    def __init__(self, trace_id: str, root: Path | None = None, signer: Signer | None = None) -> None:
        self.trace_id = settings.folder_name(trace_id, "trace id")
        self.signer = signer or load_signer()
        self.folder = settings.audit_root(root) / trace_id
        self._turn, self._head, self._size = 0, GENESIS, -1
        self._repairs: list[str] = []
        self._unsynced: list[str] = []
        self._timer: threading.Timer | None = None
        self._mutex = threading.Lock()
        try:
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._index = open(self.folder / INDEX, "a+b", buffering=0)  # noqa: SIM115
            self._lock = open(self.folder / ".lock", "ab", buffering=0)  # noqa: SIM115
        except OSError as error:
            raise self._failure(error) from error

    def append(self, record: Json) -> Json:
        """Number, sign and store `record`, which becomes the envelope."""
        with self._mutex:
            if self._index.closed:
                raise StoreError(f"Trace {self.trace_id} is closed.")
            portalocker.lock(self._lock, portalocker.LockFlags.EXCLUSIVE)
            try:
                self._append(record)
            except OSError as error:
                self._size = -1
                raise self._failure(error) from error
            finally:
                portalocker.unlock(self._lock)
        return record

    def close(self) -> None:
        self.sync()
        self._index.close()
        self._lock.close()

    def sync(self) -> None:
        """Force what has been appended to the disk."""
        with self._mutex:
            paths, self._unsynced = self._unsynced, []
            if self._timer:
                self._timer.cancel()
            self._timer = None
        if len(paths) > _FILES_WORTH_ONE_SYNC and hasattr(os, "sync"):
            os.sync()
        elif paths:
            try:
                for path in [*paths, str(self.folder / INDEX)]:
                    with open(path, "r+b") as file:
                        os.fsync(file)
            except OSError as error:
                diagnostics.warn("evidence not synced to disk", trace_id=self.trace_id, cause=error.strerror)

    def _append(self, record: Json) -> None:
        if os.fstat(self._index.fileno()).st_size != self._size or os.path.exists(self._path(self._turn + 1)):
            self._find_head()
        if self._repairs:
            record["path"].insert(
                0, {"block": "store_repair", "disposition": "record", "reason": "; ".join(self._repairs)}
            )
        record["subject"]["turn_index"] = self._turn + 1
        data = sign(record, self._head, self.signer)
        path = self._path(self._turn + 1)
        with open(path, "xb") as file:
            file.write(data)
        self._add_line(record["integrity"]["current"])
        self._repairs.clear()
        self._unsynced.append(path)
        if self._timer is None:
            self._timer = threading.Timer(SYNC_SECONDS, self.sync)
            self._timer.daemon = True
            self._timer.start()

    def _add_line(self, current: str) -> None:
        turn = self._turn + 1
        line = (
            f'{{"current_hash": "{current}", "envelope_path": "{self.trace_id}/{turn:06d}.json", '
            f'"previous_hash": "{self._head}", "turn_index": {turn}}}\n'
        ).encode()
        rest = line
        while rest:  # After a short write, the next one raises the real cause.
            rest = rest[self._index.write(rest) :]
        self._turn, self._head, self._size = turn, current, self._size + len(line)

    def _find_head(self) -> None:
        size = self._index.seek(0, os.SEEK_END)
        self._index.seek(max(0, size - _TAIL_BYTES))
        *lines, torn = self._index.read().split(b"\n")
        try:
            last: Json = json.loads(lines[-1]) if size > len(torn) else {"turn_index": 0, "current_hash": GENESIS}
            self._turn, self._head = int(last["turn_index"]), str(last["current_hash"])
        except (ValueError, LookupError, TypeError):
            raise StoreError(f"The last line of {self.folder / INDEX} is damaged. Use a new trace id.") from None
        self._size = size - len(torn)
        if torn:
            self._index.truncate(self._size)
            self._repaired(f"torn index line after envelope {self._turn} removed")
        while (path := Path(self._path(self._turn + 1))).exists():
            try:
                current = json.loads(path.read_bytes())["integrity"]["current"]
            except (ValueError, LookupError, TypeError):
                path.replace(path.with_suffix(".torn"))
                self._repaired(f"torn envelope {self._turn + 1} set aside")
            else:
                self._add_line(current)
                self._repaired(f"index line of envelope {self._turn} restored")

    def _repaired(self, what: str) -> None:
        self._repairs.append(what)
        diagnostics.warn("store repaired", trace_id=self.trace_id, repair=what)

    def _path(self, turn: int) -> str:
        return f"{self.folder}{os.sep}{turn:06d}.json"

    def _failure(self, error: OSError) -> StoreError:
        return StoreError(f"Evidence can't be written to {self.folder}: {error.strerror}.")


def read_chain(root: Path, trace_id: str) -> Iterator[Json]:
    """The envelopes that a trace's index lists, in order, one at a time."""
    folder = root / settings.folder_name(trace_id, "trace id")
    number = 0
    try:
        with open(folder / INDEX, "rb") as index:
            for number, line in enumerate(index, 1):  # noqa: B007
                yield json.loads((folder / f"{json.loads(line)['turn_index']:06d}.json").read_bytes())
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise StoreError(f"{folder / INDEX}, line {number}: {error}") from error
