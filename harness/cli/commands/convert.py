import click

from harness.cli import shared


@click.command()
@shared.conversion
@click.option("--logs-dir", metavar="DIR", help="A folder or URL for the log. [default: ./logs]")
@click.option("--into", metavar="LOG", help="Add a `harness serve` chain to LOG, or with --logs-dir to a copy of it.")
def command(
    trace: str,
    task: str,
    conversation: bool,
    audit_root: str | None,
    keys: tuple[str, ...],
    schema_version: str | None,
    logs_dir: str | None,
    into: str | None,
) -> None:
    """Turn a stored chain into the Inspect log LOGS/TASK/ID.eval.

    A broken chain is converted too, but the log says that it is broken and the exit status is 1.
    """
    from harness import settings
    from harness.evidence.keys import trusted_keys
    from harness.evidence.traces import find_trace

    if into and conversation:
        raise click.UsageError("Give either --into or --conversation.")
    folder, trusted = find_trace(settings.audit_root(audit_root), trace), trusted_keys(keys)

    with shared.importing():
        from harness.evals.convert import check_schema_version, convert_trace, files, join

    check_schema_version(schema_version)
    location = into if into and not logs_dir else files.log_location(logs_dir or "logs", task, folder.name)
    if into:
        check, doubt = join.join_file(into, folder, trusted, location, shared.progress)
        count = check.report.envelopes
    else:
        conversion, samples = convert_trace(
            folder, trusted, "conversation" if conversation else "turns", shared.progress
        )
        with files.replacing(location) as draft:
            files.write_archive(draft, samples, lambda: conversion.header(task))
        check, count, doubt = conversion.check, conversion.count, conversion.check.report.fault
    click.echo(f"Wrote {count} envelopes to {location}")
    shared.end_conversion(check.damage, doubt)
