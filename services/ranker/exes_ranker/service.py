"""Search, with any ranker."""

import numpy as np

from exes_client.schemas.common import Tie
from exes_client.schemas.search import RankedPerson, SearchRequest, SearchResult
from exes_core.case import Case
from exes_core.edits import EditSets
from exes_core.edits.dispatch import as_edited, resolve_edits
from exes_core.interpretation import matching_nothing, on_strangers
from exes_core.probes import Probes
from exes_core.wording.descriptions import summarised
from exes_platform.cases import open_case
from exes_platform.tenants import Tenant
from exes_ranker.wording import search_sentences


def search(tenant: Tenant, network: str, request: SearchRequest) -> SearchResult:
    case = open_case(tenant, network, request)
    edits = resolve_edits(case.network, case.inquiry.query, request.edits)
    sets, k = EditSets.single(edits), case.k
    outcome = case.system.probe(case.inquiry, Probes.about([], sets, top=k + 1))
    places = np.flatnonzero(outcome.listed[0] >= 0)
    people = outcome.listed_for(0).tolist()
    scores = None if outcome.listed_scores is None else outcome.listed_scores[:, places]
    if scores is None and people:
        scores = case.system.probe(case.inquiry, Probes.about(people, sets)).scores
    own = [None] * len(people) if scores is None else scores[0].tolist()
    tied = places[-2:].tolist() == [k - 1, k] and own[-1] is not None and own[-1] == own[-2]
    edited = as_edited(case.network, case.inquiry.query, edits)
    unmatched = matching_nothing(*edited, case.system.traits, people, own)
    results = [
        RankedPerson(
            person=case.network.person_ids[person],
            name=case.network.person_names[person],
            rank=place + 1,
            score=score,
            matches_nothing=nothing,
        )
        for place, person, score, nothing in zip(places, people, own, unmatched, strict=True)
        if place < k
    ]
    tie = _tie_around(case, sets, people[-2]) if tied else None
    result = SearchResult(**dict(case.provenance_under(edited[1])), results=results, k=k, tie=tie)
    result.query = request.query
    result.notes = [*result.notes, *on_strangers(outcome.listed[0, :k])]
    return summarised(result, search_sentences(result))


def warm_search(tenant: Tenant, network: str) -> None:
    search(tenant, network, SearchRequest(query=[*tenant.network(network).skill_names[:2]]))
    if tenant.network(network).works:
        search(tenant, network, SearchRequest(text="a"))


def _tie_around(case: Case, sets: EditSets, last_picked: int) -> Tie | None:
    ties = case.system.probe(case.inquiry, Probes.about([last_picked], sets)).ties
    if ties is None:
        return None
    before, after = ties[0, 0].tolist()
    return Tie(people=before + after + 1, places=before + 1)
