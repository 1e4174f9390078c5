"""Time each kind of probe against F, on one core.

python -m benchmarks.probes DATA [--network acl] [--cases 20] [--seed 1]
"""

import argparse
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.unit import dense_pass, median_seconds, network_and_gcn, unit_seconds
from exes_core.arrays import Ints
from exes_core.bundle import Bundle
from exes_core.definitions import SystemInputs
from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_KEYWORD,
    ADD_SKILL,
    NOBODY,
    REMOVE_COLLABORATION,
    REMOVE_SKILL,
    EditSets,
    EditTable,
)
from exes_core.edits.dispatch import cell_keys, edited_network, edited_query
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.network import Network
from exes_core.probes import Probes
from exes_core.systems import System
from exes_platform.systems import SYSTEMS

K = 10


@dataclass(frozen=True)
class Trial:
    """A work's skills as the query, and someone from the first 2K as the subject."""

    network: Network
    inquiry: Inquiry
    subject: int
    rng: np.random.Generator

    def skill_edits(self, count: int) -> Probes:
        """Half removals and half additions, among the subject and their collaborators."""
        held = self._held_nearby()
        people = self.rng.choice(self.network.neighbourhood(self.subject, 1), len(held))
        skills = self.rng.integers(self.network.n_skills, size=len(held))
        new = self.network.skills[people, skills] == 0
        added = EditTable.of(ADD_SKILL, people[new], skills[new], self.network.usual_weight)
        return self._small_sets(EditTable.join([held, added]), count)

    def collaboration_edits(self, count: int) -> Probes:
        """Half removals of the neighbourhood's links, and half new links from it to anyone."""
        near, links = self.network.neighbourhood(self.subject, 1), self.network.collaborations
        old = links[near].tocoo()
        removed = EditTable.of(REMOVE_COLLABORATION, near[old.row], old.col, 0)
        people = self.rng.choice(near, old.nnz + 3)
        others = self.rng.integers(self.network.n_people, size=len(people))
        new = (links[people, others] == 0) & (people != others)
        added = EditTable.of(ADD_COLLABORATION, people[new], others[new], 1)
        return self._small_sets(EditTable.join([removed, added]), count)

    def keyword_edits(self, count: int) -> Probes:
        asked = [keyword.skill for keyword in self.inquiry.query.keywords]
        others = np.setdiff1d(np.arange(self.network.n_skills), asked)
        return self._small_sets(EditTable.of(ADD_KEYWORD, NOBODY, others, 1), count)

    def masks(self, count: int) -> Probes:
        """Each skill name is masked across the neighbourhood with probability a half."""
        held = self._held_nearby()
        masked = self.rng.random((count, self.network.n_skills)) < 0.5
        sets = [np.flatnonzero(row[held.target]).tolist() for row in masked]
        return Probes.about([self.subject], EditSets.from_lists(held, sets))

    def _held_nearby(self) -> EditTable:
        near = self.network.neighbourhood(self.subject, 1)
        held = self.network.skills[near].tocoo()
        return EditTable.of(REMOVE_SKILL, near[held.row], held.col, 0)

    def _small_sets(self, table: EditTable, count: int) -> Probes:
        table = table.take(np.unique(cell_keys(table), return_index=True)[1])
        sizes = np.minimum(self.rng.integers(1, 4, count), len(table))
        sets = [self.rng.choice(len(table), size, replace=False).tolist() for size in sizes]
        return Probes.about([self.subject], EditSets.from_lists(table, sets))


def trials(network: Network, ranker: System, count: int, seed: int) -> Iterator[Trial]:
    assert network.works is not None
    rng, works = np.random.default_rng(seed), network.works.skills
    for work in rng.choice(np.flatnonzero(np.diff(works.indptr)), count, replace=False):
        inquiry = Inquiry(Query(tuple(Keyword(int(skill)) for skill in works[[work]].indices)))
        first = ranker.probe(inquiry, _search(2 * K)).listed_for(0)
        yield Trial(network, inquiry, int(rng.choice(first)), rng)


def _search(top: int) -> Probes:
    return Probes.about([], EditSets.single(), top=top)


def _order_of_five(trial: Trial) -> Probes:
    probes = trial.skill_edits(1000)
    near: Ints = trial.network.neighbourhood(trial.subject, 1)
    return Probes(probes.sets, trial.rng.choice(near, (len(probes), 5)), order_only=True)


KINDS: dict[str, tuple[Callable[[Trial], Probes], str]] = {
    "1-3 skill edits": (lambda trial: trial.skill_edits(1000), "F/500"),
    "  with the top 11": (lambda trial: replace(trial.skill_edits(1000), top=K + 1), ""),
    "  order of five people": (_order_of_five, ""),
    "  as a reference probe": (lambda trial: replace(trial.skill_edits(3), reference=True), ""),
    "1-3 collaboration edits": (lambda trial: trial.collaboration_edits(1000), "F/200"),
    "half the neighbourhood's skills masked": (lambda trial: trial.masks(50), ""),
    "1-3 keywords added": (lambda trial: trial.keyword_edits(500), "1 F"),
    "  listing the top 11": (lambda trial: replace(trial.keyword_edits(200), top=K + 1), "1 F"),
}


def seconds_a_probe(ranker: System, inquiry: Inquiry, probes: Probes) -> float:
    start = time.perf_counter()
    ranker.probe(inquiry, probes)
    return (time.perf_counter() - start) / len(probes)


def report(network: Network, model: Bundle, name: str, cases: int, seed: int) -> None:
    ranker = SYSTEMS[name].build(SystemInputs(network, model))
    warming = next(trials(network, ranker, 1, seed + 1))
    for make, _ in KINDS.values():
        ranker.probe(warming.inquiry, make(warming))
    rows, units = [], []
    for trial in trials(network, ranker, cases, seed):
        # Doubling the weights asks the same of the ranker, as a query that it has not cached.
        doubled = tuple(Keyword(asked.skill, 2.0) for asked in trial.inquiry.query.keywords)
        inquiry = Inquiry(Query(doubled))
        batches = [trial.skill_edits(1), *(make(trial) for make, _ in KINDS.values())]
        rows.append([seconds_a_probe(ranker, inquiry, probes) for probes in batches])
        units.append(unit_seconds(network, model, repeats=3))
    unit = float(np.median(units))
    print(f"\n{name}: F = {unit * 1e3:.1f} ms; mean and worst of {cases} subjects")
    targets = {"first probe on a new query": "1 F"} | {kind: t for kind, (_, t) in KINDS.items()}
    for (kind, target), times in zip(targets.items(), np.transpose(rows), strict=True):
        ratios = f"F/{unit / times.mean():<7.0f} worst F/{unit / times.max():<7.1f}"
        print(f"{kind:40}{times.mean() * 1e6:9.1f} µs  {ratios}{target and 'target ' + target}")


def report_exactness(network: Network, model: Bundle, cases: int, seed: int) -> None:
    """Everyone's rank under mixed edits, against float64 PyG on the rebuilt network."""
    ranker, everyone = SYSTEMS["gcn"].build(SystemInputs(network, model)), network.n_people
    misplaced, error = 0, 0.0
    for trial in trials(network, ranker, cases, seed):
        kinds = (trial.skill_edits, trial.collaboration_edits, trial.keyword_edits)
        edits = EditTable.join(kind(1).sets.edits(0) for kind in kinds)
        found = ranker.probe(trial.inquiry, Probes.about([], EditSets.single(edits), top=everyone))
        assert found.listed_scores is not None
        query = edited_query(trial.inquiry.query, edits)
        plain = dense_pass(edited_network(network, edits), model, query, np.float64)()
        in_order = plain[found.listed[0]]
        # Under this, the plain sums differ by the order of their terms alone.
        misplaced += np.count_nonzero(np.diff(in_order) > 1e-13)
        error = max(error, np.abs(in_order - found.listed_scores[0]).max())
    print(f"Against float64 PyG: {misplaced} of {cases * everyone} places out of order", end="; ")
    print(f"scores within {error:.1e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--network", default="acl", choices=["acl", "github"])
    parser.add_argument("--cases", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    network, model = network_and_gcn(asked.data, asked.network)
    os.environ["EXES_THREADS"] = "1"
    with threadpool_limits(1):
        for name in ("gcn", "match"):
            report(network, model, name, asked.cases, asked.seed)
        print(f"\nDense PyG pass: {median_seconds(dense_pass(network, model), 5) * 1e3:.0f} ms")
        report_exactness(network, model, 5, asked.seed)


if __name__ == "__main__":
    main()
