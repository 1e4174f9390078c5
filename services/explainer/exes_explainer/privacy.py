"""What a study may learn when its subject will read the answer.

A score is a sum over a person and their colleagues, so whoever knows their own part can work out
the rest. Such a study therefore reads no scores, and ranks only near the top.
"""

from dataclasses import dataclass

import numpy as np

from exes_client.schemas.common import Tie
from exes_core.case import Case
from exes_core.edits import COLLABORATIONS, EditSets
from exes_core.probes import Outcomes, Probes
from exes_explainer.criteria import Criterion, Readings

LEAST_POOLED = 3
"""The joint effect of fewer colleagues would say too much about each."""


def is_exposing(case: Case, person: int) -> bool:
    """Whether the person's place would point to the skills of a particular colleague."""
    heeds_colleagues = not case.system.traits.responds_to.isdisjoint(COLLABORATIONS.operations)
    return heeds_colleagues and 0 < len(case.network.collaborators(person)) < LEAST_POOLED


def last_visible_rank(case: Case, person: int) -> int:
    """Far enough to tell a near miss, or 0 if only the decision may be known."""
    return 0 if is_exposing(case, person) else min(2 * case.k, case.network.n_people)


@dataclass(frozen=True)
class Censored:
    """A criterion without its scores, for which every rank past the last visible one is the same.
    The margin stays, since it only guides the search."""

    criterion: Criterion
    last_rank: int

    def probes(self, sets: EditSets, *, listing: bool = False) -> Probes:
        return self.criterion.probes(sets, listing=listing)

    def read(self, outcomes: Outcomes) -> Readings:
        readings = self.criterion.read(outcomes)
        readings["score"] = np.nan
        readings["rank"] = np.minimum(readings["rank"], self.last_rank and self.last_rank + 1)
        return readings

    def picked(self, outcomes: Outcomes, row: int) -> list[int]:
        return self.criterion.picked(outcomes, row)

    def tie(self, outcomes: Outcomes, row: int) -> Tie | None:
        return self.criterion.tie(outcomes, row)
