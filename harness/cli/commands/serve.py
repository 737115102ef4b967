from pathlib import Path

import click


@click.command()
@click.option("--config", required=True, type=Path, metavar="FILE", help="The server list, such as .mcp.json.")
@click.option("--policy", default="default", show_default=True, help="A policy file or a built-in policy's name.")
@click.option("--transport", type=click.Choice(["stdio", "http"]), default="stdio", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), help="For HTTP; 0 takes a free one.  [default: 8765]")
@click.option("--host", help="For HTTP: the address to listen on.  [default: 127.0.0.1]")
@click.option("--allow-host", "names", multiple=True, help="For HTTP: a name that clients reach it by. Repeatable.")
def command(config: Path, policy: str, transport: str, port: int | None, host: str | None, names: tuple[str]) -> None:
    """Put MCP servers behind a policy, as one MCP server."""
    if transport == "stdio" and (port is not None or host or names):
        raise click.UsageError("--port, --host and --allow-host need --transport http.")
    import gc
    import logging

    # Importing makes many objects and no garbage. Left out of every collection, they cost neither start-up nor calls.
    gc.disable()
    import anyio

    from harness.gateway.serve import serve_stdio

    gc.freeze()
    gc.enable()
    # The SDK's transports log URLs and pieces of answers, with their secrets. We report the same failures without.
    logging.getLogger("mcp.client").setLevel(logging.CRITICAL)
    if transport == "stdio":
        anyio.run(serve_stdio, config, policy)
    else:
        from harness.gateway.http import serve_http

        anyio.run(serve_http, config, policy, host or "127.0.0.1", 8765 if port is None else port, names)
