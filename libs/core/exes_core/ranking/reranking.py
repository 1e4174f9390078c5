"""A scorer over the first people of another ranker."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from exes_core.adapting import Adapted
from exes_core.arrays import Floats, Ints
from exes_core.edits import NOBODY
from exes_core.inquiry import Inquiry
from exes_core.network import Network
from exes_core.probes import Outcomes, Probes
from exes_core.screening import Screening
from exes_core.systems import System, Traits


class Scorer(Protocol):
    def scores_of(self, inquiry: Inquiry, probes: Probes) -> Floats:
        """(sets, P): of just `probes.people`, under each set. NaN for padding."""


class Reranked:
    """Equal scores, and everyone past `depth`, stay in the retriever's order."""

    def __init__(
        self, network: Network, retriever: System, scorer: Scorer, depth: int, traits: Traits
    ) -> None:
        self.traits, self._depth = traits, depth
        self._network, self._retriever, self._scorer = network, retriever, scorer

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        self.traits.admit(probes.sets)
        first, depth, top = self._retrieve(inquiry, probes), self._depth, probes.top
        assert first.ranks is not None
        reached, shortlist = first.ranks <= depth, first.listed[:, :depth]
        # The scorer is costly, and has no say over someone who does not reach it.
        needed = reached.any(axis=1, keepdims=True) | bool(top)
        asked = replace(probes, people=np.where(needed, shortlist, NOBODY))
        scores = self._scorer.scores_of(inquiry, asked)

        order = np.argsort(-scores, axis=1, kind="stable")
        at = np.where(reached, first.ranks - 1, 0)
        own = np.where(reached, np.take_along_axis(scores, at, 1), np.nan)
        places = np.take_along_axis(np.argsort(order, axis=1), at, 1)
        listed, listed_scores = first.listed.copy(), np.full(first.listed.shape, np.nan)
        listed[:, :depth] = np.take_along_axis(shortlist, order, 1)
        listed_scores[:, :depth] = np.take_along_axis(scores, order, 1)
        ranks = np.where(reached, places + 1, first.ranks).astype(np.int32)
        return Outcomes(listed[:, :top], ranks, own, _ties(scores, own, at), listed_scores[:, :top])

    def _retrieve(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        """It gets the edits that it takes. Filters are in the inquiry by now."""
        retriever = Adapted(self._retriever, Screening(self._network), inquiry.query)
        taken = (op for family in retriever.traits.families for op in family.operations)
        sets = probes.sets.flat().of(taken).gathered(len(probes))
        asked = Probes(sets, probes.people, max(self._depth, probes.top), probes.reference)
        # Someone whom this version lacks has no profile to score.
        return retriever.probe(replace(inquiry, closed=True), asked)


def _ties(scores: Floats, own: Floats, at: Ints) -> Ints:
    ties, columns = np.zeros((*own.shape, 2), np.int32), np.arange(scores.shape[1])
    for column in np.flatnonzero(~np.isnan(own).all(axis=0)):
        equal, place = scores == own[:, column, None], at[:, column, None]
        ties[:, column, 0] = (equal & (columns < place)).sum(axis=1)
        ties[:, column, 1] = (equal & (columns > place)).sum(axis=1)
    return ties
