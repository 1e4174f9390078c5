"""Ranks under keyword edits.

A score is a weighted sum of one column for each keyword. float32 columns place nearly everyone
above or below the subject, and the few within their rounding error are scored exactly.
"""

from functools import partial

import numpy as np

from exes_core.arrays import Bools, Floats, Ints, offsets_of
from exes_core.edits import NOBODY
from exes_core.inquiry import Keyword
from exes_core.kernels import kernel
from exes_core.probes import UNRANKED, Outcomes, Probes
from exes_core.ranking.rescoring import list_among, place_among
from exes_core.ranking.rows import (
    Rows,
    blank_rows,
    outcomes_of,
    rank_among_themselves,
    wants_order_only,
)
from exes_core.threads import for_spans
from exes_ranker.engine.active_units import Active
from exes_ranker.engine.encoding import Encoding, Graph
from exes_ranker.engine.exact_scores import Lanes, Queries, exact_scores, lanes_of, query_of
from exes_ranker.engine.keyword_columns import ROUNDING, Columns, Table
from exes_ranker.engine.weights import Parameters

_TILE = 1024  # People summed at once, so that their sums stay in the first-level cache.
_STRETCH = 128
_LANES = 32
_LOWEST = -1e37  # Below any score, and above the ineligible.


class KeywordScreen:
    def __init__(self, encoding: Encoding) -> None:
        self.encoding, self._columns = encoding, Columns(encoding)
        # Scores round each term to a grid step: hidden units at each of a person's collaborators.
        degree = np.diff(encoding.links.indptr).max(initial=0)
        self._slack = float((degree + 1) * (encoding.hidden.shape[1] + 256))

    def __call__(self, keywords: tuple[Keyword, ...], eligible: Bools, probes: Probes) -> Outcomes:
        """For sets of keyword edits alone, which keep the least levels that the encoding has."""
        encoding, sets = self.encoding, probes.sets
        parameters = encoding.weights.parameters
        model = encoding.graph, encoding.active, parameters
        queries = Queries(
            np.array([keyword.skill for keyword in keywords], np.int32),
            np.array([keyword.weight for keyword in keywords], np.float64),
            sets.offsets,
            sets.table.target[sets.indices],
            sets.table.weight[sets.indices],
        )
        rows = blank_rows(probes)
        if wants_order_only(probes):
            _fill_scores(model, queries, rows)
            rank_among_themselves(rows, eligible)
            _unrank_where_empty(queries, len(parameters.gains), rows)
            return outcomes_of(rows, encoding.weights.step)
        needed = np.union1d(queries.asked, queries.skills[queries.skills < len(parameters.gains)])
        if len(needed) > self._columns.capacity and len(probes) > 1:
            halves = np.array_split(np.arange(len(probes)), 2)
            return Outcomes.join([self(keywords, eligible, probes.take(half)) for half in halves])
        table = self._columns.holding(needed)
        _fill_scores(model, queries, rows)
        floor = np.where(eligible, np.float32(0), np.float32(-np.inf))
        fixed = (*model, table, self._slack, floor, queries, rows)
        for_spans(partial(_probe_span, *fixed), len(probes), least=64)
        return outcomes_of(rows, encoding.weights.step)


def _unrank_where_empty(queries: Queries, n_skills: int, rows: Rows) -> None:
    steps = np.where(queries.weights > 0, 1, -1) * (queries.skills < n_skills)
    empty = len(queries.asked) + np.diff(offsets_of(steps)[queries.offsets]) == 0
    rows.ranks[empty], rows.ties[empty] = UNRANKED, 0


def _fill_scores(model: tuple[Graph, Active, Parameters], queries: Queries, rows: Rows) -> None:
    """Those of the people asked about, who are mostly the same from one set to the next."""
    graph, _, parameters = model

    def fill(start: int, stop: int) -> None:
        slot = np.zeros(len(graph.reach), np.int32)
        for first in range(start * _LANES, stop * _LANES, _LANES):
            asked = rows.people[first : first + _LANES]
            lanes = lanes_of(queries, parameters, first, first + len(asked))
            people, places = np.unique(asked, return_inverse=True)
            scores = exact_scores(*model, lanes, slot, people) * lanes.scales
            rows.scores[first : first + _LANES] = np.take_along_axis(scores.T, places, axis=1)

    for_spans(fill, -(-len(rows.people) // _LANES), least=2)


@kernel
def _probe_span(
    graph: Graph,
    active: Active,
    parameters: Parameters,
    table: Table,
    slack: float,
    floor: Floats,
    queries: Queries,
    rows: Rows,
    start: int,
    stop: int,
) -> None:
    rough, doubtful = np.empty(len(floor), np.float32), np.empty(len(floor), np.int32)
    slot = np.zeros(len(floor), np.int32)
    for number in range(start, stop):
        skills, weights, scale = query_of(queries, number, len(parameters.gains))
        if not len(skills):
            continue
        lanes, error = lanes_of(queries, parameters, number, number + 1), slack
        for at, skill in enumerate(skills):
            operations = len(parameters.second) + len(skills) + 8
            error += operations * ROUNDING * weights[at] * table.size[table.row_of[skill]]
        _sum_columns(table, floor, skills, weights, rough)

        for column, person in enumerate(rows.people[number]):
            if person != NOBODY and floor[person] == 0:
                score = rows.scores[number, column]
                above, near = _around(rough, score / scale, error, doubtful)
                scores = _scores_of(graph, active, parameters, lanes, slot, rough, near, person)
                place_among(near, scores, person, score, above, rows, number, column)

        if rows.listed.shape[1]:
            near, nobody = (
                _contenders(rough, rows.listed.shape[1], error, doubtful),
                np.int32(NOBODY),
            )
            scores = _scores_of(graph, active, parameters, lanes, slot, rough, near, nobody)
            list_among(near, scores, 0, rows.listed[number], rows.listed_scores[number])


@kernel
def _scores_of(
    graph: Graph,
    active: Active,
    parameters: Parameters,
    lanes: Lanes,
    slot: Ints,
    rough: Floats,
    people: Ints,
    skipped: np.int32,
) -> Floats:
    """For one query. The person who is `skipped` gets minus infinity."""
    unknown, scores = np.empty(len(people), np.int32), np.empty(len(people))
    for at, person in enumerate(people):
        # With no hidden units every term is positive, so a rough zero is a true one.
        known = person == skipped or (not len(lanes.directions) and rough[person] == 0)
        unknown[at] = NOBODY if known else person
    exact = exact_scores(graph, active, parameters, lanes, slot, unknown)
    for at, person in enumerate(people):
        scores[at] = -np.inf if person == skipped else exact[at, 0] * lanes.scales[0]
    return scores


@kernel
def _sum_columns(table: Table, floor: Floats, skills: Ints, weights: Floats, rough: Floats) -> None:
    for start in range(0, len(floor), _TILE):
        tile, source = rough[start : start + _TILE], floor[start : start + _TILE]
        for at in range(len(tile)):
            tile[at] = source[at]
        for number, skill in enumerate(skills):
            source = table.values[table.row_of[skill], start : start + _TILE]
            weight = np.float32(weights[number])
            for at in range(len(tile)):
                tile[at] += weight * source[at]


@kernel
def _count_from(rough: Floats, start: int, least: np.float32) -> int:
    """How many in one stretch reach a value. Vectorised, so most stretches are skipped cheaply."""
    count = np.int32(0)
    for at in range(np.uint64(start), np.uint64(min(start + _STRETCH, len(rough)))):
        count = np.int32(count + np.int32(rough[at] >= least))
    return int(count)


@kernel
def _around(rough: Floats, score: float, error: float, doubtful: Ints) -> tuple[int, Ints]:
    """How many are surely above the score, and who is too near it to tell."""
    low, high = np.float32(score - error), np.float32(score + error)
    above = count = 0
    for start in range(0, len(rough), _STRETCH):
        over = _count_from(rough, start, high)
        above += over
        if _count_from(rough, start, low) > over:
            for person in range(start, min(start + _STRETCH, len(rough))):
                if low <= rough[person] < high:
                    doubtful[count] = person
                    count += 1
    return above, doubtful[:count]


@kernel
def _contenders(rough: Floats, top: int, error: float, doubtful: Ints) -> Ints:
    """Everyone who may be among the first `top`."""
    best, count = np.full(top, _LOWEST, np.float32), 0
    least = np.float32(_LOWEST)
    for start in range(0, len(rough), _STRETCH):
        if not _count_from(rough, start, least):
            continue
        for person in range(start, min(start + _STRETCH, len(rough))):
            if rough[person] < least:
                continue
            doubtful[count], place = person, top - 1
            count += 1
            if rough[person] > best[place]:
                while place and best[place - 1] < rough[person]:
                    best[place] = best[place - 1]
                    place -= 1
                best[place] = rough[person]
                least = np.float32(best[top - 1] - 2 * error)
    left = 0
    for person in doubtful[:count]:
        doubtful[left] = person
        left += int(rough[person] >= least)
    return doubtful[:left]
