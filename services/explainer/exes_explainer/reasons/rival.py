"""How close a search's decision was, and what the last one picked has over someone who missed."""

from collections.abc import Iterator

import numpy as np

from exes_client.schemas.edits import WorkFeature
from exes_client.schemas.kinds.why import Cause
from exes_core.edits import COLLABORATIONS, REMOVE_WORK, SKILLS, WORKS, EditSets, EditTable
from exes_core.selection import best_first
from exes_core.wording.phrases import listed
from exes_explainer.comparison import Ahead
from exes_explainer.effort import LONG_WAY
from exes_explainer.reasons.inquest import Inquest

_MOST_WORKS = _MOST_SKILLS = 3


def closeness(case: Inquest) -> Iterator[Cause]:
    study, v = case.study, case.voice
    rank, k = study.rank_of(case.prober.base["rank"]), study.case.k
    if (
        rank
        and k < rank <= k + max(3, k // 2)
        and not (case.prober.noise or case.prober.base["tied"])
        # A few places can hide a wide gap.
        and not (case.plan and (case.plan.effort or 0) >= LONG_WAY)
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
    order = study.watch(Ahead(person, other, case.prober.criterion, network.n_people), 1)

    def reverses(edits: EditTable) -> bool:
        sets = EditSets.single(edits)
        return bool(len(edits) and order.flips(sets, study.read(order, sets))[0])

    alone = case.without_links(person, other) if case.reads(COLLABORATIONS) else None
    credit = f"search also gives credit for {case.relation.many} have useful skills"
    ahead = [s for s in case.asked if case.level(other, s) > case.level(person, s)]
    effects = case.effects(
        [case.raised(s, case.level(other, s)) for s in ahead * case.reads(SKILLS)]
    )
    if (best := min(effects, key=lambda each: each.loss, default=None)) and best.loss < 0:
        # Their whole record on what was asked, since a part of it would make the plan look odd.
        held = [s for s in case.asked if case.level(other, s)]
        named = sorted(held, key=lambda skill: skill not in ahead)[:_MOST_SKILLS]
        text = f"{who} has {listed([case.holding(other, skill) for skill in named])}"
        matched = EditTable.join(each.edits for each in effects)
        beyond = any(case.planned.get(s, 0) > case.level(other, s) for s in held)
        if beyond and not (effect := case.effect(matched)).flips and not effect.reading["tied"]:
            by_colleagues = alone is not None and reverses(EditTable.join([matched, alone]))
            text += (
                f". The {credit}, and {network.person_names[other]} gets more"
                if by_colleagues
                else ". The search rates the rest of that profile higher too"
            )
        elif open_ := [s for s in case.planned if s in case.asked and s not in held]:
            text += f", but no {case.skills(open_, 'or')}"
        skill = int(best.edits.target[0])
        yield case.say("rival_skill", f"{text}.", best, case.feature(skill), [other])
    elif alone is not None and reverses(alone):
        text = f"{who} is ahead only because the {credit}."
        yield case.say("rival_colleagues", text, case.effect(alone), people=[other])
    elif case.reads(WORKS):
        theirs = np.setdiff1d(network.past_works().of(other), network.past_works().of(person))
        for work in theirs[best_first(study.focus.work_relevance[theirs], _MOST_WORKS)].tolist():
            if reverses(edits := EditTable.of(REMOVE_WORK, other, work, 0)):
                feature = WorkFeature(work=network.past_works().ids[work])
                text = f"{who} is ahead thanks to {case.title(work)}."
                yield case.say("rival_work", text, case.effect(edits), feature, [other])
                return
