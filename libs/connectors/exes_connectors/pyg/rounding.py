"""Keep rounding from changing ranks: a submatrix may be summed in a different order."""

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
"""Caps the tolerance, since 64 roundings in half precision would let a wrong layer pass."""
_SAFETY = 8
_PLAIN_AGGREGATIONS = ("add", "sum", "mean", "max", "min")


def relative_error(found: Tensor, true: Tensor) -> float:
    """The largest absolute error, divided by the largest true value."""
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
    """Whether the layer's rounding depends only on tensor shapes.

    A sigmoid's does not: a tensor's last elements take another code path, which changes some
    values.
    """
    return type(layer) in (GCNConv, GATConv, SAGEConv) and layer.aggr in _PLAIN_AGGREGATIONS


class Estimate(NamedTuple):
    """Everyone's scores. Those marked `inexact` may differ from a full pass by rounding."""

    scores: Floats
    inexact: Bools
    gap: float

    def outcome(self, eligible: Bools, people: Ints, top: int) -> tuple[Outcomes, bool]:
        """The outcome, and whether a full pass is sure to give the same ranks and top list."""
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
