import json
from typing import IO, Any

import click

from exes.cli.options import json_option, request_from, store

_FIELDS = {
    "add_people": ("id", "name"),
    "add_skills": ("person", "skill"),
    "set_levels": ("person", "skill", "level"),
    "remove_skills": ("person", "skill"),
    "add_collaborations": ("person", "other"),
    "remove_collaborations": ("person", "other"),
}


def _change(flag: str, field: str, values: str, text: str) -> Any:
    count = len(values.split())
    return click.option(flag, field, nargs=count, multiple=True, metavar=values, help=text)


@click.command()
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
@json_option
def command(network: str, changes: IO[bytes] | None, as_json: bool, **options: Any) -> None:
    """Change a network, making its next version.

    Every option can be repeated. CHANGES is a JSON file (or - for standard input) with lists
    under add_ and remove_ people, skills, collaborations and works.
    """
    from exes.cli.printing import emit, progress_bar
    from exes.cli.show_import import show_import
    from exes.importing import update_network
    from exes_client.schemas.imports import UpdateRequest

    fields = request_from(UpdateRequest, _read(changes)).model_dump() if changes else {}
    for option, values in options.items():
        fields.setdefault("add_skills" if option == "set_levels" else option, []).extend(
            _item(_FIELDS[option], value) if option in _FIELDS else value for value in values
        )
    with progress_bar() as progress:
        result = update_network(store(), network, request_from(UpdateRequest, fields), progress)
    emit(result, as_json, show_import)


def _item(keys: tuple[str, ...], values: tuple[str, ...]) -> dict[str, Any]:
    item: dict[str, Any] = dict(zip(keys, values, strict=True))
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
