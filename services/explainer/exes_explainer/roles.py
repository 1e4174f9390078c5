"""Name whom someone should work with. A subject is told roles, and never names."""

from collections.abc import Sequence

import numpy as np

from exes_core.wording.phrases import listed
from exes_explainer.study import Study


def partners(study: Study, people: Sequence[int]) -> str:
    name, leader = study.name_of, study.case.inquiry.leader
    if not study.request.shared:
        return listed([name(each) + " (the team's leader)" * (each == leader) for each in people])
    others = [each for each in people if each != leader]
    inside = sum(each in study.picked for each in others) * study.traits.forms_teams
    parts = ["the team's leader"] * (leader in people)
    if inside:
        parts.append(f"{'one' if inside == 1 else inside} of the team's members")
    if count := len(others) - inside:
        who = "one more colleague" if count == 1 else f"{count} more colleagues"
        skilled = np.diff(study.network.skills[others][:, study.focus.asked].indptr).all()
        parts.append(f"{who} {'in this field' if skilled else 'whom this system favours'}")
    return listed(parts)
