"""`votes` as a system. It reads works and the query, and no skills or collaborations."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import numpy as np

from exes_core.arrays import Floats, Ints, offsets_of, values_at
from exes_core.definitions import SystemInputs
from exes_core.derivation.contributions import newest_day
from exes_core.edits import (
    ADD_WORK,
    COLLABORATIONS,
    REMOVE_WORK,
    SKILLS,
    TEXT,
    WORKS,
    EditSets,
    EditTable,
)
from exes_core.edits.dispatch import edited_network, edited_query
from exes_core.inquiry import Inquiry, Query
from exes_core.interrupts import checkpoint
from exes_core.network import Network
from exes_core.origin import run_numbers
from exes_core.ranking.ranker import Rescoring, Scores, ScoringRanker
from exes_core.ranking.teams import TopFormer
from exes_core.retrieval.index import WorkIndex
from exes_core.systems import System, Traits
from exes_core.threads import for_spans
from exes_core.works import Works
from exes_ranker.rankers.votes.calibration import voting_for
from exes_ranker.rankers.votes.voting import STEP, add_votes, ages_of, scales_of, votes_of

_LANES = 16
"""Queries scored in one pass over the index."""
_CELLS = 2**24
_QUERY_PROBE_DOCUMENTS = 20_000_000


def build(inputs: SystemInputs) -> System:
    ranker = VotesRanker(inputs.network)
    return ranker if inputs.as_ranker else TopFormer(ranker)


class VotesRanker(ScoringRanker):
    def __init__(self, network: Network) -> None:
        self._index = index = WorkIndex.of(network)
        traits = Traits(
            families=Traits.families | {WORKS, TEXT},
            ignores=frozenset(SKILLS.operations + COLLABORATIONS.operations),
            cheap=True,
            reads_text=True,
            zero_is_no_match=True,
            most_query_probes=int(np.clip(_QUERY_PROBE_DOCUMENTS / index.n_documents, 128, 4096)),
        )
        super().__init__(network, traits)
        self._voting, self._entries = voting_for(network, index), index.entries
        assert network.origin is not None
        self._ages = ages_of(index.entries.dates, newest_day(network.origin.records))
        self._works = run_numbers(index.entries.entry_offsets)
        sizes = np.diff(index.entries.entry_offsets)[self._works]
        self._whole_factors = self._voting.factors(self._ages, sizes)
        self._factors = self._factors_in(network.past_works())
        self._matches = lru_cache(max(1, min(16, _CELLS // index.n_documents)))(
            partial(_matches, index)
        )

    def score(
        self, inquiry: Inquiry, variants: list[EditTable], reference: bool
    ) -> Iterator[Scores]:
        queries = [edited_query(inquiry.query, edits) for edits in variants]
        if any(edits.among(WORKS.operations).any() for edits in variants):
            for query, edits in zip(queries, variants, strict=True):
                checkpoint()
                works = edited_network(
                    self.network, edits.take(edits.among(WORKS.operations))
                ).past_works()
                yield Scores(self._totals([query], works, self._factors_in(works))[0])
            return
        size = int(np.clip(_CELLS // self._index.n_documents, 1, _LANES))
        passes = [queries[start : start + size] for start in range(0, len(queries), size)]
        totals: dict[int, Floats] = {}

        def run(start: int, stop: int) -> None:
            for number in range(start, stop):
                totals[number] = self._totals(
                    passes[number], self.network.past_works(), self._factors
                )

        for_spans(run, len(passes), least=1)
        yield from (Scores(row) for number in sorted(totals) for row in totals[number])

    def rescore(self, inquiry: Inquiry, sets: EditSets) -> Rescoring:
        """Taking someone off a work also raises its vote for the members who are left."""
        edits, (scores, scale) = sets.flat(), self._matches(inquiry.query)
        gone, copies = edits.of([REMOVE_WORK]), edits.of([ADD_WORK])
        touched, counts = np.unique(gone.sets << 32 | gone.table.target, return_counts=True)
        works, (offsets, people, own, _) = touched & 0xFFFFFFFF, self._entries
        sizes = offsets[works + 1] - offsets[works]
        group = np.repeat(np.arange(len(works)), sizes)
        entries = np.arange(len(group)) + (offsets[works] - offsets_of(sizes)[:-1])[group]
        groups = np.searchsorted(touched, gone.sets << 32 | gone.table.target)
        stays = (self._factors[entries] > 0) & ~np.isin(
            group << 32 | people[entries], groups << 32 | gone.table.person
        )
        left = np.diff(self.network.past_works().members.indptr)[works] - counts
        factors = self._voting.factors(self._ages[entries], left[group]) * stays
        matches, power = scores[works[group]] + scores[own[entries]], self._voting.power
        changes = votes_of(matches, scale, power, factors)
        changes -= votes_of(matches, scale, power, self._factors[entries])
        keys = np.append(
            (touched >> 32)[group] << 32 | people[entries], copies.sets << 32 | copies.table.person
        )
        changes = np.append(changes, self._copy_votes(scores, scale, copies.table.target))
        keys, places = np.unique(keys, return_inverse=True)
        moved = (keys & 0xFFFFFFFF).astype(np.int32)
        after = (
            self.unedited(inquiry).values[moved] + np.bincount(places, changes, len(keys)) * STEP
        )
        return Rescoring(offsets_of(np.bincount(keys >> 32, minlength=len(sets))), moved, after)

    def _factors_in(self, works: Works) -> Floats:
        """For each entry of the index. 0 if an edit has taken the person off the work."""
        sizes = np.diff(works.members.indptr)
        changed = np.flatnonzero((sizes != np.diff(self._entries.entry_offsets))[self._works])
        factors = self._whole_factors.copy()
        factors[changed] = self._voting.factors(self._ages[changed], sizes[self._works[changed]])
        factors[changed] *= values_at(
            works.members, self._works[changed], self._entries.people[changed]
        )
        return factors

    def _totals(self, queries: Sequence[Query], works: Works, factors: Floats) -> Floats:
        """(queries, people)"""
        scores = self._index.scores(queries)
        scales, totals = scales_of(scores), np.zeros((self.network.n_people, len(queries)))
        add_votes(*self._entries[:3], factors, scores, scales, self._voting.power, totals)
        people, models = np.array(works.copies, int).reshape(-1, 2).T
        for lane in range(len(queries) * bool(works.copies)):
            np.add.at(
                totals[:, lane], people, self._copy_votes(scores[:, lane], scales[lane], models)
            )
        return np.multiply(totals.T, STEP, order="C")

    def _copy_votes(self, scores: Floats, scale: float, works: Ints) -> Floats:
        """A copy is new, has one member, and has the own text of its model's first member."""
        own = self._entries.own_documents[self._entries.entry_offsets[works]]
        factors = self._voting.factors(np.zeros(len(works)), np.ones(len(works), int))
        return votes_of(scores[works] + scores[own], scale, self._voting.power, factors)


def _matches(index: WorkIndex, query: Query) -> tuple[Floats, float]:
    scores = index.scores([query])
    return scores[:, 0], float(scales_of(scores)[0])
