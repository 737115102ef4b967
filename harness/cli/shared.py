"""What the commands that read evidence have in common."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import click

audit_root = click.option("--audit-root", metavar="DIR", help="The store. [default: ~/.phionyx/mcp_audit]")
keys = click.option(
    "--key",
    "keys",
    metavar="KEY",
    multiple=True,
    help="Trust only this public key: hex, a file, or a folder of .pub files. Repeatable.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
TRACE_HELP = "A trace's id, the start of one, or 'latest'."
_WORTH_A_BAR = 2000


def progress(items: Iterable[Any], total: int) -> Iterator[Any]:
    """A bar on standard error, for long work in a terminal."""
    if total < _WORTH_A_BAR or not sys.stderr.isatty():
        yield from items
        return
    with click.progressbar(items, total, file=sys.stderr, show_pos=True, update_min_steps=total // 200) as bar:
        yield from bar
