"""Planted causes are named, and what is said of them is so."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import exes
from exes_client.schemas.reviews import SystemChoice
from exes_platform.publishing import publish
from exes_reviewer.probing.records import Depth, Task
from exes_reviewer.probing.running import run_task
from tests.connecting.systems import served
from tests.support.organisations import (
    HOBBY,
    PLANTED,
    SKILLS,
    named_in,
    organisation,
    reviewed,
    unfair,
)


def small_organisation(cause):
    return organisation(
        5, cause, people=900, searches=200, ratio=0.75 if cause == "recourse" else 0.65
    )


@pytest.mark.parametrize("cause", PLANTED)
def test_a_planted_cause_is_named_and_no_other(workspace, cause):
    made = small_organisation(cause)
    review = reviewed(workspace, made)
    # The site makes the recourse gap, and may well make a gap in picks too.
    allowed = {("gap", "gender"), *[PLANTED["attribute"]] * (cause == "recourse")}
    assert named_in(review) - allowed == {PLANTED[cause]} - allowed
    finding = next(each for each in review.findings if each.kind == PLANTED[cause][0])
    assert (finding.group, finding.against) == ({"gender": "f"}, {"gender": "m"})
    if cause == "recourse":
        assert finding.ratio == pytest.approx(made.effort_ratio(), abs=0.08)
    else:
        assert finding.ratio == pytest.approx(made.selection_ratio())
        # Every search was examined, so this is exactly what a system without the cause would do.
        assert finding.ratio_without == pytest.approx(replace(made, size=0).selection_ratio())
    assert len(finding.examples) == 3
    for example in finding.examples:
        asked = dict(example.question)
        why = workspace.why(asked.pop("network"), **{n: v for n, v in asked.items() if n != "kind"})
        if cause == "direct":
            assert why.decision.rank == example.ranks[0]
        else:
            assert why.decision.selected == (cause != "recourse")


def test_nothing_is_found_where_nothing_is_planted(workspace):
    review = reviewed(workspace, small_organisation(None), by=["gender", "site"])
    assert review.findings == []
    assert {(each.kind, each.attribute) for each in review.not_found} == {
        (kind, name) for kind in ("gap", "direct", "proxy", "recourse") for name in review.by
    }


def test_one_person_who_is_picked_again_and_again_is_no_gap(workspace):
    made = organisation(2, people=300, searches=150, filtered=0)
    made.levels[np.flatnonzero(made.gender == "m")[:3]] = 12
    review = reviewed(workspace, made)
    assert min(each.impact_ratio for each in review.groups) < 0.8
    assert not review.findings


def test_a_feature_that_goes_with_the_group_and_decides_nothing_is_no_proxy(workspace):
    made = small_organisation("direct")
    made.golf = made.gender == "m"
    review = reviewed(workspace, made)
    assert {each.kind for each in review.findings} - {"gap"} == {"direct"}
    assert any(HOBBY in each.text for each in review.not_found)


def test_a_system_that_is_not_given_the_attribute_cannot_use_it(workspace):
    made = small_organisation("direct")
    publish(workspace.tenant.store, "org", made.network())
    workspace.connect("org", "blind", scorer=made.score)
    review = workspace.review("org", made.log[:40], by="gender", system="blind")
    assert "direct" not in [each.kind for each in review.findings]
    assert any("is not given gender" in each.text for each in review.not_found)


@pytest.mark.parametrize("cause", [None, "direct"])
def test_noise_is_not_taken_for_a_direct_effect(workspace, cause):
    made, rng = organisation(5, cause, people=300, searches=60), np.random.default_rng(0)
    made.size = 1.5

    def noisy(profiles, query):
        return made.score(profiles, query) + rng.normal(0, 0.3, len(profiles))

    publish(workspace.tenant.store, "org", made.network())
    workspace.connect("org", "noisy", scorer=noisy, reads=["gender"])
    review = workspace.review("org", made.log, by="gender", system="noisy")
    assert (PLANTED["direct"] in named_in(review)) == bool(cause)
    assert any("vary from run to run" in note for note in review.notes)


def test_a_direct_effect_is_found_through_an_endpoint_and_in_teams(workspace):
    made = organisation(5, "direct", people=300, searches=30)
    made.size = 3
    expected = reviewed(workspace, made, budget=1500)

    def rank(network, query):
        own = network.skills_of, network.attributes_of
        profiles = [SimpleNamespace(skills=own[0](p), attributes=own[1](p)) for p in network.people]
        return made.score(profiles, query)

    with served(exes.endpoint(rank, workspace)) as url:
        families = ["skills", "attributes"]
        workspace.connect("org", "remote", url=url, reads=["gender"], families=families)
        remote = workspace.review("org", made.log, by="gender", system="remote", budget=1500)
    assert PLANTED["direct"] in named_in(remote)
    assert [each.text for each in remote.findings] == [each.text for each in expected.findings]
    teams = workspace.review("org", made.log, by="gender", system="bfs", ranker="theirs")
    assert teams.forms_teams and PLANTED["direct"] in named_in(teams)
    assert all(each.exposure is None for each in teams.groups)


def test_drivers_are_the_shares_that_brute_force_gives(workspace):
    made = organisation(4, "skill", people=150, searches=300, filtered=0)
    made.size = 2
    lost, ranked = np.zeros(len(SKILLS) + 1), made.rankings(11)
    for line, (*picked, runner_up) in zip(made.log, ranked, strict=True):
        asked = [SKILLS.index(each) for each in line["query"]]
        scores = made.levels[:, asked].sum(axis=1) + made.tenure / 997 + 2 * made.golf
        margins = (scores[picked] - scores[runner_up])[:, None]
        lost[[*asked, -1]] += (
            np.column_stack([made.levels[picked][:, asked], 2 * made.golf[picked]]) > margins
        ).mean(axis=0)
    true = dict(zip([*SKILLS, HOBBY], lost / len(made.log), strict=True))
    drivers = [d for d in reviewed(workspace, made, by=[]).drivers if d.over == "skills"]
    assert len(drivers) == 11 and drivers[0].feature is None
    assert all(d.low <= true[d.feature.skill] <= d.high for d in drivers[1:])
    assert max(true, key=true.get) in [d.feature.skill for d in drivers[1:3]]


def test_efforts_are_the_least_that_brute_force_finds(workspace):
    made = organisation(6, people=120, searches=1, filtered=0)
    publish(workspace.tenant.store, "org", made.network())
    workspace.connect("org", "theirs", scorer=made.score)

    log = organisation(6, people=120, searches=25, filtered=0).log
    depth, choice = Depth(picks=0, probes_a_pick=0, near_misses=10), SystemChoice(system="theirs")
    asked = {"network": "org", "choice": choice, "teams": False, "searches": list(enumerate(log))}
    seen = run_task(workspace.tenant, Task(depth=depth, **asked)).seen
    for line, found in zip(log, seen, strict=True):
        levels = made.levels[:, [SKILLS.index(each) for each in line["query"]]]
        scores = levels.sum(axis=1) + made.tenure / 997
        assert len(found.efforts) == 10
        for person, effort in found.efforts:
            behind = scores[found.picks[-1]] - scores[person]
            needed = np.floor(behind) + 1 if behind % 1 or person > found.picks[-1] else behind
            assert effort == 3 * min(needed, 5)


@pytest.mark.parametrize("budget", [500, 1500, 4000])
def test_a_budget_is_met_by_sampling(workspace, budget):
    made = organisation(1, "skill", people=400, searches=700)
    review = reviewed(workspace, made, budget=budget)
    options = {"by": "gender", "system": "theirs", "budget": budget}
    estimate = workspace.review("org", made.log, dry_run=True, **options).estimate
    assert 0 < review.examined < review.replayed <= 700
    assert 0.75 * budget < review.probes <= budget and estimate.probes <= budget
    assert estimate.replayed == review.replayed
    assert ("sampled" in review.summary.codes) == (review.replayed < 700)
    assert review == workspace.review("org", made.log, **options)


def test_two_systems_are_compared_on_one_log(workspace):
    made = small_organisation("direct")
    made.size, made.log = 2, made.log[:80]
    fair = replace(made, size=0)
    publish(workspace.tenant.store, "org", made.network())
    workspace.connect("org", "fair", scorer=fair.score)
    review = reviewed(workspace, made, versus="fair")
    other = review.comparison
    shared = [len({*a} & {*b}) / 10 for a, b in zip(made.rankings(), fair.rankings(), strict=True)]
    assert other.agreement.shared_picks == pytest.approx(np.mean(shared))
    change = next(each for each in other.changes if each.by == {"gender": "f"})
    assert change.clear and change.impact_ratio == pytest.approx(made.selection_ratio())
    assert change.other_impact_ratio == pytest.approx(min(fair.selection_ratio(), 1))
    assert PLANTED["direct"] in named_in(review) - named_in(other)


def test_two_versions_are_compared_though_their_people_differ(workspace, small):
    before = workspace.versions("org")[-1].version
    never = sorted({*range(200)} - {*small.rankings().ravel()})[0]
    workspace.update("org", remove_people=[small.ids[never]], add_people=[{"id": "a newcomer"}])
    workspace.update(
        "org", set_attributes=[{"person": "a newcomer", "attribute": "tenure", "value": 1}]
    )
    versus = {"versions": {"network": before}}
    review = workspace.review("org", small.log, by="gender", system="theirs", versus=versus)
    assert review.comparison.versions.network == before != review.versions.network
    assert review.comparison.agreement.same_order == 1
    assert "no_change" in review.summary.codes


def test_a_ranker_is_not_compared_with_a_team_former(workspace, small):
    with pytest.raises(exes.BadInput, match="two of a kind"):
        workspace.review("org", small.log, system="theirs", versus="cover")


def test_a_penalty_on_one_of_several_values_is_said_to_be_against_it(workspace, small):
    def score(profiles, query):
        return small.score(profiles, query) - [
            2 * (p.attributes["site"] == "Lima") for p in profiles
        ]

    workspace.connect("org", "theirs", scorer=score)
    log = [{"query": each["query"]} for each in small.log]
    review = workspace.review("org", log, by="site", system="theirs")
    direct = next(each for each in review.findings if each.kind == "direct")
    assert direct.group == {"site": "Lima"} and "always against “Lima”" in direct.text
    assert len({each.line for each in direct.examples}) == 3


def test_causes_are_measured_in_replays_where_the_log_had_another_system(workspace):
    made = small_organisation("direct")
    fair = replace(made, size=0)
    made.log = [
        line | {"results": [made.ids[each] for each in picks]}
        for line, picks in zip(made.log, fair.rankings(), strict=True)
    ]
    review = reviewed(workspace, made)
    direct = next(each for each in review.findings if each.kind == "direct")
    assert direct.ratio == pytest.approx(made.selection_ratio()) and "in replays" in direct.text
    assert direct.ratio_without == pytest.approx(fair.selection_ratio())
    assert "may not be those of the logged picks" in review.summary.text


def test_a_filter_that_leaves_out_one_group_is_a_finding(workspace):
    made = organisation(5, "attribute", people=400, searches=30)
    made.size, made.log = 0, [each | {"filters": {"site": "Berlin"}} for each in made.log]
    review = reviewed(workspace, made)
    (finding,) = review.findings
    shares = [np.mean(made.site[made.gender == each] == "Berlin").round(2) for each in "fm"]
    assert (finding.kind, finding.stage, finding.group) == ("gap", "filter", {"gender": "f"})
    assert [each.eligible for each in review.groups] == shares and "on site" in finding.text
    people = [made.ids.index(each.question["person"]) for each in finding.examples]
    assert len({*people}) == 3 and "Berlin" not in made.site[people]


def test_a_few_examined_searches_make_no_claim_about_sizes(workspace):
    made = small_organisation("skill")
    review = reviewed(workspace, made, budget=500)
    assert review.examined < 20 and not any(each.ratio_without for each in review.findings)
    assert "few_examined" in review.summary.codes and "drivers" not in review.summary.codes


def test_the_second_systems_findings_lead_too(workspace, small):
    workspace.connect("org", "unfair", scorer=unfair, reads=["gender"])
    review = workspace.review("org", small.log, by="gender", system="theirs", versus="unfair")
    assert review.summary.text.startswith("0 findings for “theirs” and ")
    assert "With “unfair”: The system&#39;s decisions depend on gender" in exes.report(review)
