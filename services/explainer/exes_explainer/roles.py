"""Name whom someone should work with. A subject is told roles, and never names."""

from collections.abc import Sequence

from exes_core.wording.phrases import listed
from exes_explainer.study import Study


def partners(study: Study, people: Sequence[int]) -> str:
    names, leader = study.network.person_names, study.case.inquiry.leader
    if not study.request.shared:
        return listed([names[each] + " (the team's leader)" * (each == leader) for each in people])
    others = [each for each in people if each != leader]
    inside = sum(each in study.picked for each in others)
    members = "the team's members" if study.traits.forms_teams else "those picked"
    parts = ["the team's leader"] * (leader in people)
    if inside:
        parts.append(f"{'a certain one' if inside == 1 else inside} of {members}")
    if count := len(others) - inside:
        parts.append("a certain colleague" if count == 1 else f"{count} particular colleagues")
    return listed(parts)
