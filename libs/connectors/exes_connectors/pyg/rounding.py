"""A part of a matrix can be summed in another order than the whole. Keep that out of ranks."""

import numpy as np
import torch
from torch import Tensor

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import NOBODY
from exes_core.ranking.scores import first_ranked

_MOST_ROUNDINGS = 64
_SAFETY = 8


def relative_error(found: Tensor, true: Tensor) -> float:
    """As a share of the largest true value."""
    error = float((found - true).abs().max())
    return error and error / max(float(true.abs().max()), torch.finfo(true.dtype).tiny)


def within_rounding(found: Tensor, true: object) -> bool:
    return (
        isinstance(true, Tensor)
        and true.is_floating_point()
        and found.shape == true.shape
        and relative_error(found, true) <= _MOST_ROUNDINGS * torch.finfo(true.dtype).eps
    )


def margin_for(found: Tensor, true: Tensor) -> float:
    """The gap, as a share of the largest score, that rounding like this cannot close."""
    return _SAFETY * max(relative_error(found, true), torch.finfo(true.dtype).eps)


def too_close(scores: Floats, eligible: Bools, people: Ints, top: int, gap: float) -> bool:
    """Whether one of `people`, or of the first `top`, is within `gap` of anyone else."""
    people = people[people != NOBODY]
    watched = scores[np.r_[people[eligible[people]], first_ranked(scores, eligible, top)]]
    rivals = np.sort(scores[eligible])
    near = rivals.searchsorted(watched + gap, "right") - rivals.searchsorted(watched - gap)
    return bool((near > 1).any())
