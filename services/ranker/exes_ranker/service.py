"""List a ranker's top k."""

from exes_client.schemas.common import Tie
from exes_client.schemas.search import RankedPerson, SearchResult
from exes_core.case import Case
from exes_core.edits import EditSets, EditTable
from exes_core.probes import Probes


def search(case: Case, edits: EditTable) -> SearchResult:
    sets, k = EditSets.single(edits), case.k
    outcome = case.system.probe(case.inquiry, Probes.about([], sets, top=k + 1))
    people = outcome.listed_for(0).tolist()
    scores = outcome.listed_scores
    if scores is None and people:
        scores = case.system.probe(case.inquiry, Probes.about(people, sets)).scores
    tied = scores is not None and len(people) > k and scores[0, k - 1] == scores[0, k]
    results = [
        RankedPerson(
            person=case.network.person_ids[person],
            name=case.network.person_names[person],
            rank=place + 1,
            score=None if scores is None else float(scores[0, place]),
        )
        for place, person in enumerate(people[:k])
    ]
    tie = _tie_around(case, sets, people[k - 1]) if tied else None
    return SearchResult(**dict(case.provenance), results=results, k=k, tie=tie)


def _tie_around(case: Case, sets: EditSets, last_picked: int) -> Tie | None:
    ties = case.system.probe(case.inquiry, Probes.about([last_picked], sets)).ties
    if ties is None:
        return None
    before, after = ties[0, 0].tolist()
    return Tie(people=before + after + 1, places=before + 1)
