"""How a person differs from those who were picked, pooled over them."""

from statistics import median_low

import numpy as np

from exes_client.schemas.questions import Gap, SkillGap
from exes_core.arrays import Ints
from exes_core.resolving import describe_level
from exes_core.selection import best_first
from exes_explainer.study import Study
from exes_explainer.wording import rank_or_none

_OTHER_SKILLS = 5


def gap_of(study: Study) -> Gap:
    subject, network, main = study.subject, study.network, study.main
    rank = rank_or_none(int(main.base["rank"]), network)
    score = None
    if rank and main.unedited.listed_scores is not None:
        score = float(main.unedited.listed_scores[0, study.case.k - 1] - main.base["score"])
    shared = shared_skills(study, np.union1d(subject.asked, subject.own_skills))
    skilled = np.zeros(network.n_people)
    skilled[network.holders[subject.asked].indices] = 1
    own, *theirs = (network.collaborations[[subject.person, *study.picked]] @ skilled).tolist()
    return Gap(
        places=rank and rank - study.case.k,
        score=score,
        picked=len(study.picked),
        skills=[_skill_gap(study, skill) for skill in [*subject.asked, *shared]],
        collaborators=own,
        picked_collaborators=median_low(theirs),
    )


def shared_skills(study: Study, besides: Ints) -> Ints:
    """Skills that at least half of those picked hold, those rarest among everyone else first."""
    network = study.network
    holders = np.bincount(network.skills[study.picked].indices, minlength=network.n_skills)
    skills = np.setdiff1d(np.flatnonzero(2 * holders >= max(len(study.picked), 1)), besides)
    usual = np.diff(network.holders.indptr)[skills] / network.n_people
    return skills[best_first(holders[skills] / max(len(study.picked), 1) - usual, _OTHER_SKILLS)]


def _skill_gap(study: Study, skill: int) -> SkillGap:
    network = study.network
    own = network.weight(study.subject.person, skill)
    theirs = network.skills[study.picked][:, [skill]].data.tolist()
    return SkillGap(
        skill=network.skill_names[skill],
        asked=skill in study.subject.asked,
        level=describe_level(network, own) if own else None,
        picked_holders=len(theirs),
        picked_level=describe_level(network, median_low(theirs)) if theirs else None,
    )
