"""What pages send: the search that they are about, and people named by typing."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self
from urllib.parse import urlencode

from fastapi import Depends, Request
from pydantic import BaseModel, Field

from exes_client.errors import BadInput, NotFound
from exes_client.schemas.catalogue import PageRequest
from exes_client.schemas.common import MAX_TEXT, Name, validated
from exes_client.schemas.edits import Edit
from exes_client.schemas.explanations import Explanation
from exes_core.wording.filters import parse_filters, typed_filters
from exes_core.wording.phrases import listed, query_phrase
from exes_core.wording.typed import parse_query
from exes_platform.directory import Directory

_MOST_MATCHES = 5000
_FILTER = re.compile(r'(?:"[^"]*"|[^;"])+')


async def _fields(request: Request) -> dict[str, str]:
    """A field that was left blank was not given."""
    sent = await request.form(max_files=0) if request.method == "POST" else request.query_params
    return {name: value for name, value in sent.items() if isinstance(value, str) and value.strip()}


Fields = Annotated[dict[str, str], Depends(_fields)]


class SearchForm(BaseModel):
    """A search or a team, as every form and link repeats it."""

    network: Name
    skills: str = Field("", max_length=MAX_TEXT)
    text: str = Field("", max_length=MAX_TEXT)
    filters: str = Field("", max_length=MAX_TEXT)
    team: bool = False
    system: Name | None = None
    k: int | None = None
    leader: Name | None = None
    ranker: Name | None = None

    @classmethod
    def behind(cls, result: Explanation) -> Self:
        shared = result.model_dump(include=set(cls.model_fields) - {"filters"})
        filters = "; ".join(typed_filters(result.filters or {}))[:MAX_TEXT]
        return cls(
            **shared,
            filters=filters,
            skills=query_phrase(result.query)[:MAX_TEXT],
            team=result.forms_teams,
        )

    def question(self) -> dict[str, Any]:
        """The fields of a request."""
        names = {"system", "k", *(("leader", "ranker") if self.team else ())}
        typed = {"text": self.text, "filters": parse_filters(_FILTER.findall(self.filters))}
        given = {name: value for name, value in typed.items() if value}
        return (
            self.model_dump(include=names, exclude_none=True)
            | given
            | {"query": parse_query(self.skills)}
        )

    def fields(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def link(self, path: str | None = None, more: Sequence[tuple[str, str | None]] = ()) -> str:
        """To its own page, unless `path` names another."""
        pairs = [*self.fields().items(), *(pair for pair in more if pair[1] is not None)]
        return f"{path or ('/team' if self.team else '/search')}?{urlencode(pairs)}"

    def what_if_link(self, edits: Sequence[Edit], follow: str | None) -> str:
        written = [("edit", edit.model_dump_json()) for edit in edits]
        return self.link("/what-if", [*written, ("follow", follow)])


def person_in(
    fields: Mapping[str, str], name: str, directory: Directory, network: str
) -> str | None:
    """The id in the field `name`, which completion fills, or else of whoever was typed."""
    if name in fields or f"{name}_typed" not in fields:
        return fields.get(name)
    typed = fields[f"{name}_typed"].strip()
    found = directory.people(
        network, validated(PageRequest, {"contains": typed, "limit": _MOST_MATCHES})
    )
    matches = (
        [each for each in found.people if each.person == typed]
        or [each for each in found.people if each.name.casefold() == typed.casefold()]
        or found.people
    )
    if not matches or found.next:
        return typed  # An id, or else the refusal names the nearest people.
    if len(matches) > 1:
        options = listed([f"{each.name} ({each.person})" for each in matches], "or")
        raise BadInput(f"{typed!r} could be {options}. Pick one from the list, or type the id.")
    return matches[0].person


def name_of(directory: Directory, network: str, person: str) -> str:
    try:
        return directory.person(network, person).name
    except NotFound:
        return person
