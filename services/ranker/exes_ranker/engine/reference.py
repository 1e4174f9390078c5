"""Scores under network edits, recomputed from the edited rows, with no sum corrected."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import Floats, Ints, gather_runs, with_cells
from exes_core.edits import COLLABORATIONS, SKILLS, EditTable
from exes_core.edits.collaborations.family import both_ways
from exes_core.kernels import kernel
from exes_core.probes import Outcomes, Probes
from exes_core.ranking.rows import blank_rows, fill, outcomes_of
from exes_core.ranking.scores import outcome_of_scores
from exes_ranker.engine.encoding import (
    Encoding,
    Graph,
    hidden_rows,
    project,
    squared_levels,
    with_values,
)
from exes_ranker.engine.formulas import focus_of, kept_and_sent, reach_of, score_of, sum_over
from exes_ranker.engine.scoring import Scoring

_SETS_AT_ONCE = 8


class _Shared(NamedTuple):
    """What a few sets have in common. The answers of one explanation mostly edit one person, and
    around a hub this is most of the work."""

    edited: Ints
    """Those whom any of the sets edits."""
    near: Ints
    """They and their collaborators."""
    heard: Floats
    """(near, hidden): the sum of what each gets from collaborators whom no set edits."""


def recompute(scoring: Scoring, probes: Probes) -> Outcomes:
    rows = blank_rows(probes)
    for start in range(0, len(probes), _SETS_AT_ONCE):
        sets = [probes.sets.edits(n) for n in range(len(probes))[start : start + _SETS_AT_ONCE]]
        shared = _shared_by(scoring.encoding, sets)
        for number, edits in enumerate(sets, start):
            scores = _edited_scores(scoring, shared, edits) if shared else scoring.sums.scores
            outcome = outcome_of_scores(scores, scoring.eligible, probes.people[number], probes.top)
            fill(rows, np.array([number]), outcome)
    return outcomes_of(rows, scoring.step)


def _shared_by(encoding: Encoding, sets: Sequence[EditTable]) -> _Shared | None:
    """None if the sets leave the network as it is."""
    edited = _edited_people(EditTable.join(sets))
    if not len(edited):
        return None
    near = _with_collaborators(encoding.links, edited)
    listeners = encoding.links[near].tocsc()
    senders = np.setdiff1d(np.flatnonzero(np.diff(listeners.indptr)), edited, assume_unique=True)
    first = encoding.weights.parameters.first
    heard = np.zeros((len(near), first.shape[1]))
    _send_vectors(encoding.graph, first, senders, listeners.indptr, listeners.indices, heard)
    return _Shared(edited, near, heard)


@kernel
def _send_vectors(
    graph: Graph, first: Floats, senders: Ints, offsets: Ints, listeners: Ints, heard: Floats
) -> None:
    """Work out each sender's vector from their skills, and add it to each listener's row."""
    vector = np.empty(first.shape[1])
    for sender in senders:
        project(graph, first, sender, vector)
        reach = graph.reach[sender]
        for listener in listeners[offsets[sender] : offsets[sender + 1]]:
            for unit in range(len(vector)):
                heard[listener, unit] += np.rint(vector[unit] * reach)


def _edited_scores(scoring: Scoring, shared: _Shared, edits: EditTable) -> Floats:
    encoding, sums = scoring.encoding, scoring.sums
    graph, parameters = encoding.graph, encoding.weights.parameters
    near = np.union1d(_with_collaborators(encoding.links, _edited_people(edits)), shared.edited)
    links, levels = _edited_network(scoring, near, edits)
    reach = reach_of(np.diff(links.indptr))

    from_edited = links[:, shared.edited]
    senders = np.searchsorted(near, shared.edited)[from_edited.indices]
    from_edited = csr_array((from_edited.data, senders, from_edited.indptr), (len(near),) * 2)
    hidden = hidden_rows(parameters, from_edited, levels, reach)
    hidden += shared.heard[np.searchsorted(shared.near, near)]
    readout = np.rint(np.maximum(hidden, 0) * sums.direction).sum(axis=1)
    direct = with_values(levels, np.rint(levels.data * sums.wanted[levels.indices])).sum(axis=1)
    direct *= focus_of(squared_levels(levels), parameters.crowding)

    sent, scores = sums.sent.copy(), sums.scores.copy()
    kept, share = kept_and_sent(readout, direct, reach, parameters.spread)
    sent[near] = np.rint(share)
    far = _with_collaborators(encoding.links, near)
    received = _received(graph, sent, far)
    scores[far] = score_of(sums.kept[far], graph.reach[far], received, parameters.settling)
    scores[near] = score_of(kept, reach, links @ sent, parameters.settling)
    return scores


@kernel
def _received(graph: Graph, sent: Floats, people: Ints) -> Floats:
    received = np.empty(len(people))
    for at, person in enumerate(people):
        received[at] = sum_over(graph.link_offsets, graph.links, person, sent)
    return received


def _edited_people(edits: EditTable) -> Ints:
    people = edits.person[edits.among(SKILLS.operations + COLLABORATIONS.operations)]
    return np.union1d(people, edits.target[edits.among(COLLABORATIONS.operations)])


def _with_collaborators(links: csr_array, people: Ints) -> Ints:
    inside = np.zeros(links.shape[0], bool)
    inside[people] = inside[gather_runs(links.indptr, links.indices, people)[1]] = True
    return np.flatnonzero(inside)


def _edited_network(
    scoring: Scoring, people: Ints, edits: EditTable
) -> tuple[csr_array, csr_array]:
    """The links and the levels of these people, who are in rising order, after the edits."""

    def rows(matrix: csr_array, edited: Ints, columns: Ints, values: Floats) -> csr_array:
        return with_cells(matrix[people], np.searchsorted(people, edited), columns, values)

    skill = edits.take(edits.among(SKILLS.operations))
    link = edits.take(edits.among(COLLABORATIONS.operations))
    levels = scoring.levels_after(skill.target, skill.weight)
    return (
        rows(scoring.encoding.links, *both_ways(link)),
        rows(scoring.encoding.levels, skill.person, skill.target, levels),
    )
