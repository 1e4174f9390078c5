"""A part of a matrix can be summed in another order than the whole. Keep that out of ranks."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import Module
from torch_geometric.nn import GATConv, GCNConv, SAGEConv

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import NOBODY
from exes_core.probes import Outcomes
from exes_core.ranking.scores import outcome_of_scores

_MOST_ROUNDINGS = 64
_LOOSEST = 1e-5
"""So many roundings in half precision would let a wrong layer pass."""
_SAFETY = 8
_PLAIN_AGGREGATIONS = ("add", "sum", "mean", "max", "min")


def relative_error(found: Tensor, true: Tensor) -> float:
    """As a share of the largest true value."""
    error = float((found - true).abs().max())
    return error and error / max(float(true.abs().max()), torch.finfo(true.dtype).tiny)


def within_rounding(found: Tensor, true: object) -> bool:
    return (
        isinstance(true, Tensor)
        and true.is_floating_point()
        and found.shape == true.shape
        and relative_error(found, true)
        <= min(_LOOSEST, _MOST_ROUNDINGS * torch.finfo(true.dtype).eps)
    )


def safe_gap(error: float, dtype: torch.dtype) -> float:
    """The relative gap between scores that rounding cannot close, given the error that was seen."""
    return _SAFETY * max(error, torch.finfo(dtype).eps)


def rounds_by_shape(layer: Module) -> bool:
    """Whether only the order of its sums can set a part apart. A sigmoid, for one, is also computed
    in another way at the end of a tensor, which shows for only some values."""
    return type(layer) in (GCNConv, GATConv, SAGEConv) and layer.aggr in _PLAIN_AGGREGATIONS


class Estimate(NamedTuple):
    """Everyone's scores, of which rounding may set the inexact apart from a whole pass's."""

    scores: Floats
    inexact: Bools
    gap: float

    def outcome(self, eligible: Bools, people: Ints, top: int) -> tuple[Outcomes, bool]:
        """And whether a whole pass is sure to rank these people, and list the top, alike."""
        outcome = outcome_of_scores(self.scores, eligible, people, top)
        watched = np.r_[people[people != NOBODY], outcome.listed_for(0)]
        return outcome, not self._too_close(watched[eligible[watched]], eligible)

    def _too_close(self, watched: Ints, eligible: Bools) -> bool:
        """Whether someone watched is within `gap` of a rival, and either's score is inexact."""
        scores, inexact, gap = self

        def near(people: Ints, rivals: Bools) -> Ints:
            own, theirs = scores[people], np.sort(scores[rivals])
            return theirs.searchsorted(own + gap, "right") - theirs.searchsorted(own - gap)

        return bool(
            (near(watched[inexact[watched]], eligible) > 1).any()
            or near(watched[~inexact[watched]], eligible & inexact).any()
        )
