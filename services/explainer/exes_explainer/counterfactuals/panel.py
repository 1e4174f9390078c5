"""Several decisions presented as one, so that the usual search can flip many at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from exes_core.edits import NOBODY, EditSets
from exes_core.inquiry import Inquiry
from exes_core.probes import Outcomes, Probes
from exes_core.systems import Traits
from exes_explainer.criteria import Membership, Readings
from exes_explainer.prober import Prober
from exes_explainer.study import Study


@dataclass(frozen=True)
class Seat:
    prober: Prober
    """It must not heed the deadline, which the panel's own prober keeps for all."""
    adapt: Callable[[EditSets], EditSets] = lambda sets: sets

    def read(self, sets: EditSets) -> Readings:
        """A flip that cannot be relied on counts as none."""
        readings = self.prober.run(own := self.adapt(sets))
        flips = self.prober.flips(own.take(np.arange(len(readings))), readings)
        readings["selected"] = flips != self.prober.base["selected"]
        return readings


@dataclass(frozen=True)
class Panel:
    """A team former that picks person 0 when `needed` of the seats get the `wanted` decision."""

    seats: Sequence[Seat]
    wanted: bool
    needed: int
    traits: Traits

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        readings = np.stack([seat.read(probes.sets) for seat in self.seats])
        won = readings["selected"] == self.wanted
        start = np.array([seat.prober.base["margin"] for seat in self.seats])[:, None]
        way = (readings["margin"] - start) * (1 if self.wanted else -1)
        # Each seat counts by the share of its own way that it has come, and no more for a wide win.
        way = np.where(won, 1, np.clip(way / np.maximum(np.abs(start), 1e-9), -1, 0.95))
        margin = np.sort(way, axis=0)[-self.needed :].sum(axis=0) - self.needed + 0.025
        listed = np.where(won.sum(axis=0) >= self.needed, 0, NOBODY)
        return Outcomes(listed[:, None].astype(np.int32), scores=margin[:, None])


def convene(study: Study, seats: Sequence[Seat], wanted: bool, needed: int, sets: int) -> Prober:
    """A prober that may try this many sets on every seat."""
    for seat in seats:
        study.allow(seat.prober, sets)
    panel = Panel(seats, wanted, needed, replace(study.traits, forms_teams=True))
    prober = Prober(replace(study.case, system=panel), Membership(0), sets + 1, study.meter(True))
    prober.noise = study.main.noise
    return prober
