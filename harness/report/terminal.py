"""Sections as tables in a terminal."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness.report.sections import ALARM, Section, plain, show

_PIPE_WIDTH = 10_000


def print_sections(sections: Sequence[Section]) -> None:
    """Every string goes in as `Text`, so none is read as markup. In a pipe each row stays on one line."""
    console = Console()
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    for section in sections:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for at, name in enumerate(section.columns):
            table.add_column(Text(plain(name)), justify="right" if section.numeric(at) else "left", overflow="fold")
        for row in section.rows:
            table.add_row(*(Text(show(cell), style="bold red" if cell == ALARM else "") for cell in row))
        console.print(Text(plain(section.title), style="bold"))
        console.print(table)
        if section.note:
            console.print(Text(plain(section.note), style="dim"))
        console.print()
