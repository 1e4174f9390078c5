"""Answer probes from one state of the live index, caching what is fetched.

An edit shifts the term statistics, which moves every score by a small, bounded factor. So only
people whose live scores are within that factor of a deciding score are rescored.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf
from time import monotonic
from typing import Any

import numpy as np
import orjson
from cachetools import LRUCache

from exes_client.schemas.connections import Endpoint
from exes_connectors.opensearch.cluster import Cluster, Json
from exes_connectors.opensearch.copies import Copies
from exes_connectors.opensearch.documents import Documents
from exes_connectors.opensearch.index import LiveIndex
from exes_connectors.opensearch.rescoring import Copy, Rescorer
from exes_connectors.opensearch.results import (
    Results,
    fetch_down_to,
    fetch_places,
    look_up,
)
from exes_connectors.opensearch.statistics import Shift, Statistics
from exes_connectors.scorer.profiles import Profiles
from exes_core.arrays import Bools, Ints
from exes_core.interrupts import checkpoint
from exes_core.probes import STRANGER
from exes_core.ranking.ranker import Scores

_QUERIES_KEPT = 16
_MOST_NAMED = 2000
"""Up to this many eligible people are put in the query's filter, to avoid fetching the others."""


@dataclass
class Variant:
    query: Json
    changes: list[bytes]
    """The changes to each profile that the variant's edits affect."""
    people: Ints
    """The people whose scores are wanted."""


@dataclass
class _Search:
    """Cached results and edited copies for one query."""

    results: Results
    copies: Copies | None = None


@dataclass
class _Probe:
    results: Results
    asked: list[str]
    changes: list[bytes]
    copies: list[Copy] = field(default_factory=list)
    rescorer: Rescorer | None = None
    """Set only if the probe has edited copies."""
    shift: Shift = field(default_factory=Shift)
    scores: dict[str, float | None] = field(default_factory=dict)
    """Scores of the people who are edited or asked about."""
    bands: list[tuple[float, float]] = field(default_factory=list)
    """The ranges of live scores within which the order may differ."""
    near: list[int] = field(default_factory=list)
    """The places in the live list that have to be scored again."""


@dataclass(frozen=True)
class Wanted:
    eligible: Bools
    closed: bool
    """If true, people who are not in the network are ineligible."""
    top: int
    ranks: bool
    shortcuts: bool


class Snapshot:
    """Cached data from one state of the index. Not thread-safe."""

    def __init__(
        self, cluster: Cluster, endpoint: Endpoint, profiles: Profiles, state: Any
    ) -> None:
        self.state, self.taken = state, monotonic()
        self.index = LiveIndex(cluster, endpoint.index or "", endpoint.id_field)
        self.documents, self._roster = Documents(endpoint, self.index, profiles), profiles.roster
        self._statistics = Statistics(self.index)
        self._searches = LRUCache[tuple[bytes, bytes], _Search](_QUERIES_KEPT)

    def scores(self, variants: Sequence[Variant], wanted: Wanted) -> Iterator[Scores]:
        """Scores for each variant, exact only where the probe needs them.

        That is the first `top` places, the variant's people and, with `ranks`, their ranks. Other
        people may be left out or keep their live scores.
        """
        eligible = wanted.eligible
        named = wanted.closed and eligible.sum() <= _MOST_NAMED
        probes = self._probes(variants, np.flatnonzero(eligible) if named else None, wanted)
        groups = defaultdict(list)
        for probe in probes:
            groups[probe.results].append(probe)
        if wanted.top or wanted.ranks:
            places = {
                r: wanted.top + max(len(p.copies) for p in each) for r, each in groups.items()
            }
            fetch_places(self.index, places, eligible, 1 if named else max(eligible.mean(), 1e-3))
        look_up(self.index, {r: {a for p in each for a in p.asked} for r, each in groups.items()})
        _explain(probes, lambda probe: probe.asked)
        for probe in probes:
            self._place(probe, wanted)
        floors = {
            results: min((low for probe in group for low, _ in probe.bands), default=inf)
            for results, group in groups.items()
        }
        fetch_down_to(self.index, floors)
        for probe in probes:
            probe.near = _near(probe, wanted)
        _explain(probes, lambda probe: (probe.results.ids[at] for at in probe.near))
        return map(self._scores, probes)

    def check_parity(self, query: Json) -> bool:
        """Check that copies match live scores. False if no top hit is in the network to test."""
        rescorer = Rescorer(self.index, self._statistics, query)
        if documents := self.documents.of(self.documents.known(rescorer.first)):
            rescorer.copies([], documents)
        return bool(documents)

    def _probes(
        self, variants: Sequence[Variant], named: Ints | None, wanted: Wanted
    ) -> list[_Probe]:
        within = None if named is None else self._ids(named)
        groups: dict[tuple[bytes, bytes], tuple[_Search, list[_Probe]]] = {}
        probes = []
        for variant in variants:
            key = orjson.dumps(variant.query), b"*" if named is None else named.tobytes()
            if key not in groups:
                results = Results(self.index, self._roster.numbers, variant.query, within)
                groups[key] = self._searches.setdefault(key, _Search(results)), []
            search, group = groups[key]
            probes.append(_Probe(search.results, self._ids(variant.people), variant.changes))
            group.append(probes[-1])
        for search, group in groups.values():
            self._edit(search, group, wanted.shortcuts)
        return probes

    def _edit(self, search: _Search, probes: list[_Probe], shortcuts: bool) -> None:
        """Give these probes of one query their edited documents."""
        if not (changes := {each for probe in probes for each in probe.changes}):
            return
        if search.copies is None:
            rescorer = Rescorer(self.index, self._statistics, search.results.query)
            search.copies = Copies(self.documents, rescorer)
        search.copies.make(changes, shortcuts)
        for probe in probes:
            if copies := list(filter(None, map(search.copies.get, probe.changes))):
                probe.copies, probe.rescorer = copies, search.copies.rescorer
                probe.shift = Shift.total([copy.shift for copy in copies])

    def _place(self, probe: _Probe, wanted: Wanted) -> None:
        """Score those edited or asked about, and find whom they could pass or be passed by."""
        checkpoint()
        results, numbers, low, high = probe.results, self._roster.numbers, 1.0, 1.0
        if rescorer := probe.rescorer:
            trees = {person: rescorer.trees[person] for person in probe.asked}
            trees |= {copy.person: copy.tree for copy in probe.copies}
            probe.scores = dict(
                zip(trees, rescorer.scores(trees.values(), probe.shift), strict=True)
            )
            low, high = rescorer.bounds(probe.shift)
        else:
            probe.scores = {person: results.known[person] for person in probe.asked}
        for person in probe.asked if wanted.ranks else ():
            if (score := probe.scores[person]) is not None and wanted.eligible[numbers[person]]:
                probe.bands.append((score / high, score / low))
        if wanted.top:
            unedited = wanted.eligible.copy()
            unedited[[numbers[copy.person] for copy in probe.copies]] = False
            probe.bands.append((results.score_at(wanted.top, unedited) * low / high, inf))

    def _scores(self, probe: _Probe) -> Scores:
        checkpoint()
        results, count = probe.results, len(self._roster.people)
        listed, ours = results.scores.copy(), results.people != STRANGER
        if rescorer := probe.rescorer:
            near = [at for at in probe.near if rescorer.trees[results.ids[at]]]
            listed[near] = rescorer.scores(
                (rescorer.trees[results.ids[at]] for at in near), probe.shift
            )
        values, ranked = np.zeros(count), np.zeros(count, bool)
        values[results.people[ours]], ranked[results.people[ours]] = listed[ours], True
        for person, score in probe.scores.items():
            number = self._roster.numbers[person]
            values[number], ranked[number] = score or 0.0, score is not None
        return Scores(values, ranked, strangers=listed[~ours].tolist())

    def _ids(self, people: Ints) -> list[str]:
        return [self._roster.people[person] for person in people.tolist()]


def _explain(probes: Sequence[_Probe], whom: Callable[[_Probe], Iterable[str]]) -> None:
    people = defaultdict[Rescorer, set[str]](set)
    for probe in probes:
        if probe.rescorer:
            people[probe.rescorer].update(whom(probe))
    for rescorer, each in people.items():
        rescorer.explain(each)


def _near(probe: _Probe, wanted: Wanted) -> list[int]:
    results = probe.results
    if not probe.shift.fields and not any(c.tree and c.tree.matches() for c in probe.copies):
        return []
    near = np.zeros(len(results.ids), bool)
    for low, high in probe.bands:
        near |= (results.scores >= low) & (results.scores <= high)
    places = np.flatnonzero(near)
    people = results.people[places]
    places = places[
        np.where(people == STRANGER, not wanted.closed, wanted.eligible[np.maximum(people, 0)])
    ]
    return [at for at in places.tolist() if results.ids[at] and results.ids[at] not in probe.scores]
