from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from exes_client.errors import BadInput, Cancelled, Conflict, SystemFault
from exes_client.schemas.common import validated
from exes_client.schemas.explanations import ExplanationRequest
from exes_core.definitions import SystemInputs
from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_KEYWORD,
    ADD_SKILL,
    KEYWORDS,
    REMOVE_COLLABORATION,
    REMOVE_SKILL,
    EditSets,
)
from exes_core.edits.dispatch import cell_keys
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.progress import Progress
from exes_core.systems import Traits
from exes_explainer.kinds.registry import kind_of
from exes_platform.systems import SYSTEMS
from tests.support.explaining import (
    Recording,
    TangledRanker,
    ask,
    edits_of,
    irreducible_flips,
    over_of,
    picked,
    thesis_space,
)
from tests.support.networks import (
    PlainRanker,
    case_for,
    inquiry_for,
    network_of,
    random_network,
    spread_match,
)

KINDS = ["saliency", "counterfactual"]
OVERS = ["skills", "query", "collaborations"]


def plain_case(network, inquiry=None, k=1):
    return case_for(network, PlainRanker(network, spread_match), inquiry or inquiry_for(0), k)


def tangled_case():
    network = random_network(4, people=40, skills=30, weighted=False)
    return case_for(network, Recording(TangledRanker(network, 4)), inquiry_for(0, 1))


def team_case(seed):
    network = random_network(seed, people=14, skills=9, weighted=False)
    ranker = SYSTEMS["match"].build(SystemInputs(network))
    former = SYSTEMS["bfs"].build(SystemInputs(network, ranker=ranker))
    return case_for(network, former, inquiry_for(0, 1, 2, 3, leader=2))


class After(Progress):
    """Runs out of time, or is cancelled, after some batches."""

    def __init__(self, batches, cancel=False):
        self.calls, self.batches, self.cancel = count(), batches, cancel

    def out_of_time(self):
        late = next(self.calls) >= self.batches
        if late and self.cancel:
            raise Cancelled("Stopped.")
        return late


@pytest.mark.parametrize("kind", KINDS)
def test_someone_not_eligible_is_told_so(kind):
    inquiry = inquiry_for(0, eligible_bits=np.packbits([0, 1, 1]).tobytes())
    result = ask(plain_case(network_of([[3], [2], [1]]), inquiry), 0, kind, "skills")
    assert (result.reason, result.decision.eligible) == ("not_eligible", False)
    assert (result.decision.rank, result.probes) == (None, 1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("over", OVERS)
def test_someone_without_history_is_told_so(kind, over):
    result = ask(plain_case(network_of([[1, 1], [0, 0]])), 1, kind, over)
    assert "no skills or collaborations on record" in result.notes[0]
    assert result.counterfactuals or result.attributions or result.reason


def test_a_decision_says_when_a_tie_made_it():
    case = plain_case(network_of([[2], [1], [1], [1], [0]]), k=2)
    ties = [ask(case, person, "saliency", "query").decision.tie for person in range(5)]
    assert [tie and (tie.people, tie.places) for tie in ties] == [None, *[(3, 1)] * 3, None]


def test_an_unknown_skill_is_a_keyword_like_any_other():
    inquiry = Inquiry(Query((Keyword(0), Keyword(1)), unknown=("cobol",)))
    result = ask(plain_case(network_of([[1], [2]]), inquiry), 1, "saliency", "query")
    assert {each.feature.skill: each.value for each in result.attributions} == {
        "s000": 1,
        "cobol": 0,
    }


def test_a_different_observed_rank_is_refused():
    case = plain_case(network_of([[2], [1]]))
    assert ask(case, 1, "saliency", "query", observed_rank=2).decision.rank == 2
    with pytest.raises(Conflict, match="at 2, not at 1"):
        ask(case, 1, "saliency", "query", observed_rank=1)


@pytest.mark.parametrize("kind", KINDS)
def test_a_system_that_ignores_the_edits_says_what_it_reads(kind):
    case = plain_case(network_of([[2], [1]]))
    case.system.traits = Traits(families=frozenset({KEYWORDS}))
    result = ask(case, 1, kind, "skills")
    assert (result.reason, result.probes) == ("ignored_edits", 1)
    assert "It reads only: query" in result.notes[0]


def test_a_shortcut_that_disagrees_with_the_reference_is_a_fault():
    case = plain_case(network_of([[2], [1]]))
    honest = case.system.probe

    def probe(inquiry, probes):
        empty = EditSets.from_lists(probes.sets.table, [[]] * len(probes))
        return honest(inquiry, replace(probes, sets=empty) if probes.reference else probes)

    case.system.probe = probe
    with pytest.raises(SystemFault, match="same edits"):
        ask(case, 0, "counterfactual", "skills")


def test_an_outcome_that_drifts_is_a_fault():
    network, calls = network_of([[2], [1]]), count()
    system = PlainRanker(network, lambda network, query: [1, next(calls)])
    with pytest.raises(SystemFault, match="unedited"):
        ask(case_for(network, system, inquiry_for(0), k=1), 0, "saliency", "query")


@pytest.mark.parametrize("kind", KINDS)
def test_no_set_is_probed_twice_and_equal_requests_give_equal_results(kind):
    case = tangled_case()
    result = ask(case, 5, kind, "skills")
    edited = [edits for edits in case.system.sets() if edits]
    assert len(edited) == len(set(edited)) == result.probes - 1
    assert ask(case, 5, kind, "skills", **dict(result.parameters)) == result


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("batches", [0, 1, 2, 3])
def test_a_deadline_returns_what_is_known_as_partial(kind, batches):
    case = tangled_case()
    whole, result = ask(case, 0, kind, "skills"), ask(case, 0, kind, "skills", After(batches))
    assert result.partial
    assert not whole.partial
    assert result.probes < whole.probes
    assert result.counterfactuals or result.attributions or result.reason == "deadline"


@pytest.mark.parametrize("kind", KINDS)
def test_cancelling_stops_the_work(kind):
    with pytest.raises(Cancelled):
        ask(tangled_case(), 5, kind, "skills", After(1, cancel=True))


@pytest.mark.parametrize("kind", KINDS)
def test_a_leader_is_a_member_by_definition(kind):
    result = ask(team_case(0), 2, kind, "skills")
    assert (result.reason, result.decision.selected, result.leader) == ("leader", True, "p002")


@pytest.mark.parametrize("member", [True, False])
@pytest.mark.parametrize("over", OVERS)
def test_membership_is_explained_as_brute_force_explains_it(member, over):
    ops = {ADD_KEYWORD} | (
        {REMOVE_SKILL, REMOVE_COLLABORATION} if member else {ADD_SKILL, ADD_COLLABORATION}
    )
    (op,), answered = [op for op in ops if over_of(op) == over], 0
    for seed in range(6):
        case = team_case(seed)
        people = [p for p in (0, *range(3, 11)) if picked(case, p, EditSets.single())[0] == member]
        for person in people[:2]:
            result = ask(case, person, "counterfactual", over, max_edits=2)
            truth = irreducible_flips(case, person, thesis_space(case, person, op), 2)
            assert (result.decision.selected, result.decision.rank) == (member, None)
            assert sorted(len(c.edits) for c in result.counterfactuals) == [*map(len, truth[:5])]
            for each in result.counterfactuals:
                assert frozenset(cell_keys(edits_of(case, each)).tolist()) in truth
                assert result.person in (each.leaves if member else each.joins)
                assert {*each.picked} == {*result.picked, *each.joins} - {*each.leaves}
                answered += 1
            salient = ask(case, person, "saliency", over, budget=300)
            total = sum(each.value for each in salient.attributions)
            assert total == pytest.approx(salient.outcome - salient.base_value)
    assert answered


@pytest.mark.parametrize("options", [{"measure": "rank"}, {"observed_rank": 1}])
def test_a_team_has_no_ranks_to_ask_about(options):
    with pytest.raises(BadInput, match="no ranks"):
        ask(team_case(0), 0, "saliency", "skills", **options)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (
            {"kind": "saliency", "method": "beam"},
            "no method `beam`. Use auto, kernel or exhaustive",
        ),
        ({"method": "kernel"}, "no method `kernel`. Use auto, beam or exhaustive"),
        ({"kind": "saliency", "constraints": {"skills": []}}, "no constraints"),
        ({"budget": 10**9}, "budget"),
        ({"beam_with": 3}, "beam_width"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, words):
    plain = {
        "network": "n",
        "query": ["q"],
        "person": "p",
        "kind": "counterfactual",
        "over": "query",
    }
    with pytest.raises(BadInput, match=words):
        kind_of(validated(ExplanationRequest, plain | options))
