"""The live index's term statistics, and what they would be after some documents changed."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from exes_connectors.opensearch.errors import Unreproducible
from exes_connectors.opensearch.index import LiveIndex, shard_of
from exes_connectors.opensearch.trees import Match, reported_statistics

ROUNDING = 1e-6
"""The relative error between the engine's float32 scores and our float64 formulas."""


class Count(NamedTuple):
    """The key of a document frequency. It includes the shard, since each has its own statistics."""

    shard: int
    field: str
    term: str


class Shift(NamedTuple):
    """What changed documents add to the statistics."""

    holders: frozenset[tuple[Count, int]] = frozenset()
    fields: frozenset[tuple[int, str, int, int]] = frozenset()
    """Each is (shard, field, change in document count, change in total length)."""

    @classmethod
    def total(cls, shifts: list[Shift]) -> Shift:
        if len(shifts) == 1:
            return shifts[0]
        holders, documents, lengths = (
            Counter[Count](),
            Counter[tuple[int, str]](),
            Counter[tuple[int, str]](),
        )
        for shift in shifts:
            holders.update(dict(shift.holders))
            for shard, field, count, length in shift.fields:
                documents[shard, field] += count
                lengths[shard, field] += length
        fields = ((*key, count, lengths[key]) for key, count in documents.items())
        return cls(frozenset(holders.items()), frozenset(fields))


class Statistics:
    def __init__(self, index: LiveIndex) -> None:
        self._index = index
        self.holders: dict[Count, int] = {}
        self.fields: dict[tuple[int, str], tuple[int, int]] = {}
        """By shard and field: how many documents have it, and its total length."""

    def load(self, counts: Iterable[Count]) -> None:
        """Read doc frequencies from explanations: unlike a count, BM25 includes deleted docs."""
        wanted = sorted({(c.field, c.term) for c in counts if c not in self.holders})
        shards = self._index.shards
        # One hit from each shard that has the term.
        common = {"size": shards, "terminate_after": 1, "explain": True, "_source": False}
        bodies = [{"query": {"term": {field: term}}, **common} for field, term in wanted]
        for (field, term), hits in zip(wanted, self._index.search(bodies), strict=True):
            self.holders |= {Count(shard, field, term): 0 for shard in range(shards)}
            for hit in hits:
                if found := reported_statistics(hit["_explanation"]):
                    self.holders[Count(shard_of(hit), field, term)] = found[0]
                    self.learn(shard_of(hit), field, found[1], found[2])

    def learn(self, shard: int, field: str, documents: int, average: float) -> None:
        total = round(float(np.float32(average)) * documents)
        self.fields.setdefault((shard, field), (documents, total))


class Shifted:
    """BM25 weights after a shift. The counts that it needs must already be loaded."""

    def __init__(self, statistics: Statistics, shift: Shift) -> None:
        self._live, self._holders = statistics, dict(shift.holders)
        self._fields = {(shard, field): change for shard, field, *change in shift.fields}
        self._known: dict[tuple[int, Match], tuple[float, float]] = {}

    def of(self, shard: int, match: Match) -> tuple[float, float]:
        if (known := self._known.get((shard, match))) is None:
            documents, length = self._field(shard, match.field)
            if not documents:
                raise Unreproducible(f"the index gives no statistics for {match.field!r}")
            holders = [self._count(Count(shard, match.field, term)) for term in match.terms]
            # A phrase's idf is the sum of its terms' idfs. Synonyms use the commonest term's idf.
            idfs = [_idf(n, documents) for n in (holders if match.is_phrase else [max(holders)])]
            known = self._known[shard, match] = sum(idfs), length / documents
        return known

    def bounds(self, seen: Iterable[Match]) -> tuple[float, float]:
        """The least and the greatest factor by which an unedited document's score can move.

        Sums, maxima and products with constants move by no more than their parts do. A term that
        is not among those `seen` in the first hits is taken to be in at most half the documents.
        """
        factors = [1.0]
        for shard, field in self._fields:
            before, after = self._live.fields[shard, field], self._field(shard, field)
            if not before[0] or not after[0]:
                continue  # Then no unedited document has the field.
            counts = {count for count in self._holders if count[:2] == (shard, field)}
            counts |= {Count(shard, field, t) for m in seen if m.field == field for t in m.terms}
            pairs = [(self._live.holders[count], self._count(count)) for count in counts]
            half = min(before[0], after[0]) // 2
            idfs = [
                _idf(new, after[0]) / _idf(old, before[0])
                for old, new in [*pairs, (half, half), (1, 1)]
                if old and 0 < new <= after[0]
            ]
            average = after[1] / after[0] / (before[1] / before[0])
            factors += [min(idfs) * min(average, 1), max(idfs) * max(average, 1)]
        return min(factors) * (1 - ROUNDING), max(factors) * (1 + ROUNDING)

    def _count(self, count: Count) -> int:
        return self._live.holders[count] + self._holders.get(count, 0)

    def _field(self, shard: int, field: str) -> tuple[int, int]:
        documents, length = self._live.fields.get((shard, field), (0, 0))
        more, longer = self._fields.get((shard, field), (0, 0))
        return documents + more, length + longer


def counts_of(shard: int, matches: Iterable[Match]) -> list[Count]:
    return [Count(shard, match.field, term) for match in matches for term in match.terms]


def _idf(holders: int, documents: int) -> float:
    return math.log(1 + (documents - holders + 0.5) / (holders + 0.5))
