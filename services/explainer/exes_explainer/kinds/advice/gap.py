"""How a person differs from those who were picked, pooled over them."""

from statistics import median_low

import numpy as np

from exes_client.schemas.kinds.advice import Gap, SkillGap
from exes_explainer.privacy import LEAST_POOLED
from exes_explainer.study import Study


def gap_of(study: Study) -> Gap:
    focus, network, main = study.focus, study.network, study.main
    rank = study.rank_of(main.base["rank"])
    score = None
    if rank and main.unedited.listed_scores is not None:
        score = float(main.unedited.listed_scores[0, study.case.k - 1] - main.base["score"])
    score = None if score is None or np.isnan(score) else score
    shared = study.shared_skills(np.union1d(focus.asked, focus.own_skills))
    shared = shared if len(study.picked) >= LEAST_POOLED else shared[:0]  # Or they are anyone's.
    skilled = np.zeros(network.n_people)
    skilled[network.holders[focus.asked].indices] = 1
    own, *theirs = (network.collaborations[[focus.person, *study.picked]] @ skilled).tolist()
    return Gap(
        places=rank and rank - study.case.k,
        score=score,
        picked=len(study.picked),
        skills=[_skill_gap(study, skill) for skill in [*focus.asked, *shared]],
        collaborators=own,
        picked_collaborators=median_low(theirs),
    )


def _skill_gap(study: Study, skill: int) -> SkillGap:
    network = study.network
    own = network.weight(study.focus.person, skill)
    theirs = network.skills[study.picked][:, [skill]].data.tolist()
    return SkillGap(
        skill=network.skill_names[skill],
        asked=skill in study.focus.asked,
        level=network.level_of(own) if own else None,
        picked_holders=len(theirs),
        picked_level=network.level_of(median_low(theirs)) if theirs else None,
    )
