"""The search or team that a page is about, as its forms and links carry it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Self
from urllib.parse import urlencode

from pydantic import BaseModel, Field, Json, PrivateAttr

from exes_client.errors import BadInput, Conflict, NotFound
from exes_client.schemas.common import MAX_TEXT, Name, Provenance, TeamQuery, Versions, validated
from exes_client.schemas.edits import Edit
from exes_core.definitions import TEXT_RANKER
from exes_core.wording.filters import parse_filters, typed_filters
from exes_core.wording.phrases import query_phrase
from exes_core.wording.typed import parse_query
from exes_gateway.callers import Caller
from exes_platform.directory import Directory

_FILTER = re.compile(r'(?:"[^"]*"|[^;"])+')
_TEAMS_ONLY = ("leader", "ranker")
_NO_FIELD = ("candidates", "exclude", "context")


class _Seen(BaseModel):
    """The system and versions behind a page's result, so that follow-up questions use them too."""

    system: Name
    ranker: Name | None = None
    versions: Versions


class SearchForm(BaseModel):
    """A search that was either typed in or taken from a `job`.

    A job's search is read from its stored request, since these fields cannot express every request.
    """

    network: Name
    skills: str = Field("", max_length=MAX_TEXT)
    text: str = Field("", max_length=MAX_TEXT)
    filters: str = Field("", max_length=MAX_TEXT)
    team: bool = False
    system: Name | None = None
    k: int | None = None
    leader: Name | None = None
    ranker: Name | None = None
    seen: Json[_Seen] | None = None
    job: Name | None = None
    today: bool = False
    """Whether to run a job's search on the current versions instead of its pinned ones."""
    _stored: dict[str, Any] = PrivateAttr({})

    @classmethod
    def sent(cls, caller: Caller, fields: Mapping[str, Any]) -> Self:
        if "job" not in fields:
            return validated(cls, fields)
        return cls.of_job(caller, fields["job"]).model_copy(update={"today": "today" in fields})

    @classmethod
    def of_job(cls, caller: Caller, job_id: str) -> Self:
        submitted = caller.submitted(job_id)
        if submitted.kind != "explanation":
            raise Conflict(f"This {submitted.kind} is about no search. Open an explanation.")
        form = cls(network=submitted.network, job=job_id)
        form._stored = submitted.request
        if not caller.is_subject:  # An analyst's text, filters and leader may name other people.
            form._fill_in(caller.directory)
        return form

    def _fill_in(self, directory: Directory) -> None:
        """Fill in the form as a user would, leaving systems blank if they are the defaults."""
        asked, systems, has_works = _search_in(self._stored), [], False
        with suppress(NotFound):
            systems = directory.systems(self.network)
            has_works = "works" in directory.families(self.network)
        formers = {each.name for each in systems if each.kind == "team_former"}
        defaults = {each.name for each in systems if each.default}
        if has_works and not asked.query:
            defaults = defaults & formers | {TEXT_RANKER}
        self.skills, self.text = query_phrase(asked.query), asked.text or ""
        self.filters = "; ".join(typed_filters(asked.filters))
        self.team = bool(asked.leader or asked.ranker or asked.system in formers)
        self.k, self.leader = asked.k, asked.leader
        usual = asked.system in defaults and self.team == (asked.system in formers)
        self.system = None if usual else asked.system
        self.ranker = None if asked.ranker in defaults else asked.ranker

    @property
    def stored(self) -> Mapping[str, Any]:
        """The job's whole request, if there is a job."""
        return self._stored

    @property
    def has_more(self) -> bool:
        """Whether the stored request uses options that the form has no field for."""
        return any(self._stored.get(name) not in (None, []) for name in _NO_FIELD)

    def question(self) -> dict[str, Any]:
        """The search as the fields of an API request."""
        if self.job:
            names = TeamQuery.model_fields.keys() - ({"versions"} if self.today else set())
            return {name: v for name, v in self._stored.items() if name in names and v is not None}
        names = {"system", "k", *(_TEAMS_ONLY if self.team else ())}
        typed = {"text": self.text, "filters": parse_filters(_FILTER.findall(self.filters))}
        return (
            self.model_dump(include=names, exclude_none=True)
            | {name: value for name, value in typed.items() if value}
            | {"query": parse_query(self.skills)}
            | (self.seen.model_dump(exclude_none=True) if self.seen else {})
        )

    def pinned(self, result: Provenance) -> Self:
        return self.model_copy(update={"seen": _Seen.model_validate(dict(result))})

    def on_todays_data(self) -> Self:
        return self.model_copy(update={"seen": None, "today": bool(self.job)})

    def as_typed(self) -> Self:
        """The search without pinned versions. It keeps its job if the form cannot express it."""
        typed = self.model_copy(update={"seen": None, "job": None, "today": False})
        if not self.job:
            return typed
        chosen = {"system", "ranker", "versions"}
        with suppress(BadInput):
            again, asked = (_search_in(each.question()) for each in (typed, self))
            if again.model_dump(exclude=chosen) == asked.model_dump(exclude=chosen):
                return typed
        return self.on_todays_data()

    def fields(self) -> dict[str, Any]:
        if self.job:
            return self.model_dump(include={"job", "today"}, exclude_defaults=True)
        seen = {"seen": self.seen.model_dump_json(exclude_none=True)} if self.seen else {}
        return self.model_dump(exclude={"seen"}, exclude_defaults=True) | seen

    def link(self, path: str | None = None, more: Sequence[tuple[str, str | None]] = ()) -> str:
        """A link with this search, to the search or team page unless `path` is given."""
        pairs = [*self.fields().items(), *(pair for pair in more if pair[1] is not None)]
        return f"{path or ('/team' if self.team else '/search')}?{urlencode(pairs)}"

    def what_if_link(self, edits: Sequence[Edit], follow: Sequence[str]) -> str:
        written = [("edit", edit.model_dump_json()) for edit in edits]
        return self.link("/what-if", [*written, *(("follow", person) for person in follow)])

    def person_link(self, person: str) -> str:
        return self.link("/person", [("person", person)])


def _search_in(request: Mapping[str, Any]) -> TeamQuery:
    return validated(TeamQuery, {n: v for n, v in request.items() if n in TeamQuery.model_fields})
