from pathlib import Path

import click


@click.command()
@click.option("--undo", is_flag=True, help="Take the wiring out again, keeping what you have changed since.")
@click.option(
    "--command",
    "program",
    metavar="PROGRAM",
    help="How Claude Code starts harness. By default, this installation's full path; for files to share, `harness`.",
)
def command(undo: bool, program: str | None) -> None:
    """Wire the project in this folder into Claude Code."""
    from harness.claude import setup

    project = Path.cwd().resolve()
    for line in setup.undo(project) if undo else setup.init(project, program or setup.own_command()):
        click.echo(line)
