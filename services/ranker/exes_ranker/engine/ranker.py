"""A built-in ranker as a `System`: it sends each probe down the cheapest exact path."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import compress
from threading import Condition
from weakref import proxy

import numpy as np
from cachetools import LRUCache, cached

from exes_core.arrays import Ints
from exes_core.edits import KEYWORDS, EditSets
from exes_core.edits.dispatch import edited_query
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.network import Network
from exes_core.probes import Outcomes, Probes
from exes_core.ranking.ranker import by_query
from exes_core.ranking.rows import blank_rows, fill, outcomes_of, wants_order_only
from exes_core.systems import Traits
from exes_ranker.engine.encoding import Encoding
from exes_ranker.engine.incremental import Incremental
from exes_ranker.engine.keyword_screen import KeywordScreen
from exes_ranker.engine.reference import recompute
from exes_ranker.engine.scoring import Scoring, least_weights

ProbePath = Callable[[Scoring, Probes], Outcomes]
"""Answers probes whose keyword edits the scoring already reflects."""

Bars = tuple[Keyword, ...]
"""The keywords that have a least level, without their weights."""

# (the most entries, the most people in all entries together)
_QUERIES_CACHED = 16, 8_000_000
_BARS_CACHED = 4, 100_000
# Past these, scoring people one by one costs more than one pass over everyone.
_FEW_PEOPLE = 16
_SHORT_LIST = 256


class BuiltInRanker:
    traits = Traits(cheap=True)

    def __init__(
        self, network: Network, encoding: Encoding, edited: ProbePath | None = None
    ) -> None:
        def remembered[T](method: Callable[..., T], entries: int, people: int) -> Callable[..., T]:
            size = max(1, min(entries, people // max(network.n_people, 1)))
            # Weakly, or a cycle would keep a replaced version in memory until a full collection.
            return cached(LRUCache(size), condition=Condition())(partial(method, proxy(self)))

        self._network, self._unbarred = network, KeywordScreen(encoding)
        self._edited = edited or Incremental(network.n_people)
        self._scoring = remembered(BuiltInRanker._score, *_QUERIES_CACHED)
        self._barred = remembered(BuiltInRanker._apply_bars, *_BARS_CACHED)

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        rows, sets = blank_rows(probes), probes.sets
        self.traits.admit(sets)
        keyword_edits = sets.count(sets.table.among(KEYWORDS.operations))
        screened = (keyword_edits > 0) & (keyword_edits == np.diff(sets.offsets))
        screened &= _can_screen(probes)
        asked = self._known(inquiry.query)
        for bars, numbers in _by_bars(_bars_of(asked), sets, np.flatnonzero(screened)):
            eligible = inquiry.eligible(self._network.n_people)
            fill(rows, numbers, self._screen(bars)(asked, eligible, _part(probes, numbers)))
        for edits, numbers in by_query(sets, np.flatnonzero(~screened)):
            query = edited_query(inquiry.query, edits)
            scoring = self._scoring(self._known(query), inquiry.eligible_bits)
            part = _part(probes, numbers)
            fill(rows, numbers, self._path_for(part)(scoring, part))
        return outcomes_of(rows)

    def _path_for(self, probes: Probes) -> ProbePath:
        """A lone search goes the plain way too, which spares sorting everyone."""
        lone = len(probes) == 1 and probes.people.size <= _FEW_PEOPLE and not probes.order_only
        search = lone and probes.sets.edits(0).among(KEYWORDS.operations).all()
        return recompute if probes.reference or search else self._edited

    def _known(self, query: Query) -> tuple[Keyword, ...]:
        known = [keyword for keyword in query.keywords if keyword.skill < self._network.n_skills]
        return tuple(sorted(known, key=lambda keyword: keyword.skill))

    def _score(self, keywords: tuple[Keyword, ...], eligible_bits: bytes | None) -> Scoring:
        eligible = Inquiry(Query(keywords), eligible_bits).eligible(self._network.n_people)
        return Scoring.of(self._screen(_bars_of(keywords)).encoding, keywords, eligible)

    def _screen(self, bars: Bars) -> KeywordScreen:
        return self._barred(bars) if bars else self._unbarred

    def _apply_bars(self, bars: Bars) -> KeywordScreen:
        """The encoding in which nobody holds a skill below its least level."""
        skills = self._network.skills
        below = skills.data < least_weights(bars, self._network.n_skills)[skills.indices]
        return KeywordScreen(self._unbarred.encoding.without(below))


def _bars_of(keywords: tuple[Keyword, ...]) -> Bars:
    return tuple(Keyword(asked.skill, least=asked.least) for asked in keywords if asked.least)


def _part(probes: Probes, numbers: Ints) -> Probes:
    return probes if len(numbers) == len(probes) else probes.take(numbers)


def _can_screen(probes: Probes) -> bool:
    few = probes.people.shape[1] <= _FEW_PEOPLE and probes.top <= _SHORT_LIST
    return not probes.reference and (few or wants_order_only(probes))


def _by_bars(bars: Bars, sets: EditSets, numbers: Ints) -> Iterator[tuple[Bars, Ints]]:
    """Group sets of keyword edits by the bars that they leave: one goes with its keyword."""
    if not len(numbers):
        return
    if not bars:
        yield bars, numbers
        return
    left = np.column_stack([sets.count(sets.table.target == bar.skill) == 0 for bar in bars])
    patterns, pattern_of = np.unique(left[numbers], axis=0, return_inverse=True)
    for number, pattern in enumerate(patterns):
        yield tuple(compress(bars, pattern)), numbers[pattern_of == number]
