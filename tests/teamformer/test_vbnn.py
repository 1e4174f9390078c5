from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch

from exes_core.definitions import SystemInputs
from exes_core.edits import NOBODY, REMOVE_SKILL, EditSets, EditTable
from exes_core.edits.dispatch import edited_query
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.probes import Probes
from exes_core.progress import SILENT
from exes_ingest.building import Work
from exes_platform.systems import SYSTEMS
from exes_teamformer.formers.vbnn import softmax
from exes_teamformer.formers.vbnn.paper import Gaussian
from exes_teamformer.formers.vbnn.rows import GaussianRows, Prior
from exes_teamformer.formers.vbnn.settings import VbnnSettings
from exes_teamformer.service import team_of
from tests.support.building import network_from_works
from tests.support.guilds import GUILD_SIZE, GUILDS, guild_network, guild_works
from tests.support.networks import (
    PlainRanker,
    case_for,
    inquiry_for,
    random_edit_sets,
    random_network,
)

VBNN = SYSTEMS["vbnn"]
NETWORK = guild_network([Work("once", ["g0p0", "g1p0"], tags=["seen once"])])
VECTORS = ["occurrence", "doc2vec"]


def train(seed=0, **settings):
    return VBNN.trainer.train(NETWORK, VbnnSettings(**{"steps": 120} | settings), seed, SILENT)


trained = cache(train)


def team_for(network, model, *skills, **settings):
    inquiry = inquiry_for(*map(network.skill, skills), **{"team_size": GUILD_SIZE} | settings)
    case = case_for(network, VBNN.build(SystemInputs(network, model)), inquiry)
    return team_of(case, EditTable.join([]))


def share_from_own_guild(model):
    teams = [team_for(NETWORK, model, f"g{guild}t0", f"g{guild}t1") for guild in range(GUILDS)]
    return np.mean([[m.person[1] == str(g) for m in team.members] for g, team in enumerate(teams)])


@pytest.mark.parametrize("skills_in", VECTORS)
@pytest.mark.parametrize("experts_out", VECTORS)
def test_every_variant_finds_the_guild_and_not_just_the_busy(skills_in, experts_out):
    assert share_from_own_guild(trained(skills_in=skills_in, experts_out=experts_out)) >= 0.9


@pytest.mark.parametrize("experts_out", VECTORS)
def test_the_papers_recipe_learns_where_the_data_is_easy(experts_out):
    model = trained(recipe="paper", experts_out=experts_out, steps=500)
    assert model.arrays["hidden"].shape == (100, 100)
    assert share_from_own_guild(model) >= 0.5  # Popularity gets 1 in 6.


def test_facing_a_sample_of_the_experts_still_learns(monkeypatch):
    monkeypatch.setattr(softmax, "_RIVALS", 3)
    monkeypatch.setattr(softmax, "_BATCH_SIZES", (4, 4))
    assert share_from_own_guild(train(steps=300)) >= 0.9


def test_the_kl_gradient_is_torchs():
    weight = Gaussian(torch.tensor([0.3, -2.0]))
    posterior = torch.distributions.Normal(weight.mean, weight.log_sd.exp())
    torch.distributions.kl_divergence(posterior, torch.distributions.Normal(0, 1)).sum().backward()
    weight.add_kl_gradient(-1.0)
    assert max(part.grad.abs().max() for part in weight.parameters()) < 1e-5


def test_a_row_nears_the_exact_posterior_of_a_mean_and_an_unread_one_keeps_the_prior():
    seen = 3 + torch.randn(400, generator=torch.Generator().manual_seed(0))
    weights = GaussianRows(torch.zeros(2, 1), Prior(length=0.5, kl_weight=1.0), rate=1.0)
    weights.mean[0] = 3.0
    for step, value in enumerate(seen):
        ((weights.read(torch.tensor([0])) - value) ** 2 / 2).sum().backward()
        weights.step((step + 1) / len(seen), 1 - step / len(seen))
    precision = 4 + len(seen)
    assert weights.mean[:, 0].tolist() == pytest.approx([float(seen.sum()) / precision, 0], abs=0.1)
    assert weights.variances(slice(None)).tolist() == pytest.approx([1 / precision, 0.25], rel=0.2)


def test_a_skill_seen_once_finds_its_team_and_stays_the_least_certain():
    team = team_for(NETWORK, trained(), "seen once", team_size=2)
    assert {member.person for member in team.members} == {"g0p0", "g1p0"}
    assert trained().arrays["hidden.sd"].argmax() == NETWORK.skill("seen once")


def test_a_cpu_without_bfloat16_learns_as_well(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    assert share_from_own_guild(train()) >= 0.9


def test_a_seed_gives_one_model_and_leaves_global_state_alone():
    before = torch.get_rng_state()
    hashes = [train(seed, steps=5, skills_in="doc2vec").content_hash() for seed in (1, 1, 2)]
    assert hashes[0] == hashes[1] != hashes[2]
    assert torch.equal(before, torch.get_rng_state())


def test_members_come_with_falling_probabilities_and_a_repeatable_uncertainty():
    team = team_for(NETWORK, trained(), "g2t0")
    probabilities = [member.probability for member in team.members]
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0.2 < np.mean(probabilities) < 0.5  # Two of a guild's five take part.
    assert all(0 < member.uncertainty < 0.5 for member in team.members)
    assert team == team_for(NETWORK, trained(), "g2t0")


def test_a_leader_comes_first_even_without_any_history():
    team = team_for(NETWORK, trained(), "g2t0", leader=NETWORK.person("newcomer"))
    assert [member.person[:2] for member in team.members] == ["ne"] + ["g2"] * 4
    assert team.members[0].probability == 0


def test_it_says_that_it_ignores_skills_and_levels():
    inquiry = Inquiry(Query((Keyword(0, least=2),)))
    case = case_for(NETWORK, VBNN.build(SystemInputs(NETWORK, trained())), inquiry)
    notes = " ".join(team_of(case, EditTable.of(REMOVE_SKILL, 0, 0, 0)).notes)
    assert "ignores 'remove_skill'" in notes and "least levels" in notes


@pytest.mark.parametrize("vectors", VECTORS)
def test_probes_in_a_batch_equal_asking_each_edited_query_alone(vectors):
    model, count = trained(skills_in=vectors, experts_out=vectors), NETWORK.n_people
    ranker, former = (
        VBNN.build(SystemInputs(NETWORK, model, as_ranker=True)),
        VBNN.build(SystemInputs(NETWORK, model)),
    )
    everyone = Probes.about(range(count), EditSets.single())
    plain = PlainRanker(NETWORK, lambda _, query: ranker.probe(Inquiry(query), everyone).scores[0])
    inquiry = inquiry_for(1, eligible_bits=np.packbits(np.arange(count) % 4 > 0).tobytes())
    sets = random_edit_sets(0, NETWORK, inquiry.query, 60)
    probes = Probes.about([*range(count), NOBODY], sets, top=10)
    expected, found = plain.probe(inquiry, probes), ranker.probe(inquiry, probes)
    for part in ("listed", "ranks", "scores", "ties", "listed_scores"):
        np.testing.assert_array_equal(getattr(found, part), getattr(expected, part))
    ordered = ranker.probe(inquiry, replace(probes, top=0, order_only=True))
    np.testing.assert_array_equal(*(np.argsort(o.ranks, kind="stable") for o in (ordered, found)))
    teams = former.probe(inquiry, probes)
    np.testing.assert_array_equal(teams.listed, expected.listed)
    np.testing.assert_array_equal(teams.scores > 0, expected.ranks <= 10)
    emptied = [not edited_query(inquiry.query, sets.edits(n)).keywords for n in range(len(sets))]
    assert any(emptied) and (teams.listed[emptied] == NOBODY).all()


@pytest.mark.parametrize("vectors", VECTORS)
def test_a_carried_model_forgets_those_removed_and_keeps_its_order_of_the_rest(vectors):
    model = trained(skills_in=vectors, experts_out=vectors)
    works = [replace(w, members=[m for m in w.members if m != "g2p1"]) for w in guild_works()]
    new = network_from_works([*works, Work("new", ["a first id"], tags=["a first skill"])])
    carried = VBNN.trainer.carry(model, NETWORK, new)
    before = [member.person for member in team_for(NETWORK, model, "g2t0").members]
    after = team_for(new, carried, "g2t0", "a first skill", team_size=4).members
    assert [member.person for member in after] == [p for p in before if p != "g2p1"]
    per_expert = carried.arrays["expert_vectors" if vectors == "doc2vec" else "output"]
    assert per_expert.shape[1] == len(carried.arrays["experts"]) == GUILDS * GUILD_SIZE - 1


def test_without_works_it_says_what_to_use_instead():
    assert "use 'bfs'" in VBNN.trainer.lacks(random_network(0))
    assert VBNN.trainer.lacks(NETWORK) is None
