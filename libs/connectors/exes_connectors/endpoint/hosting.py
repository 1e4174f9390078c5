"""Serve a Python function as an endpoint that `exes connect --url` can use."""

import json
from collections.abc import Callable
from functools import lru_cache
from hmac import compare_digest
from typing import Any, Protocol

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from pydantic import TypeAdapter

from exes_client.errors import ExesError
from exes_client.schemas.common import Edit, QuerySkill, Question
from exes_client.schemas.connections import MAX_TIMEOUT
from exes_client.schemas.export import NetworkExport
from exes_connectors.endpoint import wire
from exes_connectors.endpoint.export import network_from_export
from exes_connectors.function.system import FunctionSystem
from exes_core.edits import EditSets, EditTable
from exes_core.inquiry import Inquiry, Query
from exes_core.network import Network
from exes_core.probes import UNRANKED, Outcomes, Probes
from exes_core.protocols import Traits
from exes_core.resolving import resolve_edits, resolve_eligible, resolve_query

_EDIT: TypeAdapter[Edit] = TypeAdapter(Edit)


class NetworkSource(Protocol):
    def export(self, network: str, version: str | None = None) -> NetworkExport: ...


def endpoint(
    function: Callable[..., Any],
    networks: NetworkSource,
    *,
    forms_teams: bool = False,
    batched: bool = False,
    auth_header: str | None = None,
) -> FastAPI:
    """An ASGI app that answers ExES at `/` by calling `function`.

    `networks`, a `Client` or a `Workspace`, supplies each network version that is asked about.
    With `auth_header`, such as "Authorization: Bearer secret", it refuses requests without it.

    Example: `uvicorn.run(exes.endpoint(rank, exes.Client(url, key)), port=9000)`
    """

    @lru_cache(maxsize=4)
    def system_for(name: str, version: str) -> FunctionSystem:
        network = network_from_export(networks.export(name, version))
        label = getattr(function, "__name__", "function")
        return FunctionSystem(label, Traits(forms_teams), network, function, batched, MAX_TIMEOUT)

    def authorise(request: Request) -> None:
        name, _, value = (auth_header or "").partition(":")
        if name and not compare_digest(
            request.headers.get(name, "").encode(), value.strip().encode()
        ):
            raise HTTPException(401, "The auth header is missing or wrong.")

    app = FastAPI(openapi_url=None, dependencies=[Depends(authorise)])

    @app.post("/")
    def answer(ask: wire.Ask) -> Response:
        try:
            reply = _answer(system_for(ask.network, ask.version), ask)
        except ExesError as error:
            # Not a 5xx: the same request would fail again, so it should not be retried.
            raise HTTPException(422, str(error)) from error
        return Response(reply.model_dump_json(exclude_none=True), media_type="application/json")

    return app


def _answer(system: FunctionSystem, ask: wire.Ask) -> wire.Rankings | wire.Teams:
    network, ids = system.network, system.roster.people
    inquiry = _inquiry(network, ask)
    sets = _edit_sets(network, inquiry.query, ask.variants)
    people = [network.person(person) for person in ask.people]
    outcomes = system.probe(inquiry, Probes.about(people, sets, top=min(ask.top, network.n_people)))
    listed = [[ids[person] for person in outcomes.listed_for(row)] for row in range(len(sets))]
    if system.traits.forms_teams:
        return wire.Teams(outcomes=[wire.Team(team=team) for team in listed])
    return wire.Rankings(outcomes=[_ranking(outcomes, *row) for row in enumerate(listed)])


def _inquiry(network: Network, ask: wire.Ask) -> Inquiry:
    weights, least = ask.weights or {}, ask.least or {}
    question = Question(
        query=[
            QuerySkill(skill=skill, weight=weights.get(skill, 1), least_level=least.get(skill))
            for skill in ask.query
        ],
        text=ask.text,
        context=ask.context,
        exclude=ask.exclude or [],
    )
    return Inquiry(
        resolve_query(network, question, reads_text=True),
        resolve_eligible(network, question),
        None if ask.leader is None else network.person(ask.leader),
        ask.k,
    )


def _edit_sets(network: Network, query: Query, variants: list[list[dict[str, Any]]]) -> EditSets:
    rows: dict[str, int] = {}
    sets = [[rows.setdefault(json.dumps(edit), len(rows)) for edit in edits] for edits in variants]
    tables = []
    for text in rows:
        edit = json.loads(text)
        if "weight" in edit:
            edit["level"] = edit.pop("weight")
        tables.append(resolve_edits(network, query, [_EDIT.validate_python(edit)]))
    return EditSets.from_lists(EditTable.join(tables), sets)


def _ranking(outcomes: Outcomes, row: int, top: list[str]) -> wire.Ranking:
    def column(values: Any) -> Any:
        return None if values is None else values[row].tolist()

    return wire.Ranking(
        ranks=[None if rank == UNRANKED else rank for rank in column(outcomes.ranks)],
        scores=column(outcomes.scores),
        ties=column(outcomes.ties),
        top=top,
        top_scores=None
        if outcomes.listed_scores is None
        else column(outcomes.listed_scores)[: len(top)],
    )
