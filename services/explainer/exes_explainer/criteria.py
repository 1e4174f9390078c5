"""The yes/no facts that can be explained, and how each is read from a system's outcomes."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from exes_client.schemas.common import Tie
from exes_core.arrays import Array, Floats, Ints
from exes_core.case import Case
from exes_core.edits import NOBODY, EditSets
from exes_core.probes import UNRANKED, Outcomes, Probes

READING = np.dtype(
    [("selected", "?"), ("tied", "?"), ("rank", "i4"), ("score", "f8"), ("margin", "f8")]
)
"""What one probe says. `margin` rises as the person gets nearer to being picked, or more firmly
picked, and only guides the search. `rank` is 0 for teams, and `score` is NaN if there is none."""

Readings = Array

_LONGEST_LIST = 100  # Past this k, listing the first people would be most of a probe's cost.


class Criterion(Protocol):
    def probes(self, sets: EditSets, *, listing: bool = False) -> Probes:
        """What to ask the system. With `listing`, enough for `picked` too."""

    def read(self, outcomes: Outcomes) -> Readings: ...

    def picked(self, outcomes: Outcomes, row: int) -> list[int]:
        """Whom the system picked."""

    def tie(self, outcomes: Outcomes, row: int) -> Tie | None:
        """The tie that settled the decision, if one did."""


@dataclass(frozen=True)
class TopK:
    """Is the person among the first k?"""

    person: int
    k: int
    n_people: int
    by_rank: bool = False
    """Take the margin from the rank alone, which spares the system listing its first people."""

    @property
    def _watches_rival(self) -> bool:
        return not self.by_rank and self.k < min(self.n_people, _LONGEST_LIST)

    def probes(self, sets: EditSets, *, listing: bool = False) -> Probes:
        top = self.k + 1 if listing or self._watches_rival else 0
        return Probes.about([self.person], sets, top=top)

    def read(self, outcomes: Outcomes) -> Readings:
        assert outcomes.ranks is not None
        readings = np.zeros(len(outcomes), READING)
        ranks = outcomes.ranks[:, 0]
        readings["selected"] = selected = ranks <= self.k
        readings["rank"] = countable(ranks, self.n_people)
        if outcomes.ties is not None:
            before, after = outcomes.ties[:, 0].T
            readings["tied"] = (ranks - before <= self.k) & (after > self.k - ranks)
        readings["score"] = np.nan if outcomes.scores is None else outcomes.scores[:, 0]
        places = np.log((self.k + 0.5) / readings["rank"])
        if outcomes.scores is None or self.by_rank:
            readings["margin"] = places
            return readings
        readings["margin"] = readings["score"]
        if self._watches_rival and outcomes.listed_scores is not None:
            # Others' scores move too, so the score to beat is read afresh from every probe.
            rival = np.arange(len(ranks)), self.k - 1 + selected
            beaten = outcomes.listed_scores[rival]
            readings["margin"] -= np.where(outcomes.listed[rival] == NOBODY, 0, beaten)
            if outcomes.ties is None:
                readings["tied"] = (readings["margin"] == 0) & (outcomes.listed[rival] != NOBODY)
            places *= np.nan_to_num(outcomes.listed_scores[:, 0] - beaten) + 1e-9
        # Where one of the two has no score, ranks guide the search, at the scale of the scores.
        readings["margin"] = np.where(np.isnan(readings["margin"]), places, readings["margin"])
        return readings

    def picked(self, outcomes: Outcomes, row: int) -> list[int]:
        return [int(person) for person in outcomes.listed_for(row, self.k)]

    def tie(self, outcomes: Outcomes, row: int) -> Tie | None:
        reading = self.read(outcomes)[row]
        if outcomes.ties is None or not reading["tied"]:
            return None
        before, after = outcomes.ties[row, 0].tolist()
        return Tie(people=before + after + 1, places=self.k - int(reading["rank"]) + before + 1)


@dataclass(frozen=True)
class Membership:
    """Is the person on the team?"""

    person: int

    def probes(self, sets: EditSets, *, listing: bool = False) -> Probes:
        return Probes.about([self.person], sets)

    def read(self, outcomes: Outcomes) -> Readings:
        readings = np.zeros(len(outcomes), READING)
        readings["selected"] = selected = outcomes.is_listed(self.person)
        if outcomes.ties is not None:
            readings["tied"] = outcomes.ties[:, 0].any(axis=1)
        if outcomes.scores is None:
            readings["score"], readings["margin"] = np.nan, selected - 0.5
        else:
            readings["score"] = readings["margin"] = outcomes.scores[:, 0]
        return readings

    def picked(self, outcomes: Outcomes, row: int) -> list[int]:
        return [int(person) for person in outcomes.listed_for(row)]

    def tie(self, outcomes: Outcomes, row: int) -> Tie | None:
        if outcomes.ties is None or not outcomes.ties[row, 0].any():
            return None
        return Tie(people=int(outcomes.ties[row, 0].sum()) + 1, places=1)


def selection_of(case: Case, person: int, *, only_keywords: bool = False) -> Criterion:
    """Whether the case's system picks the person. A new query moves everyone's score, so for
    `only_keywords` listing the first people would make a cheap probe costly."""
    if case.system.traits.forms_teams:
        return Membership(person)
    by_rank = only_keywords and case.system.traits.cheap
    if first := case.provenance.reranks:
        # Outside the re-ranking they have no score, and listing others would call the scorer.
        ranks = case.system.probe(case.inquiry, Probes.about([person], EditSets.single())).ranks
        by_rank |= ranks is not None and bool(ranks[0, 0] > first.depth)
    return TopK(person, case.k, case.network.n_people, by_rank)


def standing(readings: Readings) -> Floats:
    """By the person's own score where there is one, since rivals do not move that."""
    return np.where(np.isnan(readings["score"]), readings["margin"], readings["score"])


def countable(ranks: Ints, n_people: int) -> Ints:
    """Someone unranked counts as just past the last, so that ranks can be averaged."""
    return np.asarray(np.minimum(ranks, n_people) + (ranks == UNRANKED))
