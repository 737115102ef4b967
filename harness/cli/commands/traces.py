import click

from harness.cli import shared


@click.command()
@shared.audit_root
@shared.as_json
def command(audit_root: str | None, as_json: bool) -> None:
    """List the stored traces, last written first."""
    import json

    from harness import settings
    from harness.evidence.traces import traces
    from harness.report.listing import listing
    from harness.report.terminal import print_sections

    folders = traces(root := settings.audit_root(audit_root))
    section = listing(root, shared.progress(folders, len(folders)))
    if as_json:
        click.echo(json.dumps(section.records(), indent=2))
    elif folders:
        print_sections([section])
    else:
        click.echo(f"No traces in {root}.")
