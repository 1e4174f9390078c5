"""One search under probing, with a count of its probes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from exes_core.arrays import Bools, Ints
from exes_core.case import Case
from exes_core.edits import NOBODY, EditSets, EditTable, SetRows
from exes_core.probes import Outcomes, Probes


class Decisions(NamedTuple):
    picked: Bools
    ranks: Ints
    """For a team, 1 for a member and 2 for anyone else."""


class Trial:
    def __init__(self, case: Case) -> None:
        self.case, self.teams = case, case.system.traits.forms_teams
        self.probes = int(case.for_leader is not None)

    def ask(self, probes: Probes) -> Outcomes:
        self.probes += len(probes)
        return self.case.system.probe(self.case.inquiry, probes)

    def listing(self, edits: EditTable | None = None, more: int = 0) -> list[int]:
        """The team, or the first k people and this many more."""
        top = 0 if self.teams else min(self.case.k + more, self.case.network.n_people)
        row = self.ask(Probes.about([], EditSets.single(edits), top=top)).listed[0]
        return list(row[row != NOBODY].tolist())

    def picks_under(self, edits: EditTable) -> list[int]:
        """The picks after these edits, choosing the leader again as a new search would."""
        if self.case.for_leader is None:
            return self.listing(edits)
        self.probes += 2
        if not (first := Trial(self.case.for_leader).listing(edits)):
            return []
        led = replace(self.case, inquiry=replace(self.case.inquiry, leader=first[0]))
        return Trial(led).listing(edits)

    def decisions(self, people: Sequence[int], tables: Sequence[EditTable]) -> Decisions:
        """The decision on `people[i]` under the edits in `tables[i]`, for each i."""
        numbers = np.repeat(np.arange(len(tables)), list(map(len, tables))).astype(np.int64)
        sets = SetRows(numbers, EditTable.join(tables)).gathered(len(tables))
        watched = np.array(people, np.int32)[:, None]
        outcomes = self.ask(Probes(sets, watched))
        if outcomes.ranks is None:
            picked = (outcomes.listed == watched).any(axis=1)
            return Decisions(picked, 2 - picked)
        return Decisions(outcomes.ranks[:, 0] <= self.case.k, outcomes.ranks[:, 0])
