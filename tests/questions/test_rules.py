import numpy as np
import pytest

from tests.support.networks import network_of
from tests.support.planted import GUISES, irreducible, own_edits, planted_case, put

SMALL = network_of([[0] * 5, [1] * 5, [1, 0, 0, 0, 1], [0, 0, 0, 1, 0]], [(1, 2), (1, 3)])


def nested(skills, links, asked):
    """Skill 0, with skill 1 or a collaboration with person 3. Person 0 is the fallback."""
    return 2 * skills[:, 0] * np.maximum(skills[:, 1], links[3]) + np.eye(len(skills))[0]


def named(conditions):
    return frozenset((bool(each.other), int((each.other or each.skill)[1:])) for each in conditions)


def by_role(result, role, selected=None):
    rules = [
        rule for rule in result.rules if rule.role == role and selected in (None, rule.selected)
    ]
    return {named(rule.conditions) for rule in rules}


@pytest.mark.parametrize("guise", GUISES)
def test_the_planted_sufficient_and_necessary_facts_are_those_of_brute_force(guise):
    case = planted_case(SMALL, nested, 1, guise)
    losses = own_edits(case.system, 1, False)

    def facts(sets):
        return {frozenset((bool(edit[0]), edit[2]) for edit in each) for each in sets}

    # The rule is monotone, so losing everything else is the hardest test.
    sufficient = facts(irreducible(losses, lambda kept: 1 in case.system.top(set(losses) - kept)))
    necessary = facts(irreducible(losses, lambda lost: 1 not in case.system.top(lost)))
    assert necessary == {frozenset({(False, 0)}), frozenset({(False, 1), (True, 3)})}
    result = put(case, "rules", 1)
    assert by_role(result, "necessary") == necessary
    assert len(by_role(result, "sufficient") & sufficient) == 1
    assert all(rule.precision == 1 and rule.selected for rule in result.rules)
    if guise != "costly":
        assert result.rules[0].exact and result.rules[0].coverage == pytest.approx(2 / 3)


def test_someone_left_out_is_told_what_they_lack():
    result = put(planted_case(SMALL, lambda s, *_: 2 * s[:, 1] * [0, 0, 1, 1] + 0, 1), "rules", 3)
    assert (
        by_role(result, "sufficient") == by_role(result, "necessary") == {frozenset({(False, 1)})}
    )
    assert not any(each.has for rule in result.rules for each in rule.conditions)
    assert not any(rule.selected for rule in result.rules)


@pytest.mark.parametrize("seed", range(6))
def test_a_stated_precision_holds_on_fresh_probes(seed):
    rng = np.random.default_rng(seed)
    weights = rng.exponential(size=30)
    network = network_of([[0] * 30, [1] * 30])
    case = planted_case(network, lambda s, *_: s @ weights + [0.7 * weights.sum(), 0], 1)
    result = put(case, "rules", 1, precision=0.8, seed=seed, budget=2500)
    assert result.rules[0].role == "sufficient" and result.rules[0].precision < 1
    for rule in result.rules:
        held = rng.random((100_000, 30)) < 0.5
        held[:, [skill for _, skill in named(rule.conditions)]] = rule.role == "sufficient"
        true = np.mean((held @ weights > 0.7 * weights.sum()) == (rule.role == "sufficient"))
        assert rule.precision_low <= true <= rule.precision_high
        assert rule.precision_high - rule.precision_low < 0.15


@pytest.mark.parametrize("guise", GUISES)
def test_rules_across_people_tell_a_cause_from_what_the_picked_merely_share(guise):
    skills = np.random.default_rng(0).random((200, 5)) < 0.3
    skills[:, 1] &= ~skills[:, 0]
    skills[-3:] = [1, 1, 1, 0, 0]  # All of those picked hold skill 2, which does nothing.
    network = network_of(skills)
    case = planted_case(network, lambda s, *_: s[:, 0] * s[:, 1], 3, guise, query=(0, 2))
    result = put(case, "rules", over="skills")
    assert (result.person, result.decision) == (None, None)
    assert by_role(result, "general", True) == {frozenset({(False, 0), (False, 1)})}
    assert by_role(result, "general", False) == {frozenset({(False, s)}) for s in (0, 1)}
    gain, loss = result.rules[0], result.rules[1]
    assert (gain.precision, gain.coverage, gain.exact) == (1, 1, False)
    lacked = int(loss.conditions[0].skill[1:])
    assert loss.exact and loss.coverage == np.mean(~skills[:-3, lacked])


def test_a_system_that_follows_no_rule_gets_none():
    case = planted_case(SMALL, lambda s, *_: [9, 0, 0, 0] + 10 * s[:, 2] * [0, 0, 1, 0], 1)
    result = put(case, "rules", query=["s002"], over="skills")
    assert (result.rules, result.reason) == ([], "imprecise")
