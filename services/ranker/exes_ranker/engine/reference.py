"""Scores under network edits, recomputed from the edited rows, with no sum corrected."""

import numpy as np
from scipy.sparse import csr_array

from exes_core.applying import with_cells
from exes_core.arrays import Floats, Ints, gather_runs
from exes_core.edits import COLLABORATION_OPS, SKILL_OPS, EditTable, Op
from exes_core.probes import Outcomes, Probes
from exes_core.ranking import outcome_of_scores
from exes_ranker.engine.encoding import hidden_rows, squared_levels, with_values
from exes_ranker.engine.formulas import focus_of, kept_and_sent, reach_of, score_of
from exes_ranker.engine.rows import blank_rows, fill, outcomes_of
from exes_ranker.engine.scoring import Scoring


def recompute(scoring: Scoring, probes: Probes) -> Outcomes:
    rows = blank_rows(probes)
    for number, people in enumerate(probes.people):
        scores = _edited_scores(scoring, probes.sets.edits(number))
        outcome = outcome_of_scores(scores, scoring.eligible, people, probes.top)
        fill(rows, np.array([number]), outcome)
    return outcomes_of(rows, scoring.step)


def _edited_scores(scoring: Scoring, edits: EditTable) -> Floats:
    encoding, sums = scoring.encoding, scoring.sums
    parameters = encoding.weights.parameters
    skill, link = edits.take(edits.among(SKILL_OPS)), edits.take(edits.among(COLLABORATION_OPS))
    ends, others = np.r_[link.person, link.target], np.r_[link.target, link.person]
    edited = np.union1d(skill.person, ends)
    if not len(edited):
        return sums.scores
    near = _with_collaborators(encoding.links, edited)
    far = _with_collaborators(encoding.links, near)
    own = np.searchsorted(far, near)

    present = np.tile(link.op == Op.ADD_COLLABORATION, 2).astype(np.float32)
    links = _edited_rows(encoding.links, far, ends, others, present)
    new_levels = scoring.levels_after(skill.target, skill.weight)
    levels = _edited_rows(encoding.levels, far, skill.person, skill.target, new_levels)
    reach = reach_of(np.diff(links.indptr))

    heard = links[own]
    heard = csr_array(
        (heard.data, np.searchsorted(far, heard.indices), heard.indptr), (len(near), len(far))
    )
    hidden = hidden_rows(parameters, heard, own, levels, reach)
    readout = np.rint(np.maximum(hidden, 0) * sums.direction).sum(axis=1)
    held = levels[own]
    direct = with_values(held, np.rint(held.data * sums.wanted[held.indices])).sum(axis=1)
    direct *= focus_of(squared_levels(held), parameters.crowding)

    kept, sent, scores = sums.kept[far], sums.sent.copy(), sums.scores.copy()
    kept[own], share = kept_and_sent(readout, direct, reach[own], parameters.spread)
    sent[near] = np.rint(share)
    scores[far] = score_of(kept, reach, links @ sent, parameters.settling)
    return scores


def _with_collaborators(links: csr_array, people: Ints) -> Ints:
    inside = np.zeros(links.shape[0], bool)
    inside[people] = inside[gather_runs(links.indptr, links.indices, people)[1]] = True
    return np.flatnonzero(inside)


def _edited_rows(
    matrix: csr_array, people: Ints, rows: Ints, columns: Ints, values: Floats
) -> csr_array:
    """The rows of these people, who are in rising order, with some cells overwritten."""
    return with_cells(matrix[people], np.searchsorted(people, rows), columns, values)
