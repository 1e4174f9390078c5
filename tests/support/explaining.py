"""Ask the explainer directly, and work out by brute force what it should say."""

from itertools import combinations, permutations

import numpy as np

from exes_client.schemas.explanations import ExplanationRequest
from exes_core.edits import (
    ADD_COLLABORATION,
    COLLABORATIONS,
    KEYWORDS,
    NOBODY,
    REMOVE_COLLABORATION,
    SKILLS,
    EditSets,
)
from exes_core.edits.dispatch import cell_keys, resolve_edits
from exes_core.probes import Outcomes, Probes
from exes_core.progress import SILENT
from exes_core.systems import Traits
from exes_explainer.answering import answer
from exes_pruning.pruner import VectorPruner
from tests.support.networks import every_edit


def request_for(case, person, kind, over, **options):
    query = case.inquiry.query
    return ExplanationRequest(
        network="test",
        query=[query.name_of(keyword.skill, case.network) for keyword in query.keywords],
        person=case.network.person_ids[person],
        kind=kind,
        over=over,
        **options,
    )


def ask(case, person, kind, over, progress=SILENT, **options):
    request = request_for(case, person, kind, over, **options)
    return answer(case, VectorPruner(case.network, None, None), request, progress)


def picked(case, person, sets):
    outcomes = case.system.probe(case.inquiry, Probes.about([person], sets))
    return outcomes.is_listed(person) if outcomes.ranks is None else outcomes.ranks[:, 0] <= case.k


def edits_of(case, change):
    return resolve_edits(case.network, case.inquiry.query, change.edits)


def thesis_space(case, person, op):
    """Every edit of one operation that the thesis's radius allows."""
    table = every_edit(case.network, case.inquiry.query)
    near = case.network.neighbourhood(person, 2 if op == REMOVE_COLLABORATION else 1)
    first, second = np.isin(table.person, near), np.isin(table.target, near)
    inside = {REMOVE_COLLABORATION: first & second, ADD_COLLABORATION: first | second}
    return table.take((table.op == op) & inside.get(op, first | (op in KEYWORDS.operations)))


def irreducible_flips(case, person, table, largest):
    """Each as a frozenset of cells."""
    before, cells, flips = picked(case, person, EditSets.single())[0], cell_keys(table), []
    for size in range(1, min(largest, len(table)) + 1):
        rows = np.array(list(combinations(range(len(table)), size)))
        flipped = picked(case, person, EditSets.from_rows(table, rows)) != before
        found = map(frozenset, cells[rows[flipped]].tolist())
        flips += [flip for flip in found if not any(smaller < flip for smaller in flips)]
    return flips


def shapley_by_orders(players, worth):
    """The mean marginal contribution over every order, with `worth(frozenset of players)`."""
    orders = list(permutations(players))
    values = dict.fromkeys(players, 0.0)
    for order in orders:
        for place, player in enumerate(order):
            gain = worth(frozenset(order[: place + 1])) - worth(frozenset(order[:place]))
            values[player] += gain / len(orders)
    return values


class TangledRanker:
    """Scores are a random, non-monotone function of the edits: each edit and each pair of edits
    shifts everyone's score. It reads the edits directly, so it is quick."""

    def __init__(self, network, seed, tangle=1.0, cheap=True, scores=True):
        rng = np.random.default_rng(seed)
        self.traits, self.gives_scores, self.tangle = Traits(cheap=cheap), scores, tangle
        self.base, self.phase = rng.normal(size=(2, network.n_people))
        self.salt = rng.uniform(1, 2)

    def probe(self, inquiry, probes):
        sets, count = probes.sets, len(probes)
        used = sets.table.take(sets.indices)
        pushes = np.sin(self.salt * (_keys(used) % 100_003)[:, None] * (1 + self.phase))
        # Whole numbers, so that sums do not depend on the order of the edits.
        pushes = np.round(1000 * pushes**3)
        sums = np.zeros((2, count, len(self.base)))
        owners = np.repeat(np.arange(count), np.diff(sets.offsets))
        np.add.at(sums[0], owners, pushes)
        np.add.at(sums[1], owners, pushes**2)
        scores = self.base + 2e-4 * sums[0] - self.tangle * 1e-7 * (sums[0] ** 2 - sums[1])
        order = np.argsort(-scores, axis=1).astype(np.int32)
        ranks = np.take_along_axis(order.argsort(axis=1) + 1, probes.people, axis=1)
        listed = np.full((count, probes.top), NOBODY, np.int32)
        listed[:, : len(self.base)] = order[:, : probes.top]
        if not self.gives_scores:
            return Outcomes(listed, ranks)
        own, first = (np.take_along_axis(scores, who, axis=1) for who in (probes.people, listed))
        return Outcomes(listed, ranks, own, None, first)


class Recording:
    """Passes probes on, and keeps them."""

    def __init__(self, system):
        self.system, self.traits, self.calls = system, system.traits, []

    def probe(self, inquiry, probes):
        self.calls.append(probes)
        return self.system.probe(inquiry, probes)

    def sets(self, reference=False):
        """Each probed set as a frozenset of (op, person, target), in order."""
        return [
            keys_of(probes.sets.edits(number))
            for probes in self.calls
            if probes.reference == reference
            for number in range(len(probes))
        ]


def keys_of(edits):
    low, high = np.minimum(edits.person, edits.target), np.maximum(edits.person, edits.target)
    link = edits.among(COLLABORATIONS.operations)
    ends = np.where(link, low, edits.person).tolist(), np.where(link, high, edits.target).tolist()
    return frozenset(zip(edits.op.tolist(), *ends, strict=True))


def over_of(op):
    return (
        "skills"
        if op in SKILLS.operations
        else "query"
        if op in KEYWORDS.operations
        else "collaborations"
    )


def _keys(edits):
    """A number for each cell, which the random games' seeds were chosen with."""
    person, target = edits.person.astype(np.int64) + 1, edits.target.astype(np.int64) + 1
    low, high = np.minimum(person, target), np.maximum(person, target)
    link = edits.among(COLLABORATIONS.operations)
    return np.where(link, -(low << 31 | high), person << 31 | target)
