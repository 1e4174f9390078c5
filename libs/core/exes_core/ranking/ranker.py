"""Make a system of anything that gives everyone a score."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress, islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import NOBODY, EditSets, EditTable
from exes_core.edits.dispatch import edited_query, on_query
from exes_core.inquiry import Inquiry, Query
from exes_core.interrupts import checkpoint
from exes_core.network import Network
from exes_core.probes import Outcomes, Probes
from exes_core.ranking.rows import (
    blank_rows,
    fill,
    make_room,
    outcomes_of,
    rank_among_themselves,
    wants_order_only,
)
from exes_core.ranking.scores import first_ranked, outcome_of_scores
from exes_core.systems import Traits

if TYPE_CHECKING:
    from exes_core.ranking.rescoring import Ranking

_NO_EDITS = EditTable.join([])
_MOST_AT_ONCE = 256
_SCORES_AT_ONCE = 8_000_000


class Scores(NamedTuple):
    values: Floats
    """float64 (n_people,), finite. Higher is better."""
    ranked: Bools | bool = True
    """Whom the system ranks at all."""
    ordinal: bool = False
    """The values stand only for an order, so neither they nor ties are reported."""
    strangers: Sequence[float] = ()
    """The scores of people whom this version lacks, such as new hires. They keep their places."""


class Rescoring(NamedTuple):
    """Set i gives these distinct people new scores: rows `offsets[i]:offsets[i + 1]`."""

    offsets: Ints
    people: Ints
    scores: Floats


class ScoringRanker(ABC):
    """A subclass supplies `score`, and may supply `rescore`."""

    rescore: Callable[[Inquiry, EditSets], Rescoring] | None = None
    """New scores for those whom each set's edits of the network reach. The inquiry has the sets'
    query edits applied. With it, everyone is scored only once for each query."""

    def __init__(self, network: Network, traits: Traits) -> None:
        self.network, self.traits = network, traits
        self._unedited = lru_cache(16)(lambda inquiry: self._scores(inquiry, [_NO_EDITS], False))
        self._last_ranking: Ranking | None = None
        """Kept because an explanation sends many batches, and sorting everyone is slow."""

    @abstractmethod
    def score(
        self, inquiry: Inquiry, variants: list[EditTable], reference: bool
    ) -> Iterable[Scores]:
        """Everyone's scores under each set of edits. For a `reference`, reuse no earlier work."""

    def unedited(self, inquiry: Inquiry) -> Scores:
        return self._unedited(inquiry)[0]

    def forget(self) -> None:
        self._unedited.cache_clear()

    def can_score(self, query: Query) -> bool:
        """An empty query selects nobody, so by default it is not scored."""
        return bool(query.keywords or query.text)

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        rows, ordinal = blank_rows(probes), False
        for numbers, edits, scores, eligible in self.scored(inquiry, probes):
            ordinal |= scores.ordinal
            part = probes.take(numbers)
            # A lone set that edits only the query is scored already.
            if (
                self.rescore
                and not probes.reference
                and len(part) + len(part.sets.indices) > 1 + len(edits)
            ):
                edited = replace(inquiry, query=edited_query(inquiry.query, edits))
                changed = self.rescore(edited, part.sets)
                fill(rows, numbers, self._corrected(scores.values, eligible, part, changed))
            else:
                fill(rows, numbers, _plain(scores.values, eligible, part))
            if len(scores.strangers) and not inquiry.closed:
                make_room(rows, numbers, np.asarray(scores.strangers))
        return Outcomes(rows.listed, rows.ranks) if ordinal else outcomes_of(rows)

    def scored(
        self, inquiry: Inquiry, probes: Probes
    ) -> Iterator[tuple[Ints, EditTable, Scores, Bools]]:
        """Groups of sets, with their shared edits, the scores then, and who can be picked."""
        self.traits.admit(sets := probes.sets)
        eligible, numbers = inquiry.eligible(self.network.n_people), np.arange(len(sets))
        reusing = self.rescore is not None and not probes.reference
        groups = (
            by_query(sets, numbers)
            if reusing
            else ((sets.edits(n), numbers[n, None]) for n in range(len(sets)))
        )
        size = min(_MOST_AT_ONCE, _SCORES_AT_ONCE // self.network.n_people + 1)
        while batch := list(islice(groups, size)):
            checkpoint()
            known = self._unedited(inquiry) if reusing and not len(batch[0][0]) else []
            fresh = self._scores(
                inquiry, [edits for edits, _ in batch[len(known) :]], probes.reference
            )
            for (edits, members), scores in zip(batch, [*known, *fresh], strict=True):
                yield members, edits, scores, eligible & scores.ranked

    def _scores(self, inquiry: Inquiry, variants: list[EditTable], reference: bool) -> list[Scores]:
        asked = [self.can_score(edited_query(inquiry.query, edits)) for edits in variants]
        found = iter(
            self.score(inquiry, list(compress(variants, asked)), reference) if any(asked) else ()
        )
        return [
            next(found) if each else Scores(np.zeros(self.network.n_people), False)
            for each in asked
        ]

    def _corrected(
        self, scores: Floats, eligible: Bools, probes: Probes, changed: Rescoring
    ) -> Outcomes:
        from exes_core.ranking.rescoring import Ranking, rank_rescored  # Only this needs numba.

        rows, among_themselves = blank_rows(probes), wants_order_only(probes)
        # With nobody eligible the kernel fills in only scores, and nothing has to be sorted.
        ranked, last = eligible & (not among_themselves), self._last_ranking
        if not (last and last.scores is scores and np.array_equal(last.eligible, ranked)):
            order = first_ranked(scores, ranked, int(ranked.sum())).astype(np.int32)
            self._last_ranking = last = Ranking(ranked, order, scores)
        rank_rescored(last, *changed, rows)
        if among_themselves:
            rank_among_themselves(rows, eligible)
        return outcomes_of(rows)


def by_query(sets: EditSets, numbers: Ints) -> Iterator[tuple[EditTable, Ints]]:
    """Group these sets by their edits of the query. Those with none come first."""
    marked = on_query(sets.table)
    rewords, groups = sets.count(marked)[numbers] > 0, defaultdict(list)
    if not rewords.all():
        yield _NO_EDITS, numbers[~rewords]
    for number in numbers[rewords].tolist():
        rows = sets.rows(number)
        groups[tuple(sorted(rows[marked[rows]].tolist()))].append(number)
    for shared, members in groups.items():
        yield sets.table.take(np.array(shared)), np.array(members)


def _plain(scores: Floats, eligible: Bools, probes: Probes) -> Outcomes:
    if not wants_order_only(probes):
        return outcome_of_scores(scores, eligible, probes.people[0], probes.top)
    rows = blank_rows(probes)
    rows.scores[:] = np.where(rows.people == NOBODY, 0.0, scores[rows.people])
    rank_among_themselves(rows, eligible)
    return outcomes_of(rows)
