import sys
from collections.abc import Iterable
from typing import Any

import click

from harness.cli import shared


@click.command()
@click.argument("log", required=False)
@click.option("--trace", metavar="ID", help=f"Verify a stored chain instead of a log. {shared.TRACE_HELP}")
@shared.keys
@shared.audit_root
@click.option("--last-hash", metavar="HASH", help="Also require the chain to end at this hash, noted earlier.")
@shared.as_json
def command(
    log: str | None,
    trace: str | None,
    keys: tuple[str, ...],
    audit_root: str | None,
    last_hash: str | None,
    as_json: bool,
) -> None:
    """Check an Inspect log or a stored chain.

    Exits 0 if it is verified; 1 if it is altered, cut short, unsealed, unsigned or under an untrusted key; 2 if the
    call was wrong.
    """
    import json
    from dataclasses import asdict

    from harness import settings
    from harness.evidence.keys import trusted_keys
    from harness.evidence.verify import verify_trace
    from harness.report.sections import plain

    if log and not trace:
        with shared.importing():
            from harness.evals.convert.verify import verify_any

        report = verify_any(log, trusted_keys(keys), shared.progress)
    elif trace and not log:
        report = verify_trace(settings.audit_root(audit_root), trace, trusted_keys(keys), shared.progress, _unrecorded)
    else:
        raise click.UsageError("Give either a log or --trace.")
    if last_hash is not None and report.verified:
        if report.last_hash is None:
            raise click.UsageError("--last-hash is for one chain: a trace, or a log converted from one.")
        if report.last_hash.removeprefix("sha256:") != last_hash.strip().lower().removeprefix("sha256:"):
            report.fail("seals", f"the chain ends at {report.last_hash}, not at {last_hash}")
    if as_json:
        click.echo(json.dumps({"verified": report.verified, **asdict(report)}))
    else:
        lines = [f"{aspect:<11} {status}".replace("_", " ") for aspect, status in report.aspects.items()]
        click.echo("\n".join(map(plain, [*lines, *report.notes, report.verdict])))
    sys.exit(0 if report.verified else 1)


def _unrecorded(envelopes: Iterable[dict[str, Any]]) -> str | None:
    from harness.claude.transcript import unrecorded  # Most chains name no transcript, and needn't wait for this.

    return unrecorded(envelopes)
