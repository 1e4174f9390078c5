"""The live results of a query, fetched only as deep as probes need them."""

from collections.abc import Iterable, Mapping, Sequence
from math import inf

import numpy as np

from exes_connectors.opensearch.cluster import Json
from exes_connectors.opensearch.errors import Failure
from exes_connectors.opensearch.index import LiveIndex
from exes_core.arrays import Bools, Floats, Ints
from exes_core.probes import STRANGER

_SPARE_HITS = 24
_GROWTH = 8


class Results:
    def __init__(
        self,
        index: LiveIndex,
        numbers: Mapping[str, int],
        query: Json,
        within: Sequence[str] | None,
    ) -> None:
        """`within` restricts the result list. Anyone's score can still be looked up."""
        self._index, self._numbers, self.query = index, numbers, query
        self.listing = query if within is None else index.among(query, within)
        self.ids: list[str] = []
        self.people: Ints = np.zeros(0, np.int32)
        self.scores: Floats = np.zeros(0)
        """In descending order."""
        self.floor = inf
        """Everyone with at least this score is in the list."""
        self.known: dict[str, float | None] = {}
        """Scores of the people listed or looked up so far. None if the query does not match."""

    def score_at(self, place: int, eligible: Bools) -> float:
        """The score at this 1-based place among eligible people, or -inf if fewer are listed."""
        scores = self.scores[eligible[np.maximum(self.people, 0)] & (self.people != STRANGER)]
        return float(scores[place - 1]) if place <= len(scores) else -inf

    def take(self, hits: Sequence[Json], floor: float) -> None:
        self.ids, self.floor = list(map(self._index.person_of, hits)), floor
        self.people = np.array([self._numbers.get(each, STRANGER) for each in self.ids], np.int32)
        self.scores = np.array([hit["_score"] for hit in hits], np.float32).astype(np.float64)
        ours = self.people[self.people != STRANGER]
        if len(np.unique(ours)) < len(ours):
            raise Failure("has two documents for one person. It needs exactly one for each")
        self.known.update(zip(self.ids, self.scores.tolist(), strict=True))


def fetch_places(
    index: LiveIndex, wanted: Mapping[Results, int], eligible: Bools, share: float
) -> None:
    """Fetch until each list has the wanted number of eligible people.

    `share` estimates the fraction of hits that are eligible.
    """
    while short := [
        each
        for each, places in wanted.items()
        if each.floor > -inf and each.score_at(max(places, 1), eligible) == -inf
    ]:
        sizes = [max(int((wanted[r] + _SPARE_HITS) / share), _GROWTH * len(r.ids)) for r in short]
        fetch_down_to(
            index, {r: -inf for r, n in zip(short, sizes, strict=True) if n > index.window}
        )
        paged = {
            each: size for each, size in zip(short, sizes, strict=True) if size <= index.window
        }
        bodies = [{"query": r.listing, "size": size, **index.ids_only} for r, size in paged.items()]
        for (each, size), hits in zip(paged.items(), index.search(bodies), strict=True):
            # Unfetched hits may tie with the last one, so the floor is just above its score.
            last = np.float32(hits[-1]["_score"]) if len(hits) == size else None
            each.take(hits, -inf if last is None else float(np.nextafter(last, np.float32(inf))))


def fetch_down_to(index: LiveIndex, floors: Mapping[Results, float]) -> None:
    """Extend each result list to everyone who scores at least its floor."""
    bodies = {
        each: {"query": each.listing, "size": index.window, **index.ids_only}
        | ({"min_score": floor * (1 - 1e-6)} if floor > 0 else {})
        for each, floor in floors.items()
        if floor < each.floor
    }
    reached = {each: floor if floor > 0 else -inf for each, floor in floors.items()}
    # Try a small page first: most need few hits, and full-window searches batch poorly.
    for size in dict.fromkeys([min(500, index.window), index.window]):
        replies = index.search([body | {"size": size} for body in bodies.values()])
        for each, hits in zip(list(bodies), replies, strict=True):
            if len(hits) < size:
                each.take(hits, reached[each])
                del bodies[each]
    for each, body in bodies.items():
        each.take(list(index.cluster.scroll(index.name, body)), reached[each])


def look_up(index: LiveIndex, wanted: Mapping[Results, Iterable[str]]) -> None:
    """Fetch these people's scores, whatever their ranks."""
    asked = [
        (each, people)
        for each, ids in wanted.items()
        for people in index.groups(sorted(set(ids) - each.known.keys()))
    ]
    bodies = [
        {"query": index.among(each.query, people), "size": len(people), **index.ids_only}
        for each, people in asked
    ]
    for (each, people), hits in zip(asked, index.search(bodies), strict=True):
        each.known.update(dict.fromkeys(people))
        each.known.update((index.person_of(h), float(np.float32(h["_score"]))) for h in hits)
