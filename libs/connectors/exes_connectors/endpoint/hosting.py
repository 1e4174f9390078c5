"""Serve a Python function as an endpoint that `exes connect --url` can use."""

import json
from collections.abc import Callable, Mapping
from functools import lru_cache
from hmac import compare_digest
from typing import Any, Protocol

import numpy as np
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from pydantic import TypeAdapter
from scipy.sparse import coo_array

from exes_client.errors import ExesError
from exes_client.schemas.catalogue import ExportedWork, NetworkExport
from exes_client.schemas.common import QueryRequest, QuerySkill
from exes_client.schemas.connections import MAX_TIMEOUT, Code
from exes_client.schemas.edits import Edit
from exes_connectors.endpoint import wire
from exes_connectors.function.system import FunctionSystem
from exes_core.arrays import Texts, canonical
from exes_core.attributes import Attributes, value_text
from exes_core.definitions import SystemInputs
from exes_core.edits import FAMILIES, EditSets, EditTable
from exes_core.edits.dispatch import resolve_edits
from exes_core.inquiry import Inquiry, Query
from exes_core.network import Network
from exes_core.probes import UNRANKED, Outcomes, Probes
from exes_core.resolving import resolve_query
from exes_core.screening import Screening
from exes_core.works import Works

_EDIT: TypeAdapter[Edit] = TypeAdapter(Edit)


class NetworkSource(Protocol):
    def export(
        self, network: str, version: str | None = None, *, system: str | None = None
    ) -> NetworkExport: ...


def endpoint(
    function: Callable[..., Any],
    networks: NetworkSource,
    *,
    forms_teams: bool = False,
    batched: bool = False,
    auth_header: str | None = None,
) -> FastAPI:
    """An ASGI app that answers ExES at `/` by calling `function`.

    Parameters:
        function: As `connect` takes it.
        networks: A `Client` or a `Workspace`, which supplies each version that is asked about.
        forms_teams: The function forms teams.
        batched: The function takes variants of edits.
        auth_header: Such as "Authorization: Bearer secret". Requests without it are refused.

    Returns: The app.
    Example: uvicorn.run(exes.endpoint(rank, exes.Client(url, key)), port=9000)
    """

    @lru_cache(maxsize=4)
    def system_for(name: str, version: str, system: str | None) -> FunctionSystem:
        export = (
            networks.export(name, version, system=system)
            if system
            else networks.export(name, version)
        )
        network = _network_from_export(export)
        label = getattr(function, "__name__", "function")
        code = Code(
            function=label,
            forms_teams=forms_teams,
            batched=batched,
            families=[*FAMILIES],
            timeout=MAX_TIMEOUT,
        )
        built = FunctionSystem(label, code, function, SystemInputs(network))
        built.roster.exported_works = map(ExportedWork.model_dump, export.works)
        return built

    def authorise(request: Request) -> None:
        name, _, value = (auth_header or "").partition(":")
        if name and not compare_digest(
            request.headers.get(name, "").encode(), value.strip().encode()
        ):
            raise HTTPException(401, "The auth header is missing or wrong.")

    app = FastAPI(openapi_url=None, dependencies=[Depends(authorise)])

    @app.post("/")
    def answer(request: wire.ProbeRequest) -> Response:
        try:
            reply = _answer(system_for(request.network, request.version, request.system), request)
        except ExesError as error:
            # Not a 5xx: the same request would fail again, so it should not be retried.
            raise HTTPException(422, str(error)) from error
        return Response(reply.model_dump_json(exclude_none=True), media_type="application/json")

    return app


def _answer(system: FunctionSystem, request: wire.ProbeRequest) -> wire.Rankings | wire.Teams:
    network, ids = system.network, system.roster.people
    inquiry = _inquiry(network, request)
    sets = _edit_sets(network, inquiry.query, request.variants)
    people = [network.person(person) for person in request.people]
    outcomes = system.probe(
        inquiry, Probes.about(people, sets, top=min(request.top, network.n_people))
    )
    listed = [[ids[person] for person in outcomes.listed_for(row)] for row in range(len(sets))]
    if system.traits.forms_teams:
        return wire.Teams(outcomes=[wire.Team(team=team) for team in listed])
    return wire.Rankings(outcomes=[_ranking(outcomes, *row) for row in enumerate(listed)])


def _inquiry(network: Network, request: wire.ProbeRequest) -> Inquiry:
    weights, least = request.weights or {}, request.least or {}
    question = QueryRequest(
        query=[
            QuerySkill(skill=skill, weight=weights.get(skill, 1), least_level=least.get(skill))
            for skill in request.query
        ],
        text=request.text,
        context=request.context,
        exclude=request.exclude or [],
    )
    return Inquiry(
        resolve_query(network, question, reads_text=True),
        Screening.of(network, question).eligible_bits(),
        None if request.leader is None else network.person(request.leader),
        request.k,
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


def _network_from_export(export: NetworkExport) -> Network:
    people = {person.id: number for number, person in enumerate(export.people)}
    skills = {skill: number for number, skill in enumerate(export.skills)}
    held = [
        (people[person.id], skills[skill], weight)
        for person in export.people
        for skill, weight in person.skills.items()
    ]
    links = [(people[one], people[other], 1) for one, other in export.collaborations]

    def matrix(cells: list[tuple[int, int, float]], columns: int) -> coo_array:
        row, column, value = np.array(cells).reshape(-1, 3).T
        return coo_array((value, (row.astype(int), column.astype(int))), (len(people), columns))

    upper = matrix(list(links), len(people))
    columns = {
        name: {
            n: value_text(p.attributes[name])
            for n, p in enumerate(export.people)
            if name in p.attributes
        }
        for name in export.attributes
    }
    return Network(
        person_ids=Texts.of(people),
        person_names=Texts.of(person.name for person in export.people),
        skill_names=Texts.of(skills),
        skills=canonical(matrix(held, len(skills))),
        collaborations=canonical(upper + upper.T),
        works=_works(export, people) if export.works else None,
        levels=export.levels,
        attributes=Attributes.of(len(people), columns, ()) if columns else None,
        aliases=export.aliases,
    )


def _works(export: NetworkExport, people: Mapping[str, int]) -> Works:
    """Build only the fields that edits need. The function gets its works from the export."""
    works, count = export.works, len(export.works)
    cells = {(n, people[member.id]) for n, work in enumerate(works) for member in work.members}
    members = coo_array((np.ones(len(cells)), tuple(np.array(list(cells)).T)), (count, len(people)))
    return Works(
        ids=Texts.of(work.id for work in works),
        titles=Texts.of(work.title for work in works),
        dates=np.array([work.date for work in works], "datetime64[D]"),
        members=canonical(members),
        skills=canonical(coo_array((count, len(export.skills)))),
        terms=Texts.blank(0),
        term_offsets=np.zeros(count + 1, np.int64),
        term_ids=np.zeros(0, np.int32),
    )
