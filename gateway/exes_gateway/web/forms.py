"""Read form fields, and resolve typed names to people."""

from collections.abc import Mapping
from typing import Annotated

from fastapi import Depends, Request

from exes_client.errors import BadInput, NotFound
from exes_client.schemas.catalogue import PageRequest
from exes_client.schemas.common import validated
from exes_core.wording.phrases import listed
from exes_platform.directory import Directory
from exes_platform.name_search import name_key

_MOST_MATCHES = 5000


async def _fields(request: Request) -> dict[str, str]:
    sent = await request.form(max_files=0) if request.method == "POST" else request.query_params
    return filled_in(sent)


Fields = Annotated[dict[str, str], Depends(_fields)]


def filled_in(sent: Mapping[str, object]) -> dict[str, str]:
    """Drop the fields that were left blank."""
    return {name: value for name, value in sent.items() if isinstance(value, str) and value.strip()}


def person_in(
    fields: Mapping[str, str], name: str, directory: Directory, network: str
) -> str | None:
    """The id that autocomplete put in the field `name`, or else the id matching the typed name."""
    if name in fields or f"{name}_typed" not in fields:
        return fields.get(name)
    typed = fields[f"{name}_typed"].strip()
    found = directory.people(
        network, validated(PageRequest, {"contains": typed, "limit": _MOST_MATCHES})
    )
    matches = (
        [each for each in found.people if each.person == typed]
        or [each for each in found.people if name_key(each.name) == name_key(typed)]
        or found.people
    )
    if not matches or found.next:
        return typed  # Try it as an id. If it is not one, the error suggests similar people.
    if len(matches) > 1:
        known = {
            person: f": {skills}" for person, skills in (found.namesakes or {}).items() if skills
        }
        options = listed([f"{p.name} ({p.person}{known.get(p.person, '')})" for p in matches], "or")
        raise BadInput(f"{typed!r} could be {options}. Pick one from the list, or type the id.")
    return matches[0].person


def name_of(directory: Directory, network: str, person: str) -> str:
    try:
        return directory.person(network, person).name
    except NotFound:
        return person
