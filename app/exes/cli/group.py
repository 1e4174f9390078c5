"""The root click group, and helpers for calling the workspace from a command."""

import os
import warnings
from typing import TYPE_CHECKING, Any

import click

from exes_core.progress import SILENT, Progress

if TYPE_CHECKING:
    from exes.workspace import Workspace


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        from exes_client.errors import ExesError
        from exes_core.wording.phrases import printable

        try:
            return super().invoke(ctx)
        except ExesError as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="exes")
def main() -> None:
    """Explain expert search and team formation.

    Networks and models are kept in EXES_HOME (default: ~/.exes).
    """
    # PyG's own import causes it, and a user can do nothing about it.
    warnings.filterwarnings("ignore", "`torch.jit.script` is not supported", FutureWarning)


def open_workspace(progress: Progress = SILENT) -> Workspace:
    from exes.workspace import Workspace
    from exes_platform.storage.names import DEFAULT_TENANT

    return Workspace(tenant=os.environ.get("EXES_TENANT") or DEFAULT_TENANT, progress=progress)


def show_run(
    method: str, /, *arguments: Any, as_json: bool, log: bool = False, **options: Any
) -> Any:
    """Call a workspace's method with the options that were given. `log` prints its stages."""
    from exes.cli.printing import progress_bar
    from exes.cli.results import show

    given = {name: value for name, value in options.items() if value != ()}
    with progress_bar(log) as progress:
        result = getattr(open_workspace(progress), method)(*arguments, **given)
    show(result, as_json)
    return result
