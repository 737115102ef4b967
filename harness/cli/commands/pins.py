import click

_CONFIG = click.option(
    "--config", type=click.Path(), help="Only the pins of this server list or pins file, or of those in this folder."
)
_NAMES = click.argument("names", metavar="[SERVER[/TOOL]]...", nargs=-1)


@click.group(invoke_without_command=True)
@_CONFIG
@click.pass_context
def command(context: click.Context, config: str | None) -> None:
    """List pinned tools, read what changed, and approve it."""
    context.default_map = {name: {"config": config} for name in ("list", "diff", "approve", "reject")}
    if context.invoked_subcommand is None:
        context.invoke(list_, config=config)


@command.command("list")
@_NAMES
@_CONFIG
def list_(config: str | None, names: tuple[str, ...] = ()) -> None:
    """Each tool, and whether it is pinned, held or flagged."""
    from harness.governor.review import entries, listing

    click.echo(listing(entries(config, names or ())) or "No tools are pinned yet.")


@command.command()
@_NAMES
@_CONFIG
def diff(config: str | None, names: tuple[str, ...]) -> None:
    """What changed in each held tool, and the text of each flagged one."""
    from harness.governor.review import entries

    shown = [entry.review() for entry in entries(config, names) if entry.held or entry.signs]
    click.echo("\n\n".join(shown) or "No tool is held or flagged.")


@command.command()
@_NAMES
@_CONFIG
@click.option("--all", "everything", is_flag=True, help="Approve every held tool.")
def approve(config: str | None, names: tuple[str, ...], everything: bool) -> None:
    """Pin held tools as they are now. A running gateway takes this up at once."""
    from harness.governor.review import entries, held_only

    if bool(names) == everything:
        raise click.UsageError("Name the tools or servers to approve, or give --all.")
    for entry in held_only(entries(config, names)):
        entry.approve()
        click.echo(f"{entry.diff()}\nApproved.\n")


@command.command()
@click.argument("names", metavar="SERVER[/TOOL]...", nargs=-1, required=True)
@_CONFIG
def reject(config: str | None, names: tuple[str, ...]) -> None:
    """Keep the pinned text, and lift the hold for a server that has gone back to it."""
    from harness.governor.review import entries, held_only

    for entry in held_only(entries(config, names)):
        entry.reject()
        click.echo(f"{entry.name} keeps its pin. It is held again if its server offers anything else.")
