"""A report is a list of sections. `terminal`, `page` and `as_json` each render any of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from harness.values import Json

Cell = str | int | float | None
ALARM = "NOT VERIFIED"
"""A cell that is shown in red."""


@dataclass(frozen=True)
class Bars:
    """A bar for each row, labelled by the row's text cells."""

    values: Sequence[str]
    """The columns to draw."""
    stacked: bool = True
    """Whether the columns are parts of a whole, or stand side by side."""


@dataclass(frozen=True)
class Scatter:
    """A point for each row, labelled by the row's text cells."""

    x: str
    y: str


@dataclass(frozen=True)
class Section:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    """Raw values: the renderers round numbers and escape text."""
    chart: Bars | Scatter | None = None
    note: str = ""

    def records(self) -> list[Json]:
        return [dict(zip(self.columns, map(known, row), strict=True)) for row in self.rows]

    def numeric(self, column: int) -> bool:
        kinds = {isinstance(row[column], str) for row in self.rows if row[column] is not None}
        return kinds == {False}


def known(cell: Cell) -> Cell:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def plain(text: str) -> str:
    """`text` with what could drive a terminal, or reorder a line, spelt out."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def show(cell: Cell) -> str:
    if isinstance(cell, str):
        return plain(cell)
    return "-" if known(cell) is None else f"{cell:,.3f}".rstrip("0").rstrip(".")


def as_json(sections: Sequence[Section]) -> Json:
    return {
        "format": 1,
        "sections": [{"title": each.title, "note": each.note, "rows": each.records()} for each in sections],
    }
