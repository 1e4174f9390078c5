"""Ranks under network edits, found by correcting the cached ranking."""

import threading

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import NOBODY
from exes_core.kernels import kernel
from exes_core.probes import Outcomes, Probes
from exes_core.ranking.rescoring import Moved, Ranking, list_among, list_unmoved, rank_after
from exes_core.ranking.rows import (
    Rows,
    blank_rows,
    outcomes_of,
    rank_among_themselves,
    wants_order_only,
)
from exes_core.threads import for_spans
from exes_ranker.engine.active_units import Active
from exes_ranker.engine.changes import Changes, changes_of
from exes_ranker.engine.encoding import Graph
from exes_ranker.engine.first_layer import (
    Affected,
    Projections,
    Scratch,
    first_layer,
    new_scratch,
    places_heard_by,
    projections_of,
    read_again,
)
from exes_ranker.engine.formulas import score_of
from exes_ranker.engine.scoring import Scoring, Sums
from exes_ranker.engine.second_layer import safely_below, second_layer
from exes_ranker.engine.weights import Parameters


class Incremental(threading.local):
    """Answers probes on the CPU's cores. Each thread sees its own scratch."""

    def __init__(self, people: int) -> None:
        self._scratch = new_scratch(people)

    def __call__(self, scoring: Scoring, probes: Probes) -> Outcomes:
        graph, parameters = scoring.encoding.graph, scoring.encoding.weights.parameters
        changes, rows = changes_of(probes.sets, scoring), blank_rows(probes)
        among_themselves = wants_order_only(probes)
        # Probes that ask for no ranks are spared sorting everyone.
        order = np.zeros(0, np.int32) if among_themselves else scoring.order
        leaders_of = np.zeros(0, np.int64) if among_themselves else scoring.leaders_of
        ranking = Ranking(scoring.eligible, order, scoring.sums.scores)
        edited = changes, projections_of(graph, parameters.first, changes)
        model = graph, scoring.encoding.active, parameters
        fixed = (*model, scoring.sums, ranking, leaders_of, *edited, rows, among_themselves)
        for_spans(lambda start, stop: _probe_span(*fixed, self._scratch, start, stop), len(probes))
        if among_themselves:
            rank_among_themselves(rows, scoring.eligible)
        return outcomes_of(rows, scoring.step)


@kernel
def _probe_span(
    graph: Graph,
    active: Active,
    parameters: Parameters,
    sums: Sums,
    ranking: Ranking,
    leaders_of: Ints,
    changes: Changes,
    projections: Projections,
    rows: Rows,
    among_themselves: bool,
    scratch: Scratch,
    start: int,
    stop: int,
) -> None:
    eligible, order, _ = ranking
    for number in range(start, stop):
        affected, count = first_layer(
            graph, active, parameters, sums, changes, projections, number, scratch.slot
        )
        people, scores = rows.people[number], rows.scores[number]
        if among_themselves:
            heard = _with_link_ends(people, changes, number)
            places = places_heard_by(graph, heard, scratch.slot, affected, count)
        else:
            places = np.arange(1, count + 1)
        read_again(graph.hidden, active, parameters, sums.direction, affected, places)
        _score_people(graph, sums, changes, number, affected, scratch.slot, people, scores)
        if not among_themselves:
            listed, listed_scores = rows.listed[number], rows.listed_scores[number]
            lowest, top = _lowest(people, scores), len(listed)
            _relink(changes, number, affected, scratch)
            reached = second_layer(
                graph, sums, order, leaders_of, affected, count, scratch, lowest, top
            )
            filled = list_unmoved(ranking, scratch.seen, listed, listed_scores)
            if top:
                lowest = min(lowest, listed_scores[-1] if filled == top else -np.inf)
            bar = safely_below(lowest)
            moved = _rescore(graph, sums, eligible, affected, count, scratch, reached, bar)
            after = Moved(scratch.reached[:moved], scratch.old_scores, scratch.new_scores)
            rank_after(ranking, after, rows, number)
            list_among(after.people, after.new, filled, listed, listed_scores)
        for place in range(1, count + 1):
            scratch.slot[affected.people[place]] = 0


@kernel
def _with_link_ends(people: Ints, changes: Changes, number: int) -> Ints:
    start, stop = changes.offsets[number], changes.offsets[number + 1]
    heard = np.empty(len(people) + stop - start, np.int32)
    for column in range(len(people)):
        heard[column] = people[column]
    for change in range(start, stop):
        new_link = changes.link[change] > 0
        heard[len(people) + change - start] = changes.target[change] if new_link else NOBODY
    return heard


@kernel
def _score_people(
    graph: Graph,
    sums: Sums,
    changes: Changes,
    number: int,
    affected: Affected,
    slot: Ints,
    people: Ints,
    scores: Floats,
) -> None:
    for column, person in enumerate(people):
        if person == NOBODY:
            continue
        kept, reach, received = sums.kept[person], graph.reach[person], sums.received[person]
        for other in graph.links[graph.link_offsets[person] : graph.link_offsets[person + 1]]:
            if slot[other]:
                received += affected.sent[slot[other]] - sums.sent[other]
        if slot[person]:
            kept, reach = affected.kept[slot[person]], affected.reach[slot[person]]
            for change in range(changes.offsets[number], changes.offsets[number + 1]):
                if changes.link[change] and changes.person[change] == person:
                    received += changes.link[change] * affected.sent[slot[changes.target[change]]]
        scores[column] = score_of(kept, reach, received, sums.settling)


@kernel
def _relink(changes: Changes, number: int, affected: Affected, scratch: Scratch) -> None:
    for change in range(changes.offsets[number], changes.offsets[number + 1]):
        if changes.link[change]:
            sent = affected.sent[scratch.slot[changes.person[change]]]
            scratch.gained[changes.target[change]] += changes.link[change] * sent


@kernel
def _lowest(people: Ints, scores: Floats) -> float:
    lowest = np.inf
    for column, person in enumerate(people):
        if person != NOBODY:
            lowest = min(lowest, scores[column])
    return lowest


@kernel
def _rescore(
    graph: Graph,
    sums: Sums,
    eligible: Bools,
    affected: Affected,
    count: int,
    scratch: Scratch,
    total: int,
    bar: float,
) -> int:
    """Keep in `reached` the eligible who reach the bar before or after, beside both scores.

    Returns how many, and leaves `gained` and `seen` clear.
    """
    _, gained, seen, reached, old_scores, new_scores = scratch
    reach, scores, moved = graph.reach, sums.scores, 0
    for at in range(total):
        person = np.uint32(reached[at])
        gain, old = gained[person], scores[person]
        gained[person], seen[person] = 0.0, 0
        if at < count:
            kept, own_reach = affected.kept[at + 1], affected.reach[at + 1]
        elif old + max(gain * reach[person], 0.0) < bar:
            continue
        else:
            kept, own_reach = sums.kept[person], reach[person]
        if eligible[person]:
            new = score_of(kept, own_reach, sums.received[person] + gain, sums.settling)
            reached[moved], old_scores[moved], new_scores[moved] = person, old, new
            moved += 1
    return moved
