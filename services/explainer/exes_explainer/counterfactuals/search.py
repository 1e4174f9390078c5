"""What one counterfactual search has learnt so far. Every method probes through it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from exes_core.arrays import Array, Bools, Floats, Ints
from exes_core.edits import EditSets
from exes_explainer.counterfactuals.space import EditSpace
from exes_explainer.fingerprints import edit_prints
from exes_explainer.prober import Prober


@dataclass(frozen=True)
class Goal:
    answers: int
    max_edits: int
    max_cost: float = np.inf
    admits: Callable[[Ints], Bools] | None = None
    """Which of the (sets, size) may be answers, if not all."""


@dataclass(frozen=True)
class Tried:
    """Sets of one size that were probed."""

    sets: Ints
    """(sets, size) rows of the space."""
    gain: Floats
    """How far each moved the margin towards a flip."""
    flipped: Bools
    rank: Ints
    tied: Bools

    def __len__(self) -> int:
        return len(self.sets)

    def take(self, places: Ints | Bools) -> Tried:
        return Tried(*(column[places] for column in vars(self).values()))

    def plus(self, other: Tried) -> Tried:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Tried(*map(np.concatenate, pairs))


class Search:
    def __init__(self, prober: Prober, space: EditSpace, goal: Goal) -> None:
        self.prober, self.space, self.goal = prober, space, goal
        self.direction = -1 if prober.base["selected"] else 1
        self._prints = edit_prints(space.edits)
        self._least_costs = np.cumsum(np.sort(space.cost)[: goal.max_edits + 1])
        self.start_again()

    def start_again(self) -> None:
        """The prober keeps its readings, so what was probed costs nothing again."""
        space = self.space
        self.spare = 0
        """Probes held back for checking the answers."""
        self.single_gain = np.full(len(space), np.nan)
        """Of each edit alone; NaN until it is probed."""
        self.single_flips = np.zeros(len(space), bool)
        self.flips: dict[int, Tried] = {}
        """By size, the sets seen to flip the decision."""
        self.swept_size = 0
        """Every irreducible flip of up to this size is in `flips`."""
        self.nearest_miss: Ints | None = None
        """None until some set brings a flip nearer."""
        self._miss_key = (0.0, 0.0, 0)
        self._irreducible: list[Tried] | None = []

    @property
    def left(self) -> int:
        return 0 if self.prober.late else max(0, self.prober.left - self.spare)

    @property
    def blind(self) -> bool:
        """Whether no edit that misses has moved the margin, so that only flips tell anything."""
        return not np.nan_to_num(self.single_gain[~self.single_flips]).any()

    @property
    def proven_size(self) -> int:
        """One run of a noisy system rules nothing out."""
        return 0 if self.prober.noise else self.swept_size

    def probe(self, sets: Ints) -> Tried:
        """Probe as many of the (sets, size) as the budget allows, in order."""
        readings = self.prober.run(EditSets.from_rows(self.space.edits, sets), self.spare)
        base, read = self.prober.base, EditSets.from_rows(self.space.edits, sets[: len(readings)])
        tried = Tried(
            sets[: len(readings)],
            self.direction * (readings["margin"] - base["margin"]),
            self.prober.flips(read, readings),
            readings["rank"],
            readings["tied"],
        )
        if sets.shape[1] == 1:
            self.single_gain[tried.sets[:, 0]] = tried.gain
            self.single_flips[tried.sets[:, 0]] = tried.flipped
        if sets.shape[1] <= self.goal.max_edits:
            self._note_flips(tried.take(tried.flipped))
            self._note_misses(tried.take(~tried.flipped))
        return tried

    def prints(self, sets: Ints) -> Array:
        return np.asarray(self._prints[sets].sum(axis=1, dtype=np.uint64))

    def distinct(self, sets: Ints) -> Ints:
        """The places of the first of each group of equal sets, in order."""
        return np.sort(np.unique(self.prints(sets), return_index=True)[1])

    def valid(self, sets: Ints) -> Bools:
        """Which sets change no cell twice and are within the cost."""
        cells = np.sort(self.space.cells[sets], axis=1)
        valid = (cells[:, 1:] != cells[:, :-1]).all(axis=1)
        if self.goal.admits:
            valid &= self.goal.admits(sets)
        return np.asarray(valid & (self.space.cost[sets].sum(axis=1) <= self.goal.max_cost))

    def reducible(self, sets: Ints) -> Bools:
        """Which sets properly contain one that is known to flip."""
        reducible = np.zeros(len(sets), bool)
        if sets.shape[1] > 1:
            reducible |= self.single_flips[sets].any(axis=1)
        for size, flips in self.flips.items():
            if 1 < size < sets.shape[1]:
                columns = np.array(list(combinations(range(sets.shape[1]), size)))
                parts = self._prints[sets][:, columns].sum(axis=2, dtype=np.uint64)
                reducible |= np.isin(parts, self.prints(flips.sets)).any(axis=1)
        return reducible

    def worth_probing(self, sets: Ints) -> Ints:
        sets = sets[self.valid(sets)]
        return sets[~self.reducible(sets)]

    def irreducible(self) -> list[Tried]:
        """By rising size, the flips that contain no other known flip. Of those that change the same
        things to different levels, only the best counts."""
        if self._irreducible is None:
            by_size = (self.flips[size] for size in sorted(self.flips))
            kept = (flips.take(~self.reducible(flips.sets)) for flips in by_size)
            self._irreducible = [self._mildest(flips) for flips in kept if len(flips)]
        return self._irreducible

    def least_cost(self, size: int) -> float:
        """No set of this size is cheaper. Infinite if there is no such set."""
        if size > len(self._least_costs) or self._least_costs[size - 1] > self.goal.max_cost:
            return np.inf
        return float(self._least_costs[size - 1])

    def settled(self, size: int) -> bool:
        """Whether there are enough answers that no set of this size or larger can undercut."""
        bound = self.least_cost(size) * (1 + 1e-9)
        costs = (self.space.cost[flips.sets].sum(axis=1) for flips in self.irreducible())
        enough = sum(int((cost <= bound).sum()) for cost in costs) >= self.goal.answers
        return enough or bound == np.inf

    def by_merit(self, flips: Tried) -> Tried:
        """The cheapest first, then clear wins, then their own, then the most plausible."""
        cost = self.space.cost[flips.sets].sum(axis=1).round(9)
        others = self.space.by_others[flips.sets].sum(axis=1)
        plausibility = self.space.plausibility[flips.sets].prod(axis=1)
        return flips.take(np.lexsort((-plausibility, others, flips.tied, cost)))

    def _mildest(self, flips: Tried) -> Tried:
        flips = self.by_merit(flips)
        cells = np.sort(self.space.cells[flips.sets], axis=1)
        return flips.take(np.unique(cells, axis=0, return_index=True)[1])

    def _note_flips(self, flips: Tried) -> None:
        size = flips.sets.shape[1]
        known = self.flips.get(size, flips.take(np.arange(0)))
        merged = known.plus(flips)
        merged = merged.take(self.distinct(merged.sets))
        if len(merged) > len(known):
            self.flips[size], self._irreducible = merged, None

    def _note_misses(self, misses: Tried) -> None:
        if len(misses):
            places = self.direction * (int(self.prober.base["rank"]) - misses.rank)
            best = np.flatnonzero(places == places.max())
            place = best[misses.gain[best].argmax()]
            key = (float(places[place]), float(misses.gain[place]), -misses.sets.shape[1])
            if key > self._miss_key:
                self.nearest_miss, self._miss_key = misses.sets[place], key
