"""A built-in ranker as a `System`: it sends each probe down the cheapest exact path."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
from cachetools import LRUCache, cached

from exes_core.applying import edited_query
from exes_core.arrays import Ints
from exes_core.edits import EditSets, Op
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.network import Network
from exes_core.probes import Outcomes, Probes
from exes_core.protocols import Traits
from exes_ranker.engine.encoding import Encoding, with_values
from exes_ranker.engine.incremental import Incremental
from exes_ranker.engine.keywords import KeywordScreen
from exes_ranker.engine.reference import recompute
from exes_ranker.engine.rows import blank_rows, fill, outcomes_of
from exes_ranker.engine.scoring import Scoring, least_weights

Rescorer = Callable[[Scoring, Probes], Outcomes]
"""Answers probes whose keyword edits the scoring already reflects."""

_SCORES_CACHED = 4_000_000  # About 200 MB of sums.
_MOST_QUERIES_CACHED = 16
_SHORT_LIST = 256  # Past this, scoring the listed one by one costs as much as a whole pass.
_FEW_PEOPLE = 16  # Up to here, counting who is ahead costs less than sorting everyone.


class BuiltInRanker:
    traits = Traits(cheap=True)

    def __init__(
        self, network: Network, encoding: Encoding, rescorer: Rescorer | None = None
    ) -> None:
        self._network, self._encoding = network, encoding
        self._rescorer = rescorer or Incremental(network.n_people)
        self._screen = KeywordScreen(encoding)
        queries = int(np.clip(_SCORES_CACHED // max(network.n_people, 1), 2, _MOST_QUERIES_CACHED))
        self._scoring = cached(LRUCache(queries), condition=threading.Condition())(self._score)
        self._raised = cached(LRUCache(1), condition=threading.Condition())(self._raise_bar)

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        rows = blank_rows(probes)
        keywords = _keyword_counts(probes.sets)
        screened = (keywords > 0) & (keywords == np.diff(probes.sets.offsets))
        screened &= _can_screen(inquiry.query, probes)
        if screened.any():
            known, eligible = self._known(inquiry.query), inquiry.eligible(self._network.n_people)
            numbers = np.flatnonzero(screened)
            fill(rows, numbers, self._screen(known, eligible, _part(probes, numbers)))
        groups = [(inquiry.query, np.flatnonzero(keywords == 0))]
        groups += _by_query(inquiry.query, probes.sets, np.flatnonzero((keywords > 0) & ~screened))
        for query, numbers in groups:
            if len(numbers):
                scoring = self._scoring(self._known(query), inquiry.eligible_bits)
                part = _part(probes, numbers)
                fill(rows, numbers, self._path_for(part)(scoring, part))
        return outcomes_of(rows)

    def _path_for(self, probes: Probes) -> Rescorer:
        if probes.reference:
            return recompute
        unedited = (probes.sets.table.op[probes.sets.indices] >= Op.ADD_KEYWORD).all()
        few = len(probes) == 1 and probes.people.size <= _FEW_PEOPLE and not probes.order_only
        return recompute if unedited and few else self._rescorer

    def _known(self, query: Query) -> tuple[Keyword, ...]:
        known = [keyword for keyword in query.keywords if keyword.skill < self._network.n_skills]
        return tuple(sorted(known, key=lambda keyword: keyword.skill))

    def _score(self, keywords: tuple[Keyword, ...], eligible_bits: bytes | None) -> Scoring:
        bars = tuple(Keyword(asked.skill, least=asked.least) for asked in keywords if asked.least)
        eligible = Inquiry(Query(keywords), eligible_bits).eligible(self._network.n_people)
        return Scoring.of(self._raised(bars) if bars else self._encoding, keywords, eligible)

    def _raise_bar(self, bars: tuple[Keyword, ...]) -> Encoding:
        """The encoding of the network in which nobody holds a skill below its least level."""
        skills = self._network.skills
        held = skills.data >= least_weights(bars, self._network.n_skills)[skills.indices]
        raised = with_values(skills, skills.data * held)
        return Encoding.of(self._encoding.weights, raised, self._network.collaborations)


def _part(probes: Probes, numbers: Ints) -> Probes:
    return probes if len(numbers) == len(probes) else probes.take(numbers)


def _keyword_counts(sets: EditSets) -> Ints:
    entries = np.flatnonzero(sets.table.op[sets.indices] >= Op.ADD_KEYWORD)
    return np.diff(np.searchsorted(entries, sets.offsets))


def _can_screen(query: Query, probes: Probes) -> bool:
    plain = not (probes.reference or probes.order_only)
    few = probes.people.shape[1] <= _FEW_PEOPLE and probes.top <= _SHORT_LIST
    return plain and few and not any(keyword.least for keyword in query.keywords)


def _by_query(query: Query, sets: EditSets, numbers: Ints) -> Iterator[tuple[Query, Ints]]:
    """Each query that these sets' keyword edits make, with the sets that make it."""
    groups = defaultdict(list)
    for number in numbers:
        rows = sets.rows(number)
        groups[tuple(sorted(rows[sets.table.op[rows] >= Op.ADD_KEYWORD].tolist()))].append(number)
    for shared, members in groups.items():
        yield edited_query(query, sets.table.take(np.array(shared))), np.array(members)
