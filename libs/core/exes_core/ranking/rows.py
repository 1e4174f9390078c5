"""The outcomes of a batch, while they are filled in."""

from typing import NamedTuple

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import NOBODY
from exes_core.probes import STRANGER, UNRANKED, Outcomes, Probes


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


def fill(rows: Rows, numbers: Ints | slice, outcomes: Outcomes) -> None:
    for name in Rows._fields[1:]:
        getattr(rows, name)[numbers] = getattr(outcomes, name)


def outcomes_of(rows: Rows, step: float = 1.0) -> Outcomes:
    # Adding zero turns -0.0, which a sum gives or not by its order, into 0.0.
    scores, listed_scores = rows.scores * step + 0.0, rows.listed_scores * step + 0.0
    return Outcomes(rows.listed, rows.ranks, scores, rows.ties, listed_scores)


def wants_order_only(probes: Probes) -> bool:
    return probes.order_only and not probes.top


def rank_among_themselves(rows: Rows, eligible: Bools) -> None:
    """Fill in ranks and ties from the scores, as if each set's people were the only ones."""
    sets, columns = np.nonzero((rows.people != NOBODY) & eligible[rows.people])
    scores = rows.scores[sets, columns]
    order = np.lexsort((rows.people[sets, columns], -scores, sets))
    columns, scores, at = columns[order], scores[order], np.arange(len(order))
    new_score = np.ones(len(order), bool)
    new_score[1:] = (sets[1:] != sets[:-1]) | (scores[1:] != scores[:-1])
    bounds, tie = np.append(at[new_score], len(order)), np.cumsum(new_score) - 1
    rows.ranks[sets, columns] = 1 + at - np.searchsorted(sets, sets)
    rows.ties[sets, columns] = np.column_stack([at - bounds[tie], bounds[tie + 1] - 1 - at])


def make_room(rows: Rows, numbers: Ints, strangers: Floats) -> None:
    """Give people with these scores their places in these sets, behind their equals."""
    rising, top = np.sort(strangers), rows.listed.shape[1]
    best = rising[::-1][:top]
    for number in numbers:
        ahead = len(rising) - np.searchsorted(rising, rows.scores[number], side="right")
        rows.ranks[number] += ahead * (rows.ranks[number] != UNRANKED)
        listed = np.append(rows.listed[number], np.full(len(best), STRANGER))
        scores = np.append(rows.listed_scores[number], best)
        order = np.lexsort((-scores, listed == NOBODY))[:top]
        rows.listed[number], rows.listed_scores[number] = listed[order], scores[order]
