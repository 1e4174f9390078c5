"""The what-if editor. Its edits are kept in the URL, so every state can be linked to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fastapi import Request, Response
from pydantic import BaseModel, Field, Json

from exes_client.errors import ExesError
from exes_client.schemas.common import Name, Person, validated
from exes_client.schemas.edits import Edit
from exes_client.schemas.search import SearchRequest
from exes_client.schemas.teams import TeamRequest
from exes_core.edits import TEXT
from exes_core.edits.dispatch import edit_phrase, family_of, operations
from exes_core.network import Network
from exes_core.wording.phrases import Names, at_rank
from exes_gateway.api.networks import form_team, search
from exes_gateway.callers import Analyst, Caller
from exes_gateway.reports.before_after import Moves, Side
from exes_gateway.reports.document import Document
from exes_gateway.reports.figures import moves_figure
from exes_gateway.reports.labels import namesakes_in
from exes_gateway.web.changes import changed_since
from exes_gateway.web.forms import Fields
from exes_gateway.web.rendering import page, page_router, redirect
from exes_gateway.web.search_form import SearchForm
from exes_gateway.web.what_if_edits import names_for, people_in, typed_edit, with_edit
from exes_platform.profiles import profile_of

_MOST_EDITS, _MOST_FOLLOWED, _MOST_WORKS_OFFERED = 100, 6, 200
_NO_WARNING = {"ranked", "team_complete", "team_formed", "connected"}

router = page_router()


class _State(BaseModel):
    edits: list[Json[Edit]] = Field(max_length=_MOST_EDITS)
    follow: list[Name] = Field(max_length=_MOST_FOLLOWED)
    """The people whom the question was about. People named in edits are followed too."""


@dataclass(frozen=True)
class _Outcome:
    document: Document
    side: Side
    people: list[Person]


@router.get("/what-if")
def what_if_page(request: Request, caller: Analyst, fields: Fields) -> Response:
    directory, asked = caller.directory, SearchForm.sent(caller, fields)
    edits, follow = (request.query_params.getlist(name) for name in ("edit", "follow"))
    state = validated(_State, {"edits": edits, "follow": [*filter(None, follow)]})
    network = caller.data.network(
        asked.network, asked.question().get("versions", {}).get("network")
    )
    error = None
    if "op" in fields:
        try:
            changed = with_edit(network, state.edits, typed_edit(fields, directory, asked.network))
            _outcome(caller, asked, changed, [])
            return redirect(request, asked.what_if_link(changed, state.follow))
        except ExesError as refusal:
            error = refusal
    context = _compared(caller, asked, network, state)
    families = directory.families(asked.network) - (set() if asked.text else {TEXT.name})
    offered = [op for op in operations() if family_of(op).name in families]
    context |= {"asked": asked, "operations": offered, "fields": fields, "error": error}
    context |= _suggestions(network, context["followed"])
    return page(request, "what_if", context, error.status if error else 200)


def _outcome(caller: Caller, asked: SearchForm, edits: list[Edit], follow: list[str]) -> _Outcome:
    question = asked.question() | {"edits": edits}
    if asked.team:
        team = form_team(asked.network, validated(TeamRequest, question), caller)
        return _Outcome(Document(team), Side([p.person for p in team.members]), [*team.members])
    request = validated(SearchRequest, question)
    result = search(asked.network, request, caller)
    further = caller.ranks.until(asked.network, request, follow)
    side = Side([each.person for each in result.results], {p.person: p.rank for p in further})
    return _Outcome(Document(result), side, [*result.results])


def _compared(caller: Caller, asked: SearchForm, network: Network, state: _State) -> dict[str, Any]:
    edits = list(state.edits)
    followed = list(dict.fromkeys([*state.follow, *people_in(edits[::-1])]))[:_MOST_FOLLOWED]
    before = _outcome(caller, asked, [], followed)
    after = _outcome(caller, asked, edits, followed) if edits else before
    names = names_for(network, edits, [*followed, *people_in(edits)])
    names |= Names([*before.people, *after.people])
    names |= namesakes_in(names)
    moves = Moves(before.side, after.side, names, not asked.team, followed)
    teams = zip(("The team today", "The team after"), (before, after), strict=True)
    graphs = [replace(f, title=title) for title, each in teams for f in each.document.figures]
    return {
        "state": state,
        "names": names,
        "followed": followed,
        "verdicts": list(_verdicts(moves, state.follow)) if edits else [],
        "after": after.document,
        "warnings": [
            each.text for each in after.document.statements if each.code not in _NO_WARNING
        ],
        "changed": changed_since(caller.data, after.document.result),
        "figures": [moves_figure("what-if", moves), *graphs[: (2 if edits else 1) * asked.team]],
        "changes": [
            (edit_phrase(edit, names), asked.what_if_link(edits[:n] + edits[n + 1 :], state.follow))
            for n, edit in enumerate(edits)
        ],
    }


def _verdicts(moves: Moves, compared: Sequence[str]) -> Iterator[str]:
    names, sides = moves.names, (moves.before, moves.after)
    if len(compared) == 2 and all(side.beyond.get(each) for side in sides for each in compared):
        was, now = (sorted(compared, key=lambda p: side.beyond[p] or 0) for side in sides)
        when = "still" if was == now else "then"
        yield f"{names[now[0]]} would {when} rank above {names[now[1]]}."
    for person in moves.followed:
        verb = {
            (False, True): "would be picked",
            (True, False): "would no longer be picked",
            (True, True): "would still be picked",
            (False, False): "would still not be picked",
        }[person in moves.before.picked, person in moves.after.picked]
        old, new = (side.beyond.get(person) for side in sides)
        moved = f" instead of {old:,}" if old and new and old != new else ""
        yield f"{names[person]} {verb}{at_rank(new)}{moved}."


def _suggestions(network: Network, followed: Sequence[str]) -> dict[str, Any]:
    """Autocomplete values for the editor's fields."""
    works = [work for person in followed for work in profile_of(network, person).works]
    return {
        "levels": sorted(network.levels, key=network.levels.__getitem__),
        "unit": network.scale.unit,
        "works": {work.work: work.title for work in works[:_MOST_WORKS_OFFERED]},
        "attributes": [each.name for each in network.attributes or () if not each.protected],
    }
