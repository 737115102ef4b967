"""What a store holds, from each trace's index and its last envelope alone."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from harness.errors import StoreError
from harness.evidence.models import parse
from harness.evidence.traces import last_envelope, last_written, length
from harness.report.sections import Cell, Section


def listing(root: Path, folders: Iterable[Path]) -> Section:
    note = "`harness verify --trace ID` checks one."
    return Section(
        f"Traces in {root}", ("trace", "envelopes", "written", "producer", "end"), list(map(_row, folders)), note=note
    )


def _row(folder: Path) -> list[Cell]:
    written = datetime.fromtimestamp(last_written(folder) or 0, UTC).isoformat(timespec="seconds")
    try:
        last = parse(last_envelope(folder))
    except StoreError:
        return [folder.name, length(folder), written, None, "unreadable"]
    end = "no seals" if not last.own else "sealed" if last.own.kind == "seal" else "open"
    return [folder.name, length(folder), written, last.subject.producer, end]
