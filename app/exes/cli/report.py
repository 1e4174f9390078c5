"""The command that exports a saved result."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from exes.cli.group import main, open_workspace

if TYPE_CHECKING:
    from exes_client.schemas.reviews import Review
    from exes_gateway.reports.figures import Result

_FORMATS = ["html", "svg", "csv"]


@main.command()
@click.argument("result", type=click.File("rb"), default="-")
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="[default: standard output]")
@click.option(
    "--format", type=click.Choice(_FORMATS), help="[default: by the output's name, or html]"
)
@click.option("--part", help="Which figure or table.  [default: the first]")
def report(result: BinaryIO, output: str | None, format: Any, part: str | None) -> None:
    """Turn a result into an HTML report, an SVG figure or a CSV table.

    RESULT is a file of what search, team, explain or review print with --json, or of a job from
    the HTTP API. By default it is read from standard input.
    """
    import exes

    format = format or Path(output or "").suffix.removeprefix(".").lower() or "html"
    content = exes.report(_read(result.read()), format, part=part, workspace=open_workspace())
    with click.open_file(output or "-", "wb", lazy=True) as file:
        file.write(content.encode())


def _read(saved: bytes) -> Result | Review:
    import json

    from pydantic import TypeAdapter

    from exes_client.errors import BadInput
    from exes_client.schemas.reviews import Review
    from exes_gateway.reports.figures import Result

    try:
        fields = json.loads(saved)
        is_job = isinstance(fields, dict) and "state" in fields
        return TypeAdapter[Result | Review](Result | Review).validate_python(
            fields.get("result") if is_job else fields
        )
    except ValueError, RecursionError:
        raise BadInput(
            "This is not a result. Give what `exes search`, `team`, `explain` or `review` print "
            "with --json, or such a job that has succeeded."
        ) from None
