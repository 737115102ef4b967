"""The `harness` command. Each module in `commands` is one subcommand, and imports its work only when it runs."""

import pkgutil
from importlib import import_module
from typing import Any

import click

from harness import __version__
from harness.cli import commands
from harness.errors import HarnessError


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HarnessError as error:
            from harness.report.sections import plain

            click.echo("\n".join(map(plain, f"harness: {error}".split("\n"))), err=True)
            ctx.exit(2)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="harness")
def main() -> None:
    """Runtime policy and signed evidence for agents."""
