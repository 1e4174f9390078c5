from dataclasses import replace

import numpy as np
import pytest

from exes_core.definitions import SystemInputs
from exes_core.edits import NOBODY
from exes_core.edits.dispatch import edited_network, edited_query
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.probes import Outcomes, Probes
from exes_platform.systems import SYSTEMS
from tests.support import plain_formers
from tests.support.networks import (
    PlainRanker,
    network_of,
    random_edit_sets,
    random_network,
    spread_match,
)

FORMERS = ["bfs", "cover", "diameter", "authority"]
PEOPLE = 24


def stringy_network(seed):
    """Long paths, several components and rare skills, where one edit moves many distances."""
    rng = np.random.default_rng(seed)
    links = [(p, p - rng.integers(1, 4)) for p in range(3, PEOPLE) for _ in range(rng.poisson(1.5))]
    weights = (rng.random((PEOPLE, 7)) < 0.12) * rng.integers(1, 5, (PEOPLE, 7))
    return network_of(weights, links)


def random_case(name, seed):
    rng = np.random.default_rng(seed)
    network = stringy_network(seed) if seed % 2 else random_network(seed, PEOPLE, 7, seed % 4 > 0)
    # Skill 7 is unknown to the network.
    keywords = tuple(
        Keyword(int(skill), float(rng.choice([1, 1, 2.5])), float(rng.choice([0, 0, 0, 2])))
        for skill in rng.choice(8, rng.integers(1, 6), replace=False)
    )
    eligible = rng.random(PEOPLE) < (0.7 if seed % 3 == 0 else 1)
    led = name == "bfs" or rng.random() < 0.3
    inquiry = Inquiry(
        Query(keywords, ("unheard of",)),
        np.packbits(eligible).tobytes(),
        int(rng.choice(np.flatnonzero(eligible))) if led else None,
        int(rng.integers(1, 6)) if rng.random() < 0.4 else None,
    )
    sets = random_edit_sets(seed, network, inquiry.query, 24, largest=30 if seed % 5 == 0 else 4)
    former = SYSTEMS[name].build(SystemInputs(network, ranker=PlainRanker(network, spread_match)))
    return network, inquiry, former, Probes.about([*range(PEOPLE), NOBODY], sets)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("name", FORMERS)
def test_a_team_under_edits_equals_networkx_on_the_rebuilt_network(name, seed):
    network, inquiry, former, probes = random_case(name, seed)
    plain = getattr(plain_formers, f"plain_{name}")
    outcomes = former.probe(inquiry, probes)
    for number in range(len(probes)):
        edits = probes.sets.edits(number)
        rebuilt, query = edited_network(network, edits), edited_query(inquiry.query, edits)
        expected = plain(rebuilt, query, inquiry, spread_match) if query.keywords else []
        team = outcomes.listed_for(number).tolist()
        assert sorted(team) == sorted(expected)
        assert inquiry.leader is None or team[:1] == expected[:1]
        assert np.flatnonzero(outcomes.scores[number] > 0).tolist() == sorted(team)
    assert np.isfinite(outcomes.scores).all()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", FORMERS)
def test_batches_threads_and_the_reference_flag_change_nothing(name, seed, monkeypatch):
    _, inquiry, former, probes = random_case(name, seed)
    monkeypatch.setenv("EXES_THREADS", "2")
    doubled = former.probe(inquiry, probes.take(np.tile(np.arange(len(probes)), 2)))
    plainly = replace(probes, reference=True)
    singles = Outcomes.join(
        [former.probe(inquiry, plainly.take(np.array([n]))) for n in range(len(probes))] * 2
    )
    np.testing.assert_array_equal(doubled.listed, singles.listed)
    np.testing.assert_array_equal(doubled.scores, singles.scores)
    np.testing.assert_array_equal(doubled.ties, singles.ties)
