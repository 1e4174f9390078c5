"""The thesis's team former (section 4.3.2).

It meets people by their distance from the leader, and by rank at one distance, and takes each
who holds a skill that is still missing. So the team is the leader and each keyword's first holder,
and all its ties can be put to the ranker at once.
"""

from functools import partial

import numpy as np

from exes_client.errors import BadInput
from exes_core.arrays import Bools, Floats, Ints
from exes_core.definitions import SystemInputs
from exes_core.edits import NOBODY
from exes_core.inquiry import Inquiry
from exes_core.probes import Outcomes, Probes
from exes_core.ranking.teams import HAIR
from exes_teamformer.batching import in_chunks, over_spans, padded, sets_at_once
from exes_teamformer.contests import Contests, Verdicts, settle
from exes_teamformer.formers.bfs.nearest_holders import Walk, nearest_holders
from exes_teamformer.overlay import Asked, Batch, Links, exactly

_HOPELESS = -5.0  # Below any count of hurdles.


class BreadthFirstFormer:
    def __init__(self, inputs: SystemInputs) -> None:
        network, ranker = inputs.network, inputs.ranker
        assert ranker is not None
        self._network, self._ranker = network, ranker
        self.traits = ranker.traits.around(needs_leader=True)

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        self.traits.admit(probes.sets)
        if inquiry.leader is None:
            raise BadInput("`bfs` grows a team around a leader. Name a `leader`.")
        form = partial(self._form, inquiry, int(inquiry.leader))
        return in_chunks(form, probes, sets_at_once(self._network, inquiry))

    def _form(self, inquiry: Inquiry, leader: int, probes: Probes) -> Outcomes:
        network, subjects = self._network, exactly(probes.people, np.int32)
        asked, batch = Asked.of(network, inquiry), Batch.of(probes.sets)

        def walk(start: int, stop: int) -> tuple[Ints, Ints, Floats]:
            scratch = Links.of(network), Walk.over(network.n_people)
            return nearest_holders(asked, *scratch, batch, leader, subjects, start, stop)

        keywords, candidates, hurdles = over_spans(walk, len(probes))
        sets, layers, sizes = keywords.T
        # Where a size cuts the team short, the order of unopposed members matters too.
        capped = np.bincount(sets)[sets] >= (inquiry.team_size or np.inf)
        ranked = np.flatnonzero((sizes > 1) | (capped & (sizes == 1) & (layers > 1)))
        verdicts = settle(self._ranker, inquiry, probes, Contests(sets, sizes, candidates), ranked)
        teams = _teams(len(probes), leader, sets, layers, verdicts, capped)[:, : inquiry.team_size]
        member = (teams[:, None, :] == subjects[:, :, None]).any(axis=2) & (subjects != NOBODY)
        return Outcomes(
            teams,
            scores=_margins(member, subjects == leader, sets, verdicts.leads, hurdles),
            ties=_ties(member, subjects == leader, sets, verdicts),
        )


def _teams(
    count: int, leader: int, sets: Ints, layers: Ints, verdicts: Verdicts, capped: Bools
) -> Ints:
    """The leader, then the others by distance, by rank where that matters, and by id."""
    joins = (verdicts.winners != NOBODY) & (verdicts.winners != leader)
    led = np.unique(sets)
    columns = (verdicts.winners, np.where(capped, verdicts.ranks, 0), layers, sets)
    firsts = (np.full_like(led, leader), np.zeros_like(led), np.zeros_like(led), led)
    keys = np.hstack([np.stack(firsts), np.stack(columns)[:, joins]])
    keys = keys[:, np.lexsort(keys)]
    people, _, _, owners = keys[:, np.diff(keys, prepend=-1).any(axis=0)]
    return padded(owners, people, count)[0]


def _margins(
    member: Bools, leads_team: Bools, sets: Ints, leads: Floats, hurdles: Floats
) -> Floats:
    """A member must lose every keyword to leave, so their leads add up. Anyone else needs only
    one, so their nearest miss counts."""
    won, nearest_miss = leads_team.astype(np.float64), np.full(member.shape, _HOPELESS)
    np.add.at(won, sets, np.maximum(leads, 0))
    np.maximum.at(nearest_miss, sets, np.where(leads != 0, leads, -hurdles))
    return np.where(member, won, np.minimum(nearest_miss, -HAIR))


def _ties(member: Bools, leads_team: Bools, sets: Ints, verdicts: Verdicts) -> Ints:
    """Zero unless ids decided: a member won nothing outright, or someone else lost a dead heat."""
    clear = leads_team.copy()
    np.logical_or.at(clear, sets, (verdicts.leads > 0) & ~verdicts.ties.any(axis=2))
    telling = ((verdicts.leads > 0) == member[sets]) & ~clear[sets] & verdicts.ties.any(axis=2)
    ties = np.zeros((*member.shape, 2), np.int32)
    contests, columns = np.nonzero(telling)
    ties[sets[contests], columns] = verdicts.ties[contests, columns]
    return ties
