"""Score works against queries.

Its statistics are those of the unedited network. A score adds up its terms in one fixed order, so
it is the same to the last bit whatever other queries are scored beside it.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from exes_core.arrays import Array, Floats, Ints
from exes_core.bundle import Bundle
from exes_core.computed import INDEX
from exes_core.inquiry import Query
from exes_core.kernels import kernel
from exes_core.network import Network
from exes_core.text.words import BREAK, pairs_of, terms_of, terms_of_tag

_PAIR_WEIGHT = 0.5


class Postings(NamedTuple):
    """Each segment has its terms in order. Term t is in `documents[starts[t]:starts[t + 1]]`."""

    first_terms: Ints
    first_documents: Ints
    terms: Array
    starts: Ints
    documents: Ints
    """Numbered within their segment."""
    counts: Ints
    norms: Floats


class Entries(NamedTuple):
    """An entry is one member's part in one work. Work w has those from `entry_offsets[w]`."""

    entry_offsets: Ints
    people: Ints
    own_documents: Ints
    """The document of their own text. One past the last, which scores 0, if they have none."""
    dates: Array


class WorkIndex:
    def __init__(self, network: Network, stored: Bundle) -> None:
        self._network = network
        self._postings = Postings(**stored.get("", Postings._fields))
        self.entries = Entries(**stored.get("", Entries._fields))
        self.n_documents = len(self._postings.norms)
        self._aliases: dict[int, list[tuple[list[int], list[int]]]] = {}
        """By its first term: an alias's terms, and those of the skill that it also asks for."""
        for alias, skill in network.aliases.items():
            if any(terms := terms_of(alias)):
                self._aliases.setdefault(terms[0], []).append((terms, terms_of(skill)))

    @classmethod
    def of(cls, network: Network) -> Self:
        network.past_works()
        origin = network.origin
        assert origin is not None

        def build() -> Bundle:
            from exes_core.retrieval.indexing import build_index  # Only this needs Arrow.

            return build_index(origin.records)

        return cls(network, origin.computed.get(INDEX, build))

    def scores(self, queries: Sequence[Query]) -> Floats:
        """float32 (documents + 1, queries). The first documents are the works."""
        parts = [self._weights(query) for query in queries]
        terms = np.unique(np.concatenate([terms for terms, _ in parts]))
        weights = np.zeros((len(terms), len(queries)), np.float32)
        for column, (own, counted) in enumerate(parts):
            # A term that a query repeats counts by the root of how often it does.
            rows = np.searchsorted(terms, own)
            damped = counted / np.sqrt(np.bincount(rows)[rows])
            weights[:, column] = np.bincount(rows, damped, len(terms))
        scores = np.zeros((self.n_documents + 1, len(queries)), np.float32)
        _score(self._postings, terms, weights, scores)
        return scores

    def entry_scores(self, scores: Floats) -> Floats:
        """Of one query: the work's score, and that of the member's own text."""
        sizes = np.diff(self.entries.entry_offsets)
        return np.asarray(
            np.repeat(scores[: len(sizes)], sizes) + scores[self.entries.own_documents]
        )

    def work_scores(self, query: Query) -> Floats:
        """That of each work's best entry."""
        scores = self.entry_scores(self.scores([query])[:, 0])
        return np.maximum.reduceat(scores, self.entries.entry_offsets[:-1]).astype(np.float64)

    def documents_with(self, term: int) -> int:
        first_terms, _, known, starts, *_ = self._postings
        found = [
            first + np.searchsorted(known[first:last], known.dtype.type(term), side)
            for first, last in pairwise(first_terms)
            for side in ("left", "right")
        ]
        return int(np.diff(starts[found])[::2].sum())

    def _weights(self, query: Query) -> tuple[Array, Floats]:
        """Terms, with repeats, and what each counts for."""
        parts = [(words := terms_of(query.text or ""), 1.0)]
        parts += (
            (skill, 1.0)
            for at, word in enumerate(words)
            for alias, skill in self._aliases.get(word, ())
            if words[at : at + len(alias)] == alias
        )
        parts += (
            (terms_of_tag(query.name_of(k.skill, self._network)), k.weight) for k in query.keywords
        )
        terms = np.array([term for some, _ in parts for term in (*some, BREAK)], np.uint64)
        weights = np.repeat([weight for _, weight in parts], [len(some) + 1 for some, _ in parts])
        terms, weights = (
            np.append(terms, pairs_of(terms)),
            np.append(weights, _PAIR_WEIGHT * weights[:-1]),
        )
        return terms[terms != BREAK], weights[terms != BREAK]


@kernel
def _score(postings: Postings, terms: Array, weights: Floats, scores: Floats) -> None:
    first_terms, first_documents, known, starts, documents, counts, norms = postings
    segments, lanes = len(first_terms) - 1, weights.shape[1]
    spans, rarity = np.zeros((segments, len(terms), 2), np.int64), np.empty(len(terms), np.float32)
    for row, term in enumerate(terms):
        having = 0
        for segment in range(segments):
            first, last = first_terms[segment], first_terms[segment + 1]
            at = first + np.searchsorted(known[first:last], term)
            if at < last and known[at] == term:
                spans[segment, row, 0], spans[segment, row, 1] = starts[at], starts[at + 1]
                having += starts[at + 1] - starts[at]
        rarity[row] = np.log(1 + (len(norms) - having + 0.5) / (having + 0.5))
    for segment in range(segments):
        for row in range(len(terms)):
            asked = weights[row]
            for at in range(spans[segment, row, 0], spans[segment, row, 1]):
                document, count = first_documents[segment] + documents[at], np.float32(counts[at])
                gain, own = rarity[row] * count / (count + norms[document]), scores[document]
                for lane in range(lanes):
                    own[lane] += gain * asked[lane]
