import json
import sys
from dataclasses import asdict

import click


@click.command()
@click.argument("log", required=False)
@click.option("--trace", help="Verify a stored chain instead of a log.")
@click.option("--key", "keys", multiple=True, help="A public key to trust, in hex or as a file. Repeatable.")
@click.option("--audit-root", help="The store's folder.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def command(log: str | None, trace: str | None, keys: tuple[str, ...], audit_root: str | None, as_json: bool) -> None:
    """Check an Inspect log or a stored chain."""
    from harness import settings
    from harness.evidence.keys import trusted_keys
    from harness.evidence.store import read_chain
    from harness.evidence.verify import verify_chain

    if log and not trace:
        from harness.evals.verify import verify_log

        report = verify_log(log, trusted_keys(keys))
    elif trace and not log:
        report = verify_chain(read_chain(settings.audit_root(audit_root), trace), trusted_keys(keys))
    else:
        raise click.UsageError("Give either a log or --trace.")
    if as_json:
        click.echo(json.dumps({"verified": report.verified, **asdict(report)}))
    else:
        for aspect, status in report.aspects.items():
            click.echo(f"{aspect:<11} {status}".replace("_", " "))
        click.echo(f"Verified: {report.envelopes} envelopes." if report.verified else f"NOT VERIFIED: {report.fault}")
    sys.exit(0 if report.verified else 1)
