"""The what-if editor. Its edits live in the address, so any state of it is a link."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fastapi import Request, Response
from pydantic import BaseModel, Field, Json

from exes_client.errors import ExesError
from exes_client.schemas.common import Name, Person, validated
from exes_client.schemas.edits import Edit, WorkEdit
from exes_client.schemas.search import SearchRequest
from exes_client.schemas.teams import TeamRequest
from exes_core.edits import TEXT
from exes_core.edits.dispatch import edit_phrase, family_of, operation, operations
from exes_core.wording.phrases import Names, at_rank
from exes_core.wording.typed import json_or_text
from exes_gateway.api.networks import form_team, search
from exes_gateway.callers import Analyst, Caller
from exes_gateway.reports.before_after import Moves, Side
from exes_gateway.reports.document import Document
from exes_gateway.reports.figures import moves_figure
from exes_gateway.web.forms import Fields, SearchForm, name_of, person_in
from exes_gateway.web.rendering import page, page_router, redirect
from exes_platform.directory import Directory

_MOST_EDITS = 100

router = page_router()


class _State(BaseModel):
    edits: list[Json[Edit]] = Field(max_length=_MOST_EDITS)
    follow: Name | None


class _Added(BaseModel):
    change: Edit


@router.get("/what-if")
def what_if_page(request: Request, caller: Analyst, fields: Fields) -> Response:
    directory, asked = caller.directory, validated(SearchForm, fields)
    sent = {"edits": request.query_params.getlist("edit"), "follow": fields.get("follow")}
    state = validated(_State, sent)
    error = None
    if "op" in fields:
        try:
            edits = [*state.edits, _added(fields, directory, asked.network)]
            _outcome(caller, asked, edits, None)
            follow = state.follow or getattr(edits[-1], "person", None)
            return redirect(request, asked.what_if_link(edits, follow))
        except ExesError as refusal:
            error = refusal
    context = _compared(caller, asked, state)
    families = directory.families(asked.network) - (set() if asked.text else {TEXT.name})
    offered = [op for op in operations() if family_of(op).name in families]
    context |= {"asked": asked, "operations": offered, "fields": fields, "error": error}
    return page(request, "what_if", context, error.status if error else 200)


def _added(fields: Mapping[str, str], directory: Directory, network: str) -> Edit:
    edit: dict[str, Any] = {"op": fields["op"]}
    for name in operation(fields["op"]).form[1:]:
        is_person = name in ("person", "other")
        if value := person_in(fields, name, directory, network) if is_person else fields.get(name):
            edit[name] = json_or_text(value) if name == "level" else value
    return validated(_Added, {"change": edit}).change


def _outcome(
    caller: Caller, asked: SearchForm, edits: list[Edit], follow: str | None
) -> tuple[Document, Side, list[Person]]:
    """The result, who is picked, and everyone who was seen."""
    question = asked.question() | {"edits": edits}
    if asked.team:
        team = form_team(asked.network, validated(TeamRequest, question), caller)
        return Document(team), Side([each.person for each in team.members]), [*team.members]
    request = validated(SearchRequest, question)
    result = search(asked.network, request, caller)
    further = caller.ranks.until(asked.network, request, filter(None, [follow]))
    ranks = {each.person: each.rank for each in further}
    return (
        Document(result),
        Side([each.person for each in result.results], ranks),
        [*result.results, *further],
    )


def _compared(caller: Caller, asked: SearchForm, state: _State) -> dict[str, Any]:
    edits, follow = list(state.edits), state.follow
    first, before, seen = _outcome(caller, asked, [], follow)
    second, after, seen_after = (
        _outcome(caller, asked, edits, follow) if edits else (first, before, [])
    )
    works = [edit.work for edit in edits if isinstance(edit, WorkEdit)]
    names = Names([*seen, *seen_after], caller.directory.works(asked.network, works))
    ends = {getattr(edit, end, None) for edit in edits for end in ("person", "other")}
    unnamed = {person for person in (*ends, follow) if person and person not in names}
    names |= {person: name_of(caller.directory, asked.network, person) for person in unnamed}
    moves = Moves(before, after, names, not asked.team, [follow] if follow else [])
    teams = zip(("The team today", "The team after"), (first, second), strict=True)
    graphs = [replace(f, title=title) for title, d in teams for f in d.figures if asked.team]
    headline = None
    if edits and follow:
        picked = follow in before.picked, follow in after.picked
        ranks = before.beyond.get(follow), after.beyond.get(follow)
        headline = _headline(names[follow], picked, ranks)
    return {
        "state": state,
        "names": names,
        "headline": headline,
        "after": second,
        "figures": [moves_figure("what-if", moves), *graphs[: None if edits else 1]],
        "changes": [
            (edit_phrase(edit, names), asked.what_if_link([*edits[:n], *edits[n + 1 :]], follow))
            for n, edit in enumerate(edits)
        ],
    }


def _headline(name: str, picked: tuple[bool, bool], ranks: tuple[int | None, int | None]) -> str:
    """Each pair is before and after."""
    verb = {
        (False, True): "would be picked",
        (True, False): "would no longer be picked",
        (True, True): "would still be picked",
        (False, False): "would still not be picked",
    }[picked]
    moved = f" instead of {ranks[0]:,}" if all(ranks) and ranks[0] != ranks[1] else ""
    return f"{name} {verb}{at_rank(ranks[1])}{moved}."
