"""What the commands that read evidence have in common."""

import gc
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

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
_QUIET_SECONDS = 0.5


def progress(items: Iterable[Any], total: int) -> Iterator[Any]:
    """A bar on standard error, in a terminal, once the work has proved to be long."""
    items, until = iter(items), time.monotonic() + _QUIET_SECONDS
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() > until:
            steps, hidden = total // 200, not sys.stderr.isatty()
            with click.progressbar(
                items, total, hidden=hidden, file=sys.stderr, show_pos=True, update_min_steps=steps
            ) as bar:
                bar.update(done)
                yield from bar


@contextmanager
def importing() -> Iterator[None]:
    """For the import of Inspect: a third of its cost is the collector walking objects that will never be garbage."""
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        gc.enable()


def conversion(command: Callable[..., None]) -> Callable[..., None]:
    """The options of both `convert` and `show`."""
    for option in (
        click.option("--schema-version", metavar="V", help="Inspect's log schema. [default: v0.3.x]"),
        keys,
        audit_root,
        click.option("--conversation", is_flag=True, help="One sample for each agent run, not for each envelope."),
        click.option("--task", default="phionyx_governed_replay", show_default=True, help="The log's task name."),
        click.option("--trace", metavar="ID", required=True, help=TRACE_HELP),
    ):
        command = option(command)
    return command


def end_conversion(damage: str | None, doubt: str | None) -> NoReturn:
    """A broken chain exits 1. One that is whole, but unsigned or from a stranger, gets a warning."""
    from harness.report.sections import plain

    if damage or doubt:
        said = f"The chain is BROKEN: {damage}" if damage else f"The chain is whole, but not verified: {doubt}"
        click.echo(plain(said), err=True)
    sys.exit(1 if damage else 0)
