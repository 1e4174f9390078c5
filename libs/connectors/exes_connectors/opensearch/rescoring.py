"""One query's scores on an index in which some documents were edited, without building it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from exes_connectors.opensearch.analysis import Analysis, Edited, Length
from exes_connectors.opensearch.cluster import Json
from exes_connectors.opensearch.errors import Unreproducible
from exes_connectors.opensearch.index import Document, LiveIndex, shard_of
from exes_connectors.opensearch.scratch import explained_copies
from exes_connectors.opensearch.statistics import Shift, Shifted, Statistics, counts_of
from exes_connectors.opensearch.trees import Tree

_FIRST_HITS = 16
_PARITY = 1e-5
"""The relative tolerance for scores: ten times the rounding error."""


@dataclass(frozen=True)
class Copy:
    """An edited document."""

    person: str
    shard: int
    tree: Tree | None
    """None if the query does not match it."""
    shift: Shift
    lengths: dict[str, Length]


class Rescorer:
    def __init__(self, index: LiveIndex, statistics: Statistics, query: Json) -> None:
        self._index, self._statistics, self._query = index, statistics, query
        self.analysis = Analysis(index, statistics, query)
        self.weights = lru_cache(1024)(lambda shift: Shifted(statistics, shift))
        self.trees: dict[str, Tree | None] = {}
        """The score formula of each live document. None if the query does not match it."""
        self._scores: dict[str, float] = {}
        self._checked: set[str] = set()
        self._explain([(query, min(_FIRST_HITS, index.window))])
        self.first = list(self.trees)
        self._seen = {match for tree in self.trees.values() if tree for match in tree.matches()}

    def explain(self, people: Iterable[str]) -> None:
        missing = sorted(set(people) - self.trees.keys())
        groups = self._index.groups(missing)
        self._explain([(self._index.among(self._query, each), len(each)) for each in groups])
        self.trees |= {person: None for person in missing if person not in self.trees}

    def copies(self, edited: Sequence[Edited], witnesses: Iterable[Document]) -> list[Copy]:
        """Score the edited documents in a scratch index.

        As a check, unedited copies of them and of the witnesses must reproduce their live scores.
        """
        originals = {each.person: each for each in (*witnesses, *(e.before for e in edited))}
        controls = [each for each in originals.values() if each.person not in self._checked]
        self.explain(originals)
        pairs = [*edited, *(Edited(each, each.source) for each in controls)]
        hits = explained_copies(self._index, self._query, [each.source for each in pairs])
        trees = [
            Tree.of(hit, each.before.shard) if hit else None
            for each, hit in zip(pairs, hits, strict=True)
        ]
        made = self._copies(edited, trees[: len(edited)])
        self._load(trees)
        for control, tree in zip(controls, trees[len(edited) :], strict=True):
            self._insist_on_parity(control.person, tree, "an unedited copy of a document")
            self._checked.add(control.person)
        return made

    def unedited(self, documents: Sequence[Document]) -> list[Copy]:
        self.explain(each.person for each in documents)
        trees = [self.trees[each.person] for each in documents]
        return self._copies([Edited(each, each.source) for each in documents], trees)

    def scores(self, trees: Iterable[Tree | None], shift: Shift) -> list[float | None]:
        """Evaluate the formulas with shifted statistics, rounding to float32 as the engine does."""
        weights = self.weights(shift)
        return [float(np.float32(tree.score(weights))) if tree else None for tree in trees]

    def bounds(self, shift: Shift) -> tuple[float, float]:
        return self.weights(shift).bounds(self._seen)

    def _copies(self, edited: Sequence[Edited], trees: Sequence[Tree | None]) -> list[Copy]:
        effects = self.analysis.effects(edited)
        counts = [count for effect in effects for count, _ in effect.shift.holders]
        self._statistics.load(counts)
        return [
            Copy(each.before.person, each.before.shard, tree, *effect)
            for each, tree, effect in zip(edited, trees, effects, strict=True)
        ]

    def _explain(self, queries: list[tuple[Json, int]]) -> None:
        bodies = [
            {"query": q, "size": n, "explain": True, **self._index.ids_only} for q, n in queries
        ]
        hits = {self._index.person_of(h): h for each in self._index.search(bodies) for h in each}
        trees = {person: Tree.of(hit, shard_of(hit)) for person, hit in hits.items()}
        self._scores |= {person: hit["_score"] for person, hit in hits.items()}
        self._load(trees.values())
        for person, tree in trees.items():
            self._insist_on_parity(person, tree, "BM25 with the index's own statistics")
        self.trees |= trees

    def _load(self, trees: Iterable[Tree | None]) -> None:
        matches = {(tree.shard, match) for tree in trees if tree for match in tree.matches()}
        self._statistics.load(c for shard, match in matches for c in counts_of(shard, [match]))

    def _insist_on_parity(self, person: str, tree: Tree | None, what: str) -> None:
        live, found = self._scores.get(person), self.scores([tree], Shift())[0]
        if live == found or (live and found and abs(found - live) <= _PARITY * live):
            return
        scores = ["no match" if each is None else f"{each:.7g}" for each in (found, live)]
        raise Unreproducible(
            f"{what} gives {scores[0]}, where the index gives {scores[1]}. The query may read the "
            "clock, other documents, `_score` in a stored script, or a field that `_source` lacks"
        )
