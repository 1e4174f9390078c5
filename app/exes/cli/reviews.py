"""The command that reviews a whole system."""

from pathlib import Path
from typing import Any

import click

from exes.cli.group import main, show_run
from exes.cli.options import JSON, json_option, list_option


@main.command()
@click.argument("network")
@click.argument("log", type=click.Path(dir_okay=False), required=False)
@list_option("--by", "ATTRIBUTES", "Attributes to group people by, such as gender.")
@click.option("--system", help="A ranker or team former.  [default: the log's, or the network's]")
@click.option("--ranker", help="The ranker that the team former consults.")
@click.option("--teams", is_flag=True, help="The log is of teams. A team former implies it.")
@click.option("--versions", type=JSON, help="The `versions` of an earlier answer.")
@click.option("--versus", metavar="SYSTEM", help="A second system, to compare with.")
@click.option("--versus-ranker", metavar="RANKER", help="The ranker that the second consults.")
@click.option("--versus-versions", type=JSON, help="Other `versions`, to compare with.")
@click.option("-k", type=int, help="How many count as picked, where a line does not say.")
@click.option("--searches", type=int, help="Without a log: how many.  [default: 1000]")
@click.option("--budget", type=int, help="The most probes. It is met by sampling.")
@click.option("--seed", type=int, help="[default: 0]")
@click.option("--encoding", help="Of the log's text.  [default: utf-8]")
@click.option("--dry-run", is_flag=True, help="Only check the log, and estimate the cost.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the report: .html, .svg or .csv.",
)
@json_option
def review(network: str, log: str | None, output: Path | None, **options: Any) -> None:
    """Review a system over many searches: what decides, who is picked, and why groups differ.

    LOG has a line for each search, as JSON Lines or CSV. Without it, questions are sampled from
    the network's recent works.
    """
    format: Any = output and output.suffix.lower().removeprefix(".")
    if output and not (format in ("html", "svg", "csv") and output.absolute().parent.is_dir()):
        raise click.BadParameter(
            "give a .html, .svg or .csv file in a folder that exists", param_hint="-o"
        )
    second = {name: options.pop(f"versus_{name}") for name in ("ranker", "versions")}
    second = {name: v for name, v in (second | {"system": options.pop("versus")}).items() if v}
    result = show_run("review", network, log, log=True, versus=second or None, **options)
    if output:
        import exes

        output.write_bytes(exes.report(result, format).encode())
