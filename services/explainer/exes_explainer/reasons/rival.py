"""How close a search's decision was, and what the last one picked has over someone who missed."""

from collections.abc import Iterator

import numpy as np

from exes_client.schemas.edits import WorkFeature
from exes_client.schemas.kinds.why import Cause
from exes_core.edits import COLLABORATIONS, REMOVE_WORK, SKILLS, WORKS, EditSets, EditTable
from exes_core.selection import best_first
from exes_explainer.comparison import Ahead
from exes_explainer.reasons.inquest import Inquest

_MOST_WORKS = 3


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
    study, network, v, person = case.study, case.network, case.voice, case.person
    if case.shared or study.selected or case.prober.unedited.listed[0, study.case.k - 1] < 0:
        return
    if case.prober.base["tied"]:  # The last one in is then no stronger.
        return
    other = study.picked[-1]
    who = f"{network.person_names[other]}, the last one in,"
    if case.reads(SKILLS):
        ahead = [s for s in case.asked if case.level(other, s) > case.level(person, s)]
        effects = case.effects([case.raised(skill, case.level(other, skill)) for skill in ahead])
        if (best := min(effects, key=lambda each: each.loss, default=None)) and best.loss < 0:
            skill = int(best.edits.target[0])
            text = f"{who} has {case.holding(other, skill)}."
            yield case.say("rival_skill", text, best, case.feature(skill), [other])
            return
    order = study.watch(Ahead(person, other, case.prober.criterion, network.n_people), 1)

    def reverses(edits: EditTable) -> bool:
        sets = EditSets.single(edits)
        return bool(len(edits) and order.flips(sets, study.read(order, sets))[0])

    if case.reads(COLLABORATIONS) and reverses(edits := case.without_links(person, other)):
        text = f"{who} is ahead only through colleagues, whom this search also counts."
        yield case.say("rival_colleagues", text, case.effect(edits), people=[other])
    elif case.reads(WORKS):
        theirs = np.setdiff1d(network.past_works().of(other), network.past_works().of(person))
        for work in theirs[best_first(study.focus.work_relevance[theirs], _MOST_WORKS)].tolist():
            if reverses(edits := EditTable.of(REMOVE_WORK, other, work, 0)):
                feature = WorkFeature(work=network.past_works().ids[work])
                text = f"{who} is ahead of {v.them} thanks to {case.title(work)}."
                yield case.say("rival_work", text, case.effect(edits), feature, [other])
                return
