import sys

import click

from harness.cli import shared


@click.command()
@shared.conversion
@click.option("--logs-dir", metavar="DIR", expose_value=False, help="Ignored, so that a `convert` line works as it is.")
def command(
    trace: str, task: str, conversation: bool, audit_root: str | None, keys: tuple[str, ...], schema_version: str | None
) -> None:
    """Print the log that `convert` would write, as JSON."""
    from harness import settings
    from harness.evidence.keys import trusted_keys
    from harness.evidence.traces import find_trace

    folder, trusted = find_trace(settings.audit_root(audit_root), trace), trusted_keys(keys)

    with shared.importing():
        from harness.evals.convert import check_schema_version, convert_trace, files

    check_schema_version(schema_version)
    conversion, samples = convert_trace(folder, trusted, "conversation" if conversation else "turns", shared.progress)
    files.write_json(sys.stdout.buffer, samples, lambda: conversion.header(task))
    shared.end_conversion(conversion.check.damage, conversion.check.report.fault)
