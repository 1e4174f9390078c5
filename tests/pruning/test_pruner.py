from dataclasses import replace

import numpy as np
import pytest

from exes_core.arrays import Texts, canonical
from exes_core.edits import NOBODY
from exes_core.progress import SILENT
from exes_pruning import loading
from exes_pruning import pruner as pruner_module
from exes_pruning.pruner import VectorPruner
from tests.support.networks import network_of

TRAINERS = {trainer.name: trainer for trainer in loading.TRAINERS}

GROUP = np.arange(90) // 30
SKILL_GROUP = np.arange(24) // 8


@pytest.fixture(scope="module")
def network():
    """Three groups, each with its own skills and collaborations."""
    rng = np.random.default_rng(0)
    skills = (GROUP[:, None] == SKILL_GROUP) & (rng.random((90, 24)) < 0.5)
    linked = (GROUP[:, None] == GROUP) & (rng.random((90, 90)) < 0.15)
    return network_of(skills, np.argwhere(np.triu(linked, 1)))


def train(name, network, seed=0):
    trainer = TRAINERS[name]
    return trainer.train(network, trainer.settings(), seed, SILENT)


@pytest.fixture(scope="module")
def models(network):
    return {name: train(name, network) for name in TRAINERS}


@pytest.fixture(params=["trained", "untrained"])
def pruner(request, network, models):
    return VectorPruner(network, *(models.values() if request.param == "trained" else (None, None)))


def test_skills_that_go_together_are_nearest(pruner):
    similarity = pruner.skill_similarity(np.array([8, 9, 500]))  # 500 is an unknown keyword.
    assert set(np.argsort(-similarity)[:8]) == set(range(8, 16))


def test_a_person_fits_the_skills_of_their_group(pruner):
    likelihood = pruner.skill_likelihood(np.arange(90))
    assert ((likelihood >= 0) & (likelihood <= 1)).all()
    assert (SKILL_GROUP[likelihood.argmax(axis=1)] == GROUP).mean() > 0.95


def test_a_lone_skill_is_no_evidence_for_itself():
    lone = VectorPruner(network_of([[1, 0], [1, 1]]), None, None)
    assert lone.skill_likelihood(np.array([0]))[0, 0] < 0.01


def test_likely_links_are_new_sorted_and_within_the_group(pruner, network):
    people = np.arange(90)
    found, likelihood = pruner.likely_links(people, 3)
    assert (GROUP[found] == GROUP[:, None]).mean() > 0.95
    assert (np.diff(likelihood, axis=1) <= 1e-6).all()
    assert not (network.collaborations.toarray() + np.eye(90))[people[:, None], found].any()
    assert np.allclose(likelihood[:, 0], pruner.link_likelihood(people, found[:, 0]))


def test_a_large_network_is_searched_only_near_the_person(pruner, network, monkeypatch):
    monkeypatch.setattr(pruner_module, "_MOST_CANDIDATES", 50)
    found, _ = pruner.likely_links(np.array([3]), 80)
    assert set(found[0]) - {NOBODY} == set(network.neighbourhood(3, 2)) - set(
        network.neighbourhood(3, 1)
    )


@pytest.mark.parametrize("name", TRAINERS)
def test_training_repeats_for_a_seed(name, network, models):
    assert train(name, network).content_hash() == models[name].content_hash()


def test_link_prediction_is_skipped_without_collaborations():
    assert "no collaborations" in TRAINERS["links"].lacks(network_of([[1], [1]]))


def test_a_newcomer_takes_after_their_collaborators(network, models):
    newcomer = replace(network, person_ids=Texts.of([*network.person_ids[:-1], "p999"]))
    vectors = TRAINERS["links"].carry(models["links"], network, newcomer).arrays["vectors"]
    old = models["links"].arrays["vectors"]
    assert np.array_equal(vectors[:-1], old[:-1])
    assert np.allclose(vectors[-1], old[network.collaborators(89)].mean(axis=0), atol=1e-6)


def test_a_new_skill_takes_after_those_held_with_it(network, models):
    skills = network.skills.toarray()
    grown = replace(
        network,
        skill_names=Texts.of([*network.skill_names, "s999"]),
        skills=canonical(np.column_stack([skills, skills[:, 0]])),
    )
    carried = TRAINERS["embedding"].carry(models["embedding"], network, grown)
    similarity = VectorPruner(grown, carried, None).skill_similarity(np.array([24]))
    assert SKILL_GROUP[similarity[:24].argmax()] == 0
