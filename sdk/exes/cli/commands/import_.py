from typing import Any

import click

from exes.cli.options import LIST, Parsed, json_option, request_from, store


def _parse_pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ValueError("it has no '='")
    return key.strip(), value.strip()


_PAIR = Parsed("KEY=VALUE", _parse_pair)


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
@click.option("--drop-people", type=LIST, metavar="IDS", help="Leave these out.")
@click.option("--keep-bots", is_flag=True, help="Keep accounts that are named like bots.")
@click.option(
    "--column",
    "columns",
    type=_PAIR,
    multiple=True,
    metavar="ROLE=HEADER",
    help="Name a column: person, name, skill, skills, skill_id, level, source, target, work, "
    "title, text, tags, members or date. Repeatable.",
)
@click.option("--skill-columns", type=LIST, metavar="HEADERS", help="The skills of a wide table.")
@click.option("--ignore-columns", type=LIST, metavar="HEADERS", help="Do not read these.")
@click.option(
    "--level",
    "levels",
    type=_PAIR,
    multiple=True,
    metavar="NAME=WEIGHT",
    help="Weigh a named level; 0 means not held. Repeatable.",
)
@click.option("--sheets", type=LIST, metavar="NAMES", help="Read only these sheets.")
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
    from exes_core.schemas.imports import ImportOptions

    columns: dict[str, list[str]] = {}
    for role, header in options["columns"]:
        columns.setdefault(role, []).append(header)
    pairs = {"columns": columns, "levels": dict(options["levels"])}
    request = request_from(ImportOptions, options | pairs)
    with progress_bar() as progress:
        result = import_network(store(), name, paths, request, progress)
    emit(result, as_json, show_import)
