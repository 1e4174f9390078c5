from typing import Any

import click

from exes.cli.options import PAIR, json_option, list_option, request_from, store


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--name", required=True, metavar="NETWORK", help="What to call the network.")
@click.option("--min-works", type=int, help="Leave out people with fewer works.")
@click.option("--max-members", type=int, help="A larger work adds no collaborations.")
@click.option(
    "--skills-from",
    type=click.Choice(["auto", "tags_or_text", "tags", "text", "none"]),
    help="What in a work gives its members skills.",
)
@click.option("--skills-per-person", type=int, help="The mean taken from text.  [default: 15]")
@click.option("--max-words", type=int, help="Distinct skills taken from text.  [default: 2000]")
@click.option("--max-tags", type=int, help="Keep only the most used tags.")
@click.option("--half-life-days", type=float, help="Count older works for less.")
@list_option("--drop-people", "IDS", "Leave these out.")
@click.option("--keep-bots", is_flag=True, help="Keep accounts that are named like bots.")
@click.option(
    "--column",
    "columns",
    type=PAIR,
    multiple=True,
    metavar="ROLE=HEADER",
    help="Name a column: person, name, skill, skills, skill_id, level, source, target, work, "
    "title, text, tags, members or date. Repeatable.",
)
@list_option("--skill-columns", "HEADERS", "The skills of a wide table.")
@list_option("--ignore-columns", "HEADERS", "Do not read these.")
@click.option(
    "--level",
    "levels",
    type=PAIR,
    multiple=True,
    metavar="NAME=WEIGHT",
    help="Weigh a named level; 0 means not held. Repeatable.",
)
@list_option("--sheets", "NAMES", "Read only these sheets.")
@click.option("--date-format", help="For dates not in ISO form, as in %d/%m/%Y.")
@click.option("--encoding", help="Of text without a byte-order mark.  [default: utf-8]")
@json_option
def command(paths: tuple[str, ...], name: str, as_json: bool, **options: Any) -> None:
    """Make a network from files or folders.

    Reads tables (CSV, TSV, XLSX, Parquet), works as JSON Lines, Stack Exchange dumps, DBLP XML,
    AMiner JSON, GraphML and GEXF. Importing to an existing name makes its next version.
    """
    from exes.cli.printing import emit, progress_bar
    from exes.cli.show_import import show_import
    from exes.importing import import_network
    from exes_client.schemas.imports import ImportOptions

    columns: dict[str, list[str]] = {}
    for role, header in options["columns"]:
        columns.setdefault(role, []).append(header)
    pairs = {"columns": columns, "levels": dict(options["levels"])}
    request = request_from(ImportOptions, options | pairs)
    with progress_bar() as progress:
        result = import_network(store(), name, paths, request, progress)
    emit(result, as_json, show_import)
