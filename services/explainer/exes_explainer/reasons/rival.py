"""How close a search's decision was, and what the last one picked has over someone who missed."""

from collections.abc import Iterator

import numpy as np

from exes_client.schemas.edits import WorkFeature
from exes_client.schemas.kinds.why import Cause
from exes_core.edits import COLLABORATIONS, REMOVE_WORK, SKILLS, WORKS, EditSets, EditTable
from exes_core.selection import best_first
from exes_core.wording.phrases import listed
from exes_explainer.comparison import Ahead
from exes_explainer.reasons.inquest import Inquest

_MOST_WORKS, _MOST_SKILLS = 3, 2


def closeness(case: Inquest) -> Iterator[Cause]:
    study, v = case.study, case.voice
    rank, k = study.rank_of(case.prober.base["rank"]), study.case.k
    if (
        rank
        and k < rank <= k + max(3, k // 2)
        and not (case.prober.noise or case.prober.base["tied"])
    ):
        places = "one place" if rank == k + 1 else f"{rank - k} places"
        yield case.say("near_miss", f"{v.they} are {places} short.")


def rival(case: Inquest) -> Iterator[Cause]:
    """Never for a subject, since it is somebody else's record."""
    study, network, person = case.study, case.network, case.person
    if case.shared or study.selected or case.prober.unedited.listed[0, study.case.k - 1] < 0:
        return
    if case.prober.base["tied"]:  # The last one in is then no stronger.
        return
    other = study.picked[-1]
    who = f"{network.person_names[other]}, at rank {study.case.k},"
    if case.reads(SKILLS):
        ahead = [s for s in case.asked if case.level(other, s) > case.level(person, s)]
        effects = case.effects([case.raised(skill, case.level(other, skill)) for skill in ahead])
        helping = [each for each in effects if each.loss < 0]
        helping.sort(key=lambda each: (each.edits.target[0] not in case.planned, each.loss))
        named = [int(each.edits.target[0]) for each in helping[:_MOST_SKILLS]]
        # If matching them in their one lead would not do, that lead is not what decided.
        if named[1:] or any(case.planned.get(s, 0) <= case.level(other, s) for s in named):
            text = f"{who} has {listed([case.holding(other, skill) for skill in named])}."
            yield case.say("rival_skill", text, helping[0], case.feature(named[0]), [other])
            return
    order = study.watch(Ahead(person, other, case.prober.criterion, network.n_people), 1)

    def reverses(edits: EditTable) -> bool:
        sets = EditSets.single(edits)
        return bool(len(edits) and order.flips(sets, study.read(order, sets))[0])

    if case.reads(COLLABORATIONS) and reverses(edits := case.without_links(person, other)):
        text = (
            f"{who} is ahead only because this search also counts the skills of people around them."
        )
        yield case.say("rival_colleagues", text, case.effect(edits), people=[other])
    elif case.reads(WORKS):
        theirs = np.setdiff1d(network.past_works().of(other), network.past_works().of(person))
        for work in theirs[best_first(study.focus.work_relevance[theirs], _MOST_WORKS)].tolist():
            if reverses(edits := EditTable.of(REMOVE_WORK, other, work, 0)):
                feature = WorkFeature(work=network.past_works().ids[work])
                text = f"{who} is ahead thanks to {case.title(work)}."
                yield case.say("rival_work", text, case.effect(edits), feature, [other])
                return
