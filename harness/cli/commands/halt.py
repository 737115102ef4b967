import os

import click

from harness.cli import shared


@click.command()
@click.argument("name", metavar="[TRACE]", required=False)
@click.option("--trace", help=shared.TRACE_HELP)
@click.option("--reason", default="", help="Shown to the agent and recorded.")
@click.option("--lift", is_flag=True, help="Let the trace's calls run again.")
@shared.audit_root
def command(name: str | None, trace: str | None, reason: str, lift: bool, audit_root: str | None) -> None:
    """Stop every further call of a trace.

    TRACE is an id, the start of one, or 'latest'. By default it is PHIONYX_TRACE_ID, or the active-trace file's.
    """
    from harness import settings
    from harness.evidence.traces import find_trace, traces
    from harness.governor.halt import Halt

    root, name = settings.audit_root(audit_root), name or trace
    if not name and not (os.environ.get("PHIONYX_TRACE_ID") or settings.active_trace_file().is_file()):
        latest = ", ".join(folder.name for folder in traces(root)[:5]) or "none"
        raise click.UsageError(f"Name the trace to halt, or say 'latest'. The latest: {latest}.")
    folder = find_trace(root, name or settings.trace_id())
    if lift:
        click.echo(f"{folder.name} may run again." if Halt(folder).lift() else f"{folder.name} wasn't halted.")
    else:
        Halt(folder).set(reason)
        click.echo(f"Halted {folder.name}. Calls already under way will finish; no other will run.")
