import click


@click.group()
def command() -> None:
    """What Claude Code runs after `harness init`."""


@command.command()
def serve() -> None:
    """Answer the hooks and run the gateway, as an MCP server on stdio."""
    import anyio

    from harness.claude.server import serve

    anyio.run(serve)


@command.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("name")
@click.argument("original", nargs=-1, type=click.UNPROCESSED)
def relay(name: str, original: tuple[str, ...]) -> None:
    """Stand in for the server NAME of .mcp.json, which the gateway starts from ORIGINAL."""
    from harness.claude.relay import relay

    relay(name)
