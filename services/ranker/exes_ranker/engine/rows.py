"""The outcomes of a batch, while kernels fill them in."""

from typing import NamedTuple

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.edits import NOBODY
from exes_core.probes import UNRANKED, Outcomes, Probes


class Rows(NamedTuple):
    people: Ints
    listed: Ints
    ranks: Ints
    scores: Floats
    ties: Ints
    listed_scores: Floats


def blank_rows(probes: Probes) -> Rows:
    """Nobody is ranked or listed."""
    shape, list_shape = probes.people.shape, (len(probes), probes.top)
    return Rows(
        np.array(probes.people, np.int32, order="C"),
        np.full(list_shape, NOBODY, np.int32),
        np.full(shape, UNRANKED, np.int32),
        np.zeros(shape),
        np.zeros((*shape, 2), np.int32),
        np.zeros(list_shape),
    )


def fill(rows: Rows, numbers: Ints, outcomes: Outcomes) -> None:
    for name in Rows._fields[1:]:
        getattr(rows, name)[numbers] = getattr(outcomes, name)


def outcomes_of(rows: Rows, step: float = 1.0) -> Outcomes:
    # Adding zero turns -0.0, which a sum gives or not by its order, into 0.0.
    scores, listed_scores = rows.scores * step + 0.0, rows.listed_scores * step + 0.0
    return Outcomes(rows.listed, rows.ranks, scores, rows.ties, listed_scores)
