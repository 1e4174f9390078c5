"""The commands that list, change and train networks."""

import json
from typing import IO, Any

import click

from exes.cli.group import main, open_workspace, show_run
from exes.cli.opensearch import index_options
from exes.cli.options import PAIR, SETTING, json_option, list_option, together

page_options = together(
    click.option("--contains", help="Only those whose name holds this."),
    click.option("--limit", type=int, help="[default: 1000]"),
    click.option("--after", help="Continue after this one."),
)
_FIELDS = {
    "add_people": ("id", "name"),
    "add_skills": ("person", "skill"),
    "set_levels": ("person", "skill", "level"),
    "remove_skills": ("person", "skill"),
    "set_attributes": ("person", "attribute", "value"),
    "add_aliases": ("alias", "skill"),
    "add_collaborations": ("person", "other"),
    "remove_collaborations": ("person", "other"),
}


@main.command()
@click.argument("network", required=False)
def networks(network: str | None) -> None:
    """List the networks, or the versions and systems of one network."""
    if network is None:
        show_run("networks", as_json=False)
    else:
        show_run("versions", as_json=False, network=network)
        click.echo()
        show_run("systems", as_json=False, network=network)


@main.command()
@click.argument("network")
@page_options
@json_option
def skills(**options: Any) -> None:
    """List a network's skills."""
    show_run("skills", **options)


@main.command()
@click.argument("network")
@page_options
@json_option
def people(**options: Any) -> None:
    """List a network's people and their ids."""
    show_run("people", **options)


@main.command("import")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--name", required=True, metavar="NETWORK", help="What to call the network.")
@click.option("--min-works", type=int, help="Leave out people with fewer works.")
@click.option("--max-members", type=int, help="A larger work adds no collaborations.")
@click.option(
    "--skills-from",
    type=click.Choice(["auto", "tags_or_text", "tags", "text", "none"]),
    help="What in a work gives its members skills.",
)
@click.option(
    "--skills-per-person", type=int, help="Mean taken from text, per person.  [default: 15]"
)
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
    "title, text, tags, members, date or link. Repeatable.",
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
@list_option("--attributes", "HEADERS", "Keep these columns, for filters and connected systems.")
@list_option("--protected", "HEADERS", "Keep these columns, only for systems that declare them.")
@click.option("--aliases", metavar="FILE", help="A CSV file with rows such as k8s,Kubernetes.")
@click.option("--link-format", metavar="URL", help="For works without a link, with {id} in it.")
@list_option("--sheets", "NAMES", "Read only these sheets.")
@click.option("--date-format", help="For dates not in ISO form, as in %d/%m/%Y.")
@click.option("--decimal-mark", type=click.Choice([".", ","]), help="For numbers such as 1,234.")
@click.option("--separator", metavar="TEXT", help="The separator of lists in a cell.")
@click.option(
    "--names",
    type=click.Choice(["whole", "surname_first"]),
    help="Whether 'Vale, Ana' in a list of people is two names, or one.",
)
@list_option("--people-in-columns", "TABLES", "Files or sheets with a column for each person.")
@list_option("--fill-down", "HEADERS", "In these columns, a blank repeats the cell above.")
@list_option("--accept", "CHECKS", "Import despite lost_rows or odd_values.")
@click.option(
    "--plan", type=click.File("rb"), help="What --dry-run --json printed, perhaps edited."
)
@click.option("--encoding", help="Of text without a byte-order mark.  [default: utf-8]")
@click.option("--dry-run", is_flag=True, help="Show how the files would be read, and save nothing.")
@index_options
@click.option("--auth-header", envvar="EXES_AUTH_HEADER", show_envvar=True, help="'Name: value'")
@json_option
def import_(paths: tuple[str, ...], name: str, **options: Any) -> None:
    """Make a network from files, folders or an OpenSearch index.

    Reads tables (CSV, TSV, XLSX, Parquet), works as JSON Lines, Stack Exchange dumps, DBLP XML,
    AMiner JSON, GraphML and GEXF, also inside .zip and .7z files. Importing to an existing name
    makes its next version.
    """
    if options["opensearch"] is None:
        if not paths:
            raise click.UsageError("Missing argument 'PATH...'. Or give --opensearch.")
        del options["auth_header"]  # It may come from EXES_AUTH_HEADER, set for `connect`.
    columns: dict[str, list[str]] = {}
    for role, header in options["columns"]:
        columns.setdefault(role, []).append(header)
    options |= {"columns": columns, "levels": dict(options["levels"])}
    options["plan"] = options["plan"] and _plan_in(options["plan"])
    show_run("import_network", name, *paths, log=True, **options)


def _plan_in(file: IO[bytes]) -> Any:
    try:
        given = json.load(file)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"it is not valid JSON: {error}", param_hint="--plan") from None
    plan = given.get("plan") if isinstance(given, dict) else given
    if not isinstance(plan, list):
        raise click.BadParameter(
            "it has no plan. --dry-run --json prints one.", param_hint="--plan"
        )
    return plan


def _change(flag: str, field: str, values: str, text: str) -> Any:
    count = len(values.split())
    return click.option(flag, field, nargs=count, multiple=True, metavar=values, help=text)


@main.command()
@click.argument("network")
@click.argument("changes", type=click.File("rb"), required=False)
@_change("--add-person", "add_people", "ID NAME", "Add or rename a person.")
@_change("--remove-person", "remove_people", "ID", "Remove a person, and mentions of them.")
@_change("--add-skill", "add_skills", "ID SKILL", "Add a skill at the usual level.")
@_change("--set-level", "set_levels", "ID SKILL LEVEL", "Add a skill, or change its level.")
@_change("--remove-skill", "remove_skills", "ID SKILL", "Remove a skill.")
@_change("--add-collaboration", "add_collaborations", "ID ID", "Link two people.")
@_change("--remove-collaboration", "remove_collaborations", "ID ID", "Unlink two people.")
@_change("--remove-work", "remove_works", "ID", "Remove a work.")
@_change("--set-attribute", "set_attributes", "ID ATTRIBUTE VALUE", "Set one; '' takes it away.")
@_change("--add-alias", "add_aliases", "ALIAS SKILL", "Give a skill another name.")
@_change("--remove-alias", "remove_aliases", "ALIAS", "Forget that name.")
@json_option
def update(network: str, changes: IO[bytes] | None, as_json: bool, **options: Any) -> None:
    """Change a network, making its next version.

    Every option can be repeated. CHANGES is a JSON file (or - for standard input) with lists
    under add_ and remove_ people, skills, collaborations, works and aliases, and set_attributes.
    """
    from exes_client.schemas.common import validated
    from exes_client.schemas.imports import UpdateRequest

    fields = validated(UpdateRequest, _read(changes)).model_dump() if changes else {}
    for option, values in options.items():
        fields.setdefault("add_skills" if option == "set_levels" else option, []).extend(
            _item(_FIELDS[option], value) if option in _FIELDS else value for value in values
        )
    show_run("update", network, log=True, as_json=as_json, **fields)


def _item(keys: tuple[str, ...], values: tuple[str, ...]) -> dict[str, Any]:
    item: dict[str, Any] = dict(zip(keys, values, strict=True))
    if item.get("value") == "":
        item["value"] = None
    if "level" in item and item["level"].replace(".", "", 1).isdecimal():
        item["level"] = float(item["level"])
    return item


def _read(changes: IO[bytes]) -> dict[str, Any]:
    try:
        fields = json.load(changes)
    except ValueError as error:
        raise click.BadParameter(f"not valid JSON: {error}", param_hint="CHANGES") from None
    if not isinstance(fields, dict):
        raise click.BadParameter('give one object, as in {"add_works": []}', param_hint="CHANGES")
    return fields


@main.command()
@click.argument("network")
@click.option("--system", help="Train only this system, or `embedding` or `links`.")
@click.option("--seed", type=int)
@click.option("--set", "settings", type=SETTING, multiple=True, help="A setting of that model.")
@json_option
def train(settings: tuple[tuple[str, Any]], **options: Any) -> None:
    """Train the models that the defaults need."""
    show_run("train", log=True, **dict(settings) | options)


@main.command()
@click.argument("network")
@click.option("--person", required=True, metavar="ID", help="Whom to erase.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@json_option
def erase(network: str, person: str, yes: bool, as_json: bool) -> None:
    """Erase a person from every version, model and job, and keep them out of imports.

    This cannot be undone. If it is interrupted, run it again. In a cluster, set
    EXES_DATABASE_URL as the gateway has it.
    """
    if not yes:
        question = f"Erase {person!r} from every version of {network!r}?"
        click.confirm(question, abort=True, err=True)
    show_run("erase", network, person, log=True, as_json=as_json)


@main.command()
@click.argument("network")
@click.option("--person", required=True, metavar="ID", help="Whom to let back in.")
def readmit(network: str, person: str) -> None:
    """Let imports and updates bring an erased person in again."""
    open_workspace().readmit(network, person)
    click.echo("Readmitted. An import or update can add them again.")


@main.command()
@click.argument("network")
@click.option("--version", help="Delete only this version.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def delete(network: str, version: str | None, yes: bool) -> None:
    """Delete a network, or one of its versions.

    This cannot be undone. Deleting the current version makes the one before it current.
    """
    workspace = open_workspace()
    if not yes:
        what = (
            f"version {version!r} of {network!r}"
            if version is not None
            else f"{network!r}, with all its versions"
        )
        click.confirm(f"Delete {what}?", abort=True, err=True)
    workspace.delete(network, version)
    now = workspace.versions(network)[-1].version if version else None
    click.echo(f"Deleted. {network} is at version {now}." if now else "Deleted.")
