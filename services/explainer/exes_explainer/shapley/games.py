"""A cooperative game whose players are features, and whose value comes from probes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from exes_client.schemas.kinds.saliency import Measure
from exes_core.arrays import Bools, Floats, offsets_of
from exes_core.edits import EditSets
from exes_core.edits.features import Players
from exes_core.interrupts import checkpoint
from exes_explainer.criteria import Readings
from exes_explainer.prober import Prober

_CELLS_AT_ONCE = 4_000_000

_RARE = 0.03


class Unfinished(Exception):
    """The deadline or the budget refused a probe that an estimator needed."""


@dataclass(frozen=True)
class Game:
    players: Players
    prober: Prober

    def __len__(self) -> int:
        return len(self.players)

    def play(self, present: Bools) -> Readings:
        """A reading for each of the (coalitions, players). Absent players are taken away."""
        step = max(1, _CELLS_AT_ONCE // max(1, len(self.players.edits)))
        parts = np.split(present, range(step, len(present), step))
        return np.concatenate([self.apply(~part[:, self.players.owners]) for part in parts])

    def apply(self, applied: Bools) -> Readings:
        """A reading for each of the (sets, edits), for games finer than whole players."""
        checkpoint()
        rows = np.broadcast_to(np.arange(applied.shape[1], dtype=np.int32), applied.shape)[applied]
        sets = EditSets(self.players.edits, offsets_of(applied.sum(axis=1)), rows)
        readings = self.prober.run(sets)
        if len(readings) < len(sets):
            raise Unfinished
        return readings


@dataclass(frozen=True)
class Estimate:
    """Values that sum to `outcome - base`."""

    measure: Measure
    values: Floats
    stderr: Floats
    base: float
    outcome: float
    exact: bool = False
    leaders: Callable[[], list[int]] | None = None
    """Works out which players stand out, where the values alone would leave that to the seed."""


def measured(readings: Readings, measure: Measure) -> Floats:
    """Higher is better for the person under every measure, so a rank counts as its negative."""
    if measure == "rank":
        return np.asarray(-readings["rank"], np.float64)
    return np.asarray(readings["selected" if measure == "status" else "score"], np.float64)


def telling_measure(readings: Readings, wanted: Measure, sampled: bool = False) -> Measure:
    """A status that never varies has nothing to attribute, so a finer measure stands in.

    A sample starts with the empty and the whole coalition. If those agree and others seldom differ,
    estimates for the status would be mostly noise.
    """
    differs = readings["selected"] != readings["selected"][0]
    varies = differs[1] or differs.mean() >= _RARE if sampled else differs.any()
    if wanted != "status" or len(readings) == 1 or varies:
        return wanted
    if readings["rank"].any():
        return "rank"
    return "score" if np.ptp(readings["score"]) > 0 else "status"
