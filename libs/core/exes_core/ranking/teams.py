"""The team former that takes a ranker's top k, and limits that all formers share."""

from dataclasses import replace

import numpy as np

from exes_client.errors import TooLarge
from exes_core.edits import NOBODY
from exes_core.inquiry import Inquiry
from exes_core.probes import Outcomes, Probes
from exes_core.ranking.ranker import ScoringRanker
from exes_core.resolving import resolve_k

MAX_TEAM = 1000


def check_size(size: int) -> int:
    if size > MAX_TEAM:
        raise TooLarge(f"k is {size}. A team holds at most {MAX_TEAM} people; give a smaller k.")
    return size


HAIR = 1e-9
"""Keeps a margin off zero, so that its sign always tells who is on the team."""


class TopFormer:
    """A leader takes the first place."""

    def __init__(self, ranker: ScoringRanker) -> None:
        self.ranker, self.traits = ranker, replace(ranker.traits, forms_teams=True)

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        count, leader, subjects = self.ranker.network.n_people, inquiry.leader, probes.people
        eligible = inquiry.eligible(count).copy()
        places = check_size(resolve_k(inquiry.team_size, count, int(eligible.sum())))
        if leader is not None and eligible.sum() > 1:
            eligible[leader], places = False, places - 1
        asked = Inquiry(inquiry.query, np.packbits(eligible).tobytes())
        found = self.ranker.probe(asked, replace(probes, top=places + 1, order_only=False))
        assert not (
            found.ranks is None
            or found.scores is None
            or found.ties is None
            or found.listed_scores is None
        )
        teams, member = found.listed[:, :places], found.ranks <= places
        # A member is measured against the best outsider, and an outsider the last member.
        last = found.listed_scores[:, max(places - 1, 0), None]
        bar = np.where(
            found.listed[:, places:] == NOBODY, last - 1, found.listed_scores[:, places:]
        )
        margins = np.where(
            member, np.maximum(found.scores - bar, HAIR), np.minimum(found.scores - last, -HAIR)
        )
        ties = found.ties * ((found.scores == last) & (bar == last) & (places > 0))[..., None]
        formed = found.listed[:, :1] != NOBODY
        if leader is not None and not eligible[leader]:
            teams = np.hstack([np.where(formed, leader, NOBODY).astype(np.int32), teams])
            margins[subjects == leader] = 1.0
        return Outcomes(teams, scores=np.where(formed, margins, -1.0), ties=ties)
