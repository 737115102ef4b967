import click


@click.command()
@click.argument("trace_id", metavar="[TRACE]", required=False)
@click.option("--trace", help="The same as TRACE.")
@click.option("--reason", default="", help="Shown to the agent and recorded.")
@click.option("--lift", is_flag=True, help="Let the trace's calls run again.")
@click.option("--audit-root", help="The store's folder.")
def command(trace_id: str | None, trace: str | None, reason: str, lift: bool, audit_root: str | None) -> None:
    """Stop every further call of a trace.

    TRACE defaults to PHIONYX_TRACE_ID, then to the active-trace file.
    """
    from harness import settings
    from harness.governor.halt import Halt, trace_folder

    folder = trace_folder(settings.audit_root(audit_root), trace_id or trace)
    if lift:
        click.echo(f"{folder.name} may run again." if Halt(folder).lift() else f"{folder.name} wasn't halted.")
    else:
        Halt(folder).set(reason)
        click.echo(f"Halted {folder.name}. Calls already under way will finish; no other will run.")
