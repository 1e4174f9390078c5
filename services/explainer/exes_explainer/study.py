"""One request's work: the decisions that it watches, which all draw on one budget."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from exes_client.schemas.explanations import ExplanationRequest, Reason
from exes_core.arrays import Bools, Ints
from exes_core.case import Case
from exes_core.edits import EditSets, Op
from exes_core.focus import Subject
from exes_core.probes import Outcomes, Probes
from exes_core.progress import Progress
from exes_core.protocols import Pruner
from exes_core.selection import best_first
from exes_explainer.criteria import Decision, Readings, selection_of
from exes_explainer.defaults import budget_for, crowding_of
from exes_explainer.prober import COSTLY_BATCH, Prober
from exes_explainer.shapley.games import Unfinished
from exes_explainer.wording import Wording

Fields = dict[str, Any]
"""Those fields of an `Explanation` that belong to its kind."""


class Study:
    def __init__(
        self, case: Case, pruner: Pruner, request: ExplanationRequest, progress: Progress
    ) -> None:
        self.case, self.pruner, self.request, self._progress = case, pruner, request, progress
        self.network, self.traits = case.network, case.system.traits
        self.budget = budget_for(request, self.traits)
        self.wording = Wording(case)
        self.rng = np.random.default_rng(request.seed)
        self._probers: list[Prober] = []
        self._listings, self._late = 0, False
        # A question about a whole query watches anyone, since it needs only who was picked.
        person = 0 if request.person is None else case.network.person(request.person)
        self.subject = Subject(case, pruner, person)
        meter = progress if request.is_plain else _Meter(self, progress, timed=True)
        self.main = Prober(case, self.selection(person), self.budget, meter)
        self._probers.append(self.main)
        self.picked = self.main.decision.picked(self.main.unedited, 0)
        self._allow_for_crowding()

    def _allow_for_crowding(self) -> None:
        team = self.picked if self.traits.forms_teams else []
        crowding = crowding_of(self.network, self.request, bool(self.main.base["selected"]), team)
        budget = budget_for(self.request, self.traits, crowding)
        if budget < self.budget:
            self.wording.notes.append(
                f"Each probe here involves very many people, so the default budget was "
                f"{budget:,} probes instead of {self.budget:,}. Set `budget` to examine more."
            )
            self.budget = self.main.budget = budget

    @property
    def used(self) -> int:
        return self._listings + sum(prober.used for prober in self._probers)

    @property
    def left(self) -> int:
        return self.budget - self.used

    @property
    def late(self) -> bool:
        return self._late or any(prober.late for prober in self._probers)

    @property
    def movable(self) -> Ints:
        """Those picked by the system, which leaves out a leader."""
        return np.array([p for p in self.picked if p != self.case.inquiry.leader], np.int32)

    @property
    def outside(self) -> Bools:
        """(n_people,): who is eligible but was not picked."""
        outside = self.case.inquiry.eligible(self.network.n_people).copy()
        outside[self.picked] = False
        return outside

    def selection(self, person: int) -> Decision:
        return selection_of(self.case, person, only_keywords=self.request.overs == ["query"])

    def watch(
        self, decision: Decision, budget: int, *, case: Case | None = None, timed: bool = True
    ) -> Prober:
        """A prober for another decision. Opening it takes one probe of its `budget`."""
        self._insist(1)
        prober = Prober(case or self.case, decision, min(budget, self.left), self.meter(timed))
        self._probers.append(prober)
        return prober

    def meter(self, timed: bool) -> Progress:
        return _Meter(self, self._progress, timed)

    def allow(self, prober: Prober, more: int) -> None:
        """Let the prober use this many more probes, if they are left."""
        prober.budget = prober.used + max(0, min(more, self.left))

    def read(self, prober: Prober, sets: EditSets) -> Readings:
        """A reading of every set, or `Unfinished`."""
        self.allow(prober, len(sets))
        readings = prober.run(sets)
        if len(readings) < len(sets):
            raise Unfinished
        return readings

    def listings(self, sets: EditSets, top: int) -> Outcomes:
        """The first people, or the team, under each set."""
        parts = []
        for rows in np.split(np.arange(len(sets)), range(COSTLY_BATCH, len(sets), COSTLY_BATCH)):
            self._insist(len(rows))
            parts.append(self.ask(Probes.about([], sets.take(rows), top=top)))
            self._listings += len(rows)
        return Outcomes.join(parts)

    def ask(self, probes: Probes) -> Outcomes:
        """For sets that have been probed, and so counted, already."""
        self._progress.report("probing", self.used / self.budget)
        probes = replace(probes, top=0) if self.traits.forms_teams else probes
        return self.case.system.probe(self.case.inquiry, probes)

    def contenders(self, count: int) -> Ints:
        """Those nearest to being picked. A team has no order, so there they are guessed: holders
        of the query's skills, above all those who work with a member."""
        if not self.traits.forms_teams:
            return self.main.leading(self.case.k + count)[self.case.k :]
        holders = self.network.holders[self.subject.asked]
        match = np.bincount(holders.indices, 1 + np.log1p(holders.data) / 10, self.network.n_people)
        beside = np.zeros(self.network.n_people)
        beside[self.network.collaborations[self.picked].indices] = 1
        people = np.flatnonzero(self.outside)
        return people[best_first((match * (1 + 2 * beside) + beside / 2)[people], count)]

    def heeded(self, ops: Iterable[Op]) -> list[Op]:
        """Those that the system responds to. A note names the others."""
        ops = sorted(ops)
        if ignored := set(ops) - self.traits.responds_to:
            self.wording.note_ignored(ignored)
        return [op for op in ops if op not in ignored]

    def nothing(self, reason: Reason, note: str) -> Fields:
        self.wording.notes.append(note)
        return {"reason": reason}

    def note_late(self) -> None:
        self._late = True

    def _insist(self, probes: int) -> None:
        self._late = self.late or self._progress.out_of_time()
        if self._late or probes > self.left:
            raise Unfinished


class _Meter(Progress):
    """Reports the whole study's progress, whichever of its probers is at work."""

    def __init__(self, study: Study, whole: Progress, timed: bool) -> None:
        self._study, self._whole, self._timed = study, whole, timed

    def report(self, stage: str, fraction: float) -> None:
        self._whole.report(stage, self._study.used / self._study.budget)

    def out_of_time(self) -> bool:
        if self._timed and self._whole.out_of_time():
            self._study.note_late()
            return True
        return False
