import click

from harness.cli import shared


@click.command()
@click.argument("runs", nargs=-1, metavar="[LOG|TRACE]...")
@click.option("--trace", "traces", metavar="ID", multiple=True, help=f"{shared.TRACE_HELP} Repeatable.")
@shared.audit_root
@shared.keys
@shared.as_json
@click.option("--html", metavar="FILE", help="Write one self-contained page with charts.")
def command(
    runs: tuple[str, ...],
    traces: tuple[str, ...],
    audit_root: str | None,
    keys: tuple[str, ...],
    as_json: bool,
    html: str | None,
) -> None:
    """Show a run's decisions by rule and by tool, or compare runs.

    A run is an Inspect log, as a path or URL, or a stored trace. With none given, it is the latest trace.
    """
    import json
    from pathlib import Path

    from harness import settings
    from harness.errors import ConfigError
    from harness.evidence.keys import trusted_keys
    from harness.report import sections
    from harness.report.build import build
    from harness.report.page import page
    from harness.report.terminal import print_sections

    if html and html.endswith((".eval", ".json")):
        raise click.UsageError("--html takes the name of the page to write, not a log.")
    logs = [run for run in runs if run.endswith((".eval", ".json"))]
    if logs:
        with shared.importing():
            import harness.report.logs  # noqa: F401
    named = [*(run for run in runs if run not in logs), *traces] if runs or traces else ["latest"]
    built = build(logs, named, settings.audit_root(audit_root), trusted_keys(keys), shared.progress)
    if html:
        target = Path(html).expanduser()
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(page("Governance report", built), encoding="utf-8")
        except OSError as error:
            raise ConfigError(f"The page can't be written to {html}: {error.strerror}.") from error
        click.echo(f"Wrote {target}", err=as_json)
    if as_json:
        click.echo(json.dumps(sections.as_json(built), indent=2))
    elif not html:
        print_sections(built)
