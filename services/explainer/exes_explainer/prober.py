"""The one wrapper around `System.probe`: caching, counting, budget, deadline and progress."""

from dataclasses import replace
from time import monotonic
from typing import NamedTuple

import numpy as np

from exes_client.errors import SystemFault
from exes_client.schemas.explanations import Noise
from exes_client.schemas.kinds.saliency import Measure
from exes_core.arrays import Array, Bools, Ints
from exes_core.case import Case
from exes_core.edits import EditSets
from exes_core.interrupts import checkpoint
from exes_core.noise import differing
from exes_core.probes import Outcomes, Probes
from exes_core.progress import Progress
from exes_explainer.criteria import READING, Criterion, Readings
from exes_explainer.deadlines import BATCH_GRACE, Overdue, stopping
from exes_explainer.fingerprints import set_prints

# Large enough to share among workers.
CHEAP_BATCH = 4096
COSTLY_BATCH = 256
_LARGEST_BATCH, _BATCH_SECONDS = 32_768, 1
"""Where probes take microseconds, only a larger batch is worth sharing."""


class Unsteady(SystemFault):
    """The system gave two different answers to one probe."""


class Held(NamedTuple):
    """How often fresh runs of a set gave its usual decision."""

    selected: bool
    share: float
    runs: int


class Prober:
    """Answers each distinct edit set once. The unedited outcome is its first probe."""

    noise: Noise | None = None
    doubt = 0.0
    """A change in someone's standing of up to this could be noise."""

    def __init__(self, case: Case, criterion: Criterion, budget: int, progress: Progress) -> None:
        self.case, self.criterion, self.budget = case, criterion, budget
        self.late = False
        """Whether a deadline refused a probe."""
        self._progress = progress
        self._batch = CHEAP_BATCH if case.system.traits.cheap else COSTLY_BATCH
        progress.report("probing", 0.0)
        began = monotonic()
        self.unedited = self._ask(criterion.probes(EditSets.single(), listing=True))
        self.first_seconds = self._seconds_each = monotonic() - began
        self._readings = criterion.read(self.unedited)
        self._prints = set_prints(EditSets.single())
        self.base, self.used = self._readings[0], 1

    @property
    def left(self) -> int:
        return self.budget - self.used

    @property
    def saw_no_change(self) -> bool:
        """Whether every probe so far read exactly as the unedited one."""
        return not self.differ(self._readings, self.base)

    def run(self, sets: EditSets, spare: int = 0) -> Readings:
        """Readings of the sets, cut short at the first that the deadline refuses or that would
        leave fewer than `spare` probes."""
        checkpoint()
        prints = set_prints(sets)
        _, firsts = np.unique(prints, return_index=True)
        fresh = np.sort(firsts[~self._find(prints[firsts])[1]])[: max(0, self.left - spare)]
        parts: list[Readings] = []
        waiting = fresh
        while len(waiting) and len(part := self._next_batch(sets, waiting)):
            parts.append(part)
            waiting = waiting[len(part) :]
        readings = np.concatenate([np.zeros(0, READING), *parts])
        self._remember(prints[fresh[: len(readings)]], readings)
        places, known = self._find(prints)
        return self._readings[places[np.logical_and.accumulate(known)]]

    def _next_batch(self, sets: EditSets, waiting: Ints) -> Readings:
        """Readings of the first of the waiting sets: as many as surely fit before the deadline."""
        self._progress.report("probing", self.used / self.budget)
        self.late = self.late or self._progress.out_of_time()
        if self.late:
            return np.zeros(0, READING)
        fitting = self._progress.seconds_left() / 2 / (self._seconds_each or 1e-9)
        most = self._batch
        if self.case.system.traits.cheap:
            most = max(
                most, int(min(_BATCH_SECONDS / (self._seconds_each or 1e-9), _LARGEST_BATCH))
            )
        batch, began = sets.take(waiting[: int(np.clip(fitting, 1, most))]), monotonic()
        try:
            with stopping(self._progress, BATCH_GRACE):
                outcomes = self._ask(self.criterion.probes(batch))
        except Overdue:
            self.late = self._progress.out_of_time()
            if not self.late:
                raise  # Another prober keeps the deadline for this one.
            return np.zeros(0, READING)
        self._seconds_each = (monotonic() - began) / len(batch)
        self.used += len(batch)
        return self.criterion.read(outcomes)

    def could_rank(self, rank: int) -> bool:
        return bool(self.base["rank"] == rank)

    def flips(self, sets: EditSets, readings: Readings) -> Bools:
        """Which of these sets, which have these readings, can be relied on to flip the decision."""
        return np.asarray(readings["selected"] != self.base["selected"])

    def differ(self, one: Readings, other: Readings) -> bool:
        fields = ["selected", "rank", "margin"]
        return bool((one[fields] != other[fields]).any())

    def variance(self, measure: Measure) -> float:
        """What noise adds to one reading."""
        return 0.0

    def held(self, sets: EditSets) -> list[Held] | None:
        """None where one run stands for all."""
        return None

    def confirm(self, sets: EditSets) -> Outcomes:
        """Recompute sets that were probed, with no shortcut, and insist on the same decisions."""
        outcomes = self._ask(replace(self.criterion.probes(sets, listing=True), reference=True))
        fields = ["selected", "rank"]
        if (self.criterion.read(outcomes)[fields] != self.run(sets)[fields]).any():
            raise self._unsteady("the same edits")
        return outcomes

    def confirm_unedited(self) -> None:
        """Insist that the system still answers as it did at the start."""
        now = self._ask(self.criterion.probes(EditSets.single(), listing=True))
        if differing(now, self.unedited).any():
            raise self._unsteady("the unedited question")

    def leading(self, count: int) -> Ints:
        """The first people of the unedited ranking, or the team."""
        if self.case.system.traits.forms_teams:
            return self.unedited.listed_for(0)
        count = min(count, self.case.network.n_people)
        return self._ask(Probes.about([], EditSets.single(), top=count)).listed_for(0)

    def _ask(self, probes: Probes) -> Outcomes:
        return self.case.system.probe(self.case.inquiry, probes)

    def _find(self, prints: Array) -> tuple[Ints, Bools]:
        places = np.minimum(np.searchsorted(self._prints, prints), len(self._prints) - 1)
        return places, self._prints[places] == prints

    def _remember(self, prints: Array, readings: Readings) -> None:
        if len(prints):
            order = np.argsort(prints)
            places = np.searchsorted(self._prints, prints[order])
            self._prints = np.insert(self._prints, places, prints[order])
            # As raw bytes, which NumPy moves several times faster than records.
            raw = f"V{READING.itemsize}"
            merged = np.insert(self._readings.view(raw), places, readings[order].view(raw))
            self._readings = merged.view(READING)

    def _unsteady(self, what: str) -> Unsteady:
        name = self.case.provenance.system
        return Unsteady(f"The system {name!r} gave two different answers to {what}.")
