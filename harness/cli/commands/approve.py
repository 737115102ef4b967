import json

import click


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--dismiss", is_flag=True, help="Take the calls off the list without approving them.")
@click.option("--json", "as_json", is_flag=True, help="List the waiting calls as JSON.")
def command(ids: tuple[str, ...], dismiss: bool, as_json: bool) -> None:
    """Allow a deferred call once. With no ID, list the calls that are waiting."""
    from harness.governor import approvals
    from harness.governor.describe import describe_request

    if not ids:
        waiting = approvals.waiting()
        listing = "\n\n".join(map(describe_request, waiting)) or "No call is waiting for approval."
        click.echo(json.dumps(waiting) if as_json else listing)
    for asked in [approvals.find(id) for id in ids]:
        click.echo(describe_request(asked))
        if dismiss:
            approvals.dismiss(asked["fingerprint"])
            click.echo("Dismissed.")
        else:
            approvals.grant(asked)
            click.echo("Approved. It runs once, if the agent makes this exact call again within an hour.")
