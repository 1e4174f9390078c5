"""A work edit must give what changing the data and importing it again would."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import exes
from exes_client.schemas.explanations import ExplanationRequest
from exes_client.schemas.imports import UpdateRequest
from exes_core.adapting import Adapted
from exes_core.bundle import Bundle
from exes_core.computed import VOCABULARY
from exes_core.definitions import SystemInputs
from exes_core.derivation.skill_extraction import Vocabulary
from exes_core.edits import (
    ADD_WORK,
    COLLABORATIONS,
    REMOVE_WORK,
    SKILLS,
    WORKS,
    EditSets,
    EditTable,
)
from exes_core.edits.dispatch import as_edited, edited_network, resolve_edits, with_implied
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.probes import Probes
from exes_core.progress import SILENT
from exes_core.screening import Screening
from exes_explainer.criteria import selection_of
from exes_explainer.service import open_question
from exes_ingest.building import deriving
from exes_ingest.building.updating import updated
from exes_platform.publishing import publish
from exes_platform.systems import SYSTEMS
from exes_ranker.rankers.votes.ranker import VotesRanker
from exes_ranker.rankers.votes.voting import Voting
from tests.support.evidence import after, built, plain_votes, random_work_edits, random_works

TEXT = "kafka spark parser. Of glacier kafka"


def facts(network):
    held = network.skills.tocoo()
    skills = {
        (p, network.skill_names[s]): pytest.approx(w)
        for p, s, w in zip(held.row, held.col, held.data, strict=True)
    }
    return skills, set(zip(*network.collaborations.nonzero(), strict=True))


def hold_vocabulary(monkeypatch, network):
    """Later imports keep this network's rarities and threshold."""
    learnt = network.origin.computed.get(VOCABULARY, None)
    fixed = Vocabulary(learnt.arrays["tags"], learnt.arrays["words"], learnt.meta["threshold"])
    monkeypatch.setattr(deriving.Vocabulary, "learn", lambda usage, recipe: fixed)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", [{}, {"half_life_days": 300}])
@pytest.mark.parametrize("tagged", [True, False])
def test_skills_and_collaborations_follow_as_in_a_new_import(monkeypatch, seed, options, tagged):
    works = random_works(seed, tagged)
    network = built(works, **options)
    sets, ops = random_work_edits(seed, network, 40), set()
    together = with_implied(network, Query(()), sets.flat()).gathered(len(sets))
    if not tagged:
        hold_vocabulary(monkeypatch, network)
    for number in range(len(sets)):
        edits = together.edits(number)
        skills, links = facts(built(after(works, sets.edits(number)), **options))
        known = {cell: level for cell, level in skills.items() if cell[1] in network.skill_names}
        assert facts(edited_network(network, edits)) == (known, links)
        ops |= set(edits.op.tolist())
    assert ops == {*SKILLS.operations, *COLLABORATIONS.operations, *WORKS.operations}


def test_what_was_given_or_denied_outlasts_the_works_behind_it():
    network = built(random_works(0, True))
    person, ids = 0, network.person_ids
    skill, other = (
        network.skill_names[network.skills_of(person)[0]],
        network.collaborators(person)[0],
    )
    lost = network.skill_names[network.skills_of(person)[1]]
    request = UpdateRequest(
        add_skills=[{"person": "p00", "skill": skill, "level": 7}],
        remove_skills=[{"person": "p00", "skill": lost}],
        add_collaborations=[{"person": "p00", "other": ids[other]}],
    )
    network = updated(network, request)[0]
    own = network.works.of(person)
    bare = as_edited(network, Query(()), EditTable.of(REMOVE_WORK, person, own, 0))[0]
    assert (bare.skills[[person]].data.tolist(), bare.collaborators(person).tolist()) == (
        [7],
        [other],
    )
    doubled = as_edited(network, Query(()), EditTable.of(ADD_WORK, person, own, 1))[0]
    assert doubled.weight(person, network.skill(lost)) == 0


@pytest.fixture(scope="module")
def models():
    network = built(random_works(1, True))
    quick = {"gcn": {"steps": 5, "hidden": 8, "embedding": 4}, "vbnn": {"steps": 5}}
    trainers = {name: each.trainer for name, each in SYSTEMS.items() if each.trainer}
    return {
        name: t.train(network, t.settings(**quick[name]), 0, SILENT) for name, t in trainers.items()
    }


def system_on(network, name, models):
    def one(name, ranker=None):
        definition, model = SYSTEMS[name], models.get(name, Bundle())
        model = definition.trainer.prepare(model, network) if definition.trainer else model
        return definition.build(SystemInputs(network, model, ranker, not definition.forms_teams))

    return one(name, one("gcn"))


@pytest.mark.parametrize("name", sorted(SYSTEMS.keys() - {"votes"}))
def test_each_system_answers_as_on_the_new_import(models, name):
    works = random_works(1, True)
    network, query = (
        built(works),
        Query(tuple(Keyword(skill, least=3) for skill in (2, 5, 7, 9, 10))),
    )
    system = Adapted(system_on(network, name, models), Screening(network), query)
    inquiry = Inquiry(query, leader=3 if system.traits.needs_leader else None)
    sets, top = random_work_edits(2, network, 25), 0 if system.traits.forms_teams else 14
    found, seen = system.probe(inquiry, Probes.about([0], sets, top=top)), set()
    for number in range(len(sets)):
        rebuilt = system_on(built(after(works, sets.edits(number))), name, models)
        expected = rebuilt.probe(inquiry, Probes.about([0], EditSets.single(), top=top))
        assert found.listed_for(number).tolist() == expected.listed_for(0).tolist()
        seen.add(tuple(found.listed_for(number)))
    assert (len(seen) > 1) == (name != "vbnn")


@pytest.mark.parametrize("tagged", [True, False])
@pytest.mark.parametrize("voting", [Voting(), Voting(3, 200)])
def test_votes_follow_the_formula_and_rescoring_is_exact(monkeypatch, tagged, voting):
    monkeypatch.setattr("exes_ranker.rankers.votes.ranker.voting_for", lambda *_: voting)
    works = random_works(4, tagged)
    network, inquiry = built(works), Inquiry(Query((), text=TEXT))
    ranker, sets = VotesRanker(network), random_work_edits(5, network, 20)
    probes = Probes.about(range(14), sets, top=5)
    quick, plain = (
        ranker.probe(inquiry, replace(probes, reference=flag)) for flag in (False, True)
    )
    for name, values in vars(quick).items():
        np.testing.assert_array_equal(values, getattr(plain, name))
    for number in range(len(sets)):
        expected = plain_votes(works, after(works, sets.edits(number)), TEXT, voting)
        assert quick.scores[number] == pytest.approx(
            [expected[p] for p in network.person_ids], 1e-4, 1e-9
        )


@pytest.mark.parametrize(
    ("system", "more"),
    [
        ("votes", {}),
        ("match", {}),
        ("cover", {}),
        ("votes", {"leader": "p03"}),
        ("authority", {}),
    ],
)
def test_no_smaller_set_of_works_does_what_a_proven_one_does(tmp_path, system, more):
    workspace, proven = exes.Workspace(tmp_path), Counter()
    network = built(random_works(6, True, count=24))
    publish(workspace.tenant.store, "net", network)
    asked = {"query": ["kafka", "glacier", "violin"], "system": system, "k": 4} | more
    case = open_question(
        workspace.tenant,
        ExplanationRequest(
            network="net", person="p00", kind="counterfactual", over="works", **asked
        ),
    )[0]
    for number, person in enumerate(network.person_ids):
        result = workspace.explain(
            "net", person=person, kind="counterfactual", over="works", max_edits=3, **asked
        )
        selected, criterion = result.decision.selected, selection_of(case, number)
        op, open_works = (
            (REMOVE_WORK, network.works.of(number)) if selected else (ADD_WORK, np.arange(24))
        )
        table = EditTable.of(op, number, open_works, not selected)

        def flips(sets, criterion=criterion, selected=selected):
            return (
                criterion.read(case.system.probe(case.inquiry, criterion.probes(sets)))["selected"]
                != selected
            )

        for each in result.counterfactuals:
            assert flips(
                EditSets.single(resolve_edits(network, case.inquiry.query, each.edits))
            ).all()
        if (best := next(iter(result.counterfactuals), None)) and best.minimality == "proven":
            smaller = [
                rows
                for size in range(1, len(best.edits))
                for rows in combinations(range(len(table)), size)
            ]
            assert not (smaller and flips(EditSets.from_lists(table, smaller)).any())
            proven[len(best.edits)] += 1
    assert max(proven) > 1
