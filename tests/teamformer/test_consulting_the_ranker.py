from dataclasses import replace

import numpy as np
import pytest

from exes_client.errors import BadInput, TooLarge
from exes_core.definitions import SystemInputs
from exes_core.edits import COLLABORATIONS, SET_SKILL_LEVEL, SKILLS, EditSets, EditTable
from exes_core.probes import UNRANKED, Probes
from exes_core.systems import Traits
from exes_platform.systems import SYSTEMS, default_former
from tests.support.networks import PlainRanker, inquiry_for, network_of, spread_match

# The leader 0 knows 1, 2 and 3. Skill 0 is contested, and only 3 holds skill 1.
STAR = network_of([[0, 0], [2, 0], [3, 0], [0, 1], [1, 0]], [(0, 1), (0, 2), (0, 3), (3, 4)])
BOTH = pytest.mark.parametrize("name", ["bfs", "cover"])


class Recorded(PlainRanker):
    def __init__(self, alter=lambda outcomes: outcomes):
        super().__init__(STAR, spread_match)
        self.calls, self.alter = [], alter

    def probe(self, inquiry, probes):
        self.calls.append(probes)
        return self.alter(super().probe(inquiry, probes))


def probe(name, ranker, skills, sets=None, reference=False):
    probes = Probes.about(range(5), sets or EditSets.single(), reference=reference)
    return (
        SYSTEMS[name]
        .build(SystemInputs(STAR, ranker=ranker))
        .probe(inquiry_for(*skills, leader=0), probes)
    )


def levels_for_person_1(*levels):
    table = EditTable.of(SET_SKILL_LEVEL, 1, 0, levels)
    return EditSets.from_rows(table, np.arange(len(levels))[:, None])


@BOTH
def test_a_whole_batch_costs_the_ranker_one_call_with_the_reference_flag(name):
    ranker = Recorded()
    probe(name, ranker, [0], levels_for_person_1(1, 4, 5), reference=True)
    assert [(len(call), call.order_only, call.reference) for call in ranker.calls] == [
        (3, True, True)
    ]


@BOTH
def test_the_ranker_is_not_asked_when_there_is_no_tie(name):
    ranker = Recorded()
    assert probe(name, ranker, [1]).listed.tolist() == [[0, 3]]
    assert not ranker.calls


@BOTH
def test_a_margin_rises_with_the_score_and_flags_the_dead_heat(name):
    outcomes = probe(name, Recorded(), [0], levels_for_person_1(1, 2.5, 3, 4, 5))
    assert (np.diff(outcomes.scores[:, 1]) > 0).all()
    assert outcomes.is_listed(1).tolist() == [False, False, True, True, True]
    assert outcomes.ties[2].tolist() == [[0, 0], [0, 1], [1, 0], [0, 0], [0, 0]]
    assert not outcomes.ties[[0, 1, 3, 4]].any()


@BOTH
def test_ranks_without_scores_will_do(name):
    outcomes = probe(name, Recorded(lambda found: replace(found, scores=None, ties=None)), [0])
    assert outcomes.listed.tolist() == [[0, 2]]
    assert (outcomes.scores > 0).tolist() == [[True, False, True, False, False]]


@BOTH
def test_ids_order_those_whom_the_ranker_leaves_out(name):
    ranker = Recorded(lambda found: replace(found, ranks=np.full_like(found.ranks, UNRANKED)))
    assert probe(name, ranker, [0]).listed.tolist() == [[0, 1]]


def test_traits_follow_the_rankers():
    ranker = Recorded()
    ranker.traits = Traits(ignores=frozenset(SKILLS.operations + COLLABORATIONS.operations))
    bfs, cover = (
        SYSTEMS[name].build(SystemInputs(STAR, ranker=ranker)).traits for name in ("bfs", "cover")
    )
    assert not bfs.cheap and not cover.cheap
    assert bfs.responds_to >= {*COLLABORATIONS.operations} and not cover.responds_to & {
        *COLLABORATIONS.operations
    }


def test_the_default_needs_no_collaborations():
    assert (default_former(STAR), default_former(network_of([[1], [1]]))) == ("bfs", "cover")


def test_impossible_inquiries_are_refused():
    probes = Probes.about([], EditSets.single())
    with pytest.raises(BadInput, match="Name a `leader`"):
        SYSTEMS["bfs"].build(SystemInputs(STAR, ranker=Recorded())).probe(inquiry_for(0), probes)
    with pytest.raises(TooLarge, match="at most 1000"):
        cover = SYSTEMS["cover"].build(SystemInputs(STAR, ranker=Recorded()))
        cover.probe(inquiry_for(0, team_size=1001), probes)
