"""Kernels that correct a known ranking for the few people whose scores an edit moved."""

from typing import NamedTuple

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import NOBODY
from exes_core.kernels import kernel
from exes_core.ranking.rows import Rows


class Ranking(NamedTuple):
    """The unedited one."""

    eligible: Bools
    order: Ints
    scores: Floats


class Moved(NamedTuple):
    """Eligible people, with their scores before and after."""

    people: Ints
    old: Floats
    new: Floats


@kernel
def place_among(
    others: Ints,
    scores: Floats,
    person: int,
    score: float,
    above: int,
    rows: Rows,
    number: int,
    column: int,
) -> None:
    """Rank a person among these others, and behind `above` more."""
    before = after = 0
    for at, other in enumerate(others):
        above += scores[at] > score
        before += (scores[at] == score) & (other < person)
        after += (scores[at] == score) & (other > person)
    rows.ranks[number, column] = 1 + above + before
    rows.ties[number, column, 0], rows.ties[number, column, 1] = before, after


@kernel
def list_among(
    others: Ints, scores: Floats, filled: int, listed: Ints, listed_scores: Floats
) -> None:
    """Insert these people into a list whose first `filled` places are taken, best first."""
    top = len(listed)
    for at, person in enumerate(others):
        score, place = scores[at], filled
        if filled == top and score < listed_scores[top - 1]:
            continue
        while place and (listed_scores[place - 1], -listed[place - 1]) < (score, -person):
            if place < top:
                listed[place], listed_scores[place] = listed[place - 1], listed_scores[place - 1]
            place -= 1
        if place < top:
            listed[place], listed_scores[place] = person, score
            filled = min(filled + 1, top)


@kernel
def list_unmoved(ranking: Ranking, seen: Ints, listed: Ints, listed_scores: Floats) -> int:
    """Start the list with the best of those whose score stands. Returns how many it found."""
    filled = 0
    for person in ranking.order:
        if filled == len(listed):
            break
        if not seen[person]:
            listed[filled], listed_scores[filled] = person, ranking.scores[person]
            filled += 1
    return filled


@kernel
def _ahead_of(order: Ints, scores: Floats, score: float, person: int | np.int64) -> int:
    """How many in the unedited ranking would be placed before this score and id."""
    low, high = 0, len(order)
    while low < high:
        middle = (low + high) // 2
        other = order[middle]
        if scores[other] > score or (scores[other] == score and other < person):
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def rank_after(ranking: Ranking, moved: Moved, rows: Rows, number: int) -> None:
    """Fill in one set's ranks and ties, from its scores."""
    eligible, order, scores = ranking
    for column, person in enumerate(rows.people[number]):
        if person == NOBODY or not eligible[person]:
            continue
        score, own = rows.scores[number, column], np.int64(person)
        above = _ahead_of(order, scores, score, own - len(scores))
        before = _ahead_of(order, scores, score, own) - above
        after = _ahead_of(order, scores, score, len(scores))
        after -= _ahead_of(order, scores, score, own + 1)
        for at, other in enumerate(moved.people):
            above += int(moved.new[at] > score) - int(moved.old[at] > score)
            joined = int(moved.new[at] == score) - int(moved.old[at] == score)
            before += joined * (other < person)
            after += joined * (other > person)
        rows.ranks[number, column] = 1 + above + before
        rows.ties[number, column, 0], rows.ties[number, column, 1] = before, after


@kernel
def rank_rescored(
    ranking: Ranking, offsets: Ints, people: Ints, scores: Floats, rows: Rows
) -> None:
    """Fill in every set, where set i gives new scores to `people[offsets[i]:offsets[i + 1]]`."""
    places = np.zeros(len(ranking.scores), np.int32)
    for number in range(len(offsets) - 1):
        span = np.arange(offsets[number], offsets[number + 1])
        places[people[span]] = span + 1
        for column, person in enumerate(rows.people[number]):
            if person != NOBODY:
                at = places[person]
                rows.scores[number, column] = scores[at - 1] if at else ranking.scores[person]
        kept = span[ranking.eligible[people[span]]]
        moved = Moved(people[kept], ranking.scores[people[kept]], scores[kept])
        listed, listed_scores = rows.listed[number], rows.listed_scores[number]
        rank_after(ranking, moved, rows, number)
        filled = list_unmoved(ranking, places, listed, listed_scores)
        list_among(moved.people, moved.new, filled, listed, listed_scores)
        places[people[span]] = 0
