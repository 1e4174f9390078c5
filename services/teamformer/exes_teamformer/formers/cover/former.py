"""Greedy set cover.

Each round takes whoever holds the greatest weight of the keywords still missing, and the ranker
breaks ties. Given a size, places left over go to a further cover of the query, as backups.
"""

from functools import partial

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.definitions import SystemInputs
from exes_core.edits import COLLABORATIONS, KEYWORDS, NOBODY
from exes_core.inquiry import Inquiry
from exes_core.kernels import kernel
from exes_core.probes import Outcomes, Probes
from exes_core.ranking.teams import HAIR, check_size
from exes_teamformer.batching import in_chunks, over_spans, sets_at_once
from exes_teamformer.contests import Contests, settle
from exes_teamformer.overlay import Asked, Batch, Wanted, exactly, wanted_under

# Nearly every holder ties in the last round, and the ranker must score them all.
_CHEAP_HOLDERS_PER_SKILL = 100


class CoverFormer:
    def __init__(self, inputs: SystemInputs) -> None:
        network, ranker = inputs.network, inputs.ranker
        assert ranker is not None
        self._network, self._ranker = network, ranker
        few_tie = network.skills.nnz <= _CHEAP_HOLDERS_PER_SKILL * network.n_skills
        self.traits = ranker.traits.around(
            ignores=ranker.traits.ignores & {*COLLABORATIONS.operations},
            cheap=ranker.traits.cheap and few_tie,
        )

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        self.traits.admit(probes.sets)
        check_size(inquiry.team_size or 0)
        form = partial(self._form, inquiry)
        return in_chunks(form, probes, sets_at_once(self._network, inquiry))

    def _form(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        count, subjects = len(probes), probes.people
        teams = np.zeros((count, 0), np.int32)
        margins, ties = np.full(subjects.shape, -np.inf), np.zeros((*subjects.shape, 2), np.int32)
        growing, cover_starts = _has_keywords(inquiry, probes), np.zeros(count, np.int64)
        if inquiry.leader is not None:
            teams = np.where(growing, inquiry.leader, NOBODY).astype(np.int32)[:, None]
            margins[(subjects == inquiry.leader) & growing[:, None]] = 1.0
        while growing.any() and teams.shape[1] != inquiry.team_size:
            sets = np.flatnonzero(growing)
            contests, edges = self._round(inquiry, probes, sets, teams, cover_starts)
            tied = np.flatnonzero(contests.sizes > 1)
            verdicts = settle(self._ranker, inquiry, probes, contests, tied)
            # A person's margin is that of their best round, which for a member is the one won.
            standing = np.where(np.abs(verdicts.leads) % 1 > 0, verdicts.leads, edges)
            standing = np.where(
                verdicts.leads > 0, np.maximum(standing, HAIR), np.minimum(standing, -HAIR)
            )
            rows, columns = np.nonzero(standing > margins[sets])
            margins[sets[rows], columns] = standing[rows, columns]
            ties[sets[rows], columns] = verdicts.ties[rows, columns]
            growing[sets] = verdicts.winners != NOBODY
            if growing.any():
                teams = np.column_stack([teams, np.full(count, NOBODY, np.int32)])
                teams[sets, -1] = verdicts.winners
        return Outcomes(teams, scores=np.where(np.isfinite(margins), margins, -1.0), ties=ties)

    def _round(
        self, inquiry: Inquiry, probes: Probes, sets: Ints, teams: Ints, cover_starts: Ints
    ) -> tuple[Contests, Floats]:
        asked, batch = Asked.of(self._network, inquiry), Batch.of(probes.sets)
        subjects, people = exactly(probes.people, np.int32), self._network.n_people
        state = (teams, cover_starts, inquiry.team_size is not None)

        def search(start: int, stop: int) -> tuple[Ints, Ints, Floats]:
            scratch = (np.zeros(people, bool), np.zeros(people, np.int32), np.zeros(people))
            return _best_covers(asked, batch, sets[start:stop], subjects, *state, *scratch)

        sizes, candidates, edges = over_spans(search, len(sets))
        return Contests(sets, sizes, candidates), edges


def _has_keywords(inquiry: Inquiry, probes: Probes) -> Bools:
    added, removed = (probes.sets.count(probes.sets.table.op == op) for op in KEYWORDS.operations)
    return np.asarray(len(inquiry.query.keywords) + added - removed > 0)


@kernel
def _add_gains(wanted: Wanted, seat: Ints, cover_start: int, gain: Floats) -> float:
    """Credit outsiders with the keywords that this cover's members lack; return the most."""
    best = 0.0
    for keyword, weight in enumerate(wanted.weights):
        holders = wanted.people[wanted.offsets[keyword] : wanted.offsets[keyword + 1]]
        for person in holders:
            if seat[person] > cover_start:
                break
        else:
            for person in holders:
                if not seat[person]:
                    gain[person] += weight
                    best = max(best, gain[person])
    return best


@kernel
def _best_covers(
    asked: Asked,
    batch: Batch,
    sets: Ints,
    subjects: Ints,
    teams: Ints,
    cover_starts: Ints,
    fill: bool,
    edited: Bools,
    seat: Ints,
    gain: Floats,
) -> tuple[Ints, Ints, Floats]:
    """How many tie for each set's next place, who they are, and by how many average keywords
    each person of interest gains more than their best rival."""
    sizes, edges = np.zeros(len(sets), np.int64), np.zeros((len(sets), subjects.shape[1]))
    candidates = [np.int32(0)][:0]
    for row, number in enumerate(sets):
        wanted = wanted_under(asked, batch, number, edited)
        for place, member in enumerate(teams[number]):
            seat[member] = place + 1
        best = _add_gains(wanted, seat, cover_starts[number], gain)
        if not best and fill:
            cover_starts[number] = teams.shape[1]
            best = _add_gains(wanted, seat, cover_starts[number], gain)
        unit = wanted.weights.mean()
        for column, subject in enumerate(subjects[number]):
            rival = 0.0
            for person in wanted.people:
                if person != subject:
                    rival = max(rival, gain[person])
            own = gain[subject] if subject != NOBODY else 0.0
            edges[row, column] = (own - rival) / unit if best else -np.inf
        for person in wanted.people:
            if best and gain[person] == best:
                candidates.append(person)
                sizes[row] += 1
            gain[person] = 0.0
        for member in teams[number]:
            seat[member] = 0
    return sizes, np.array(candidates), edges
