"""The `exes` command. Each file in `commands` adds one subcommand."""

import importlib
import pkgutil
from typing import Any

import click

from exes.cli import commands
from exes_client.errors import ExesError


def _typed(module: str) -> str:
    return module.rstrip("_").replace("_", "-")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_typed(module.name) for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if _typed(module.name) == cmd_name:
                found: click.Command = importlib.import_module(
                    f"{commands.__name__}.{module.name}"
                ).command
                return found
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ExesError as error:
            from exes_core.wording.phrases import printable

            raise click.ClickException(printable(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="exes")
def main() -> None:
    """Explain expert search and team formation.

    Networks and models are kept in EXES_HOME (default: ~/.exes).
    """
