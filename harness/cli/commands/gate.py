import os
from pathlib import Path

import click


@click.command()
@click.option("--policy", default="default", show_default=True, help="A policy file or built-in name.")
@click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    envvar="CLAUDE_PROJECT_DIR",
    help="The folder that the agent works in. By default, Claude Code's project or else this folder.",
)
def command(policy: str, project: Path) -> None:
    """Serve the tools that check an agent's claims, over MCP on standard input and output."""
    from harness.gate.server import Desk, build_server
    from harness.policy import load_policy

    hooked = "CLAUDE_PROJECT_DIR" in os.environ
    if hooked and Path(policy).suffix:  # Claude Code finds `.mcp.json` above the folder that it starts servers in.
        places = (folder / policy for folder in (Path.cwd(), *Path.cwd().parents))
        policy = str(next(filter(Path.is_file, places), policy))
    build_server(Desk(load_policy(policy), project, hooked)).run()
