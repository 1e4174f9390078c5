"""How close a search's decision was, and what the last one picked has over someone who missed."""

from collections.abc import Iterator
from statistics import median_low

import numpy as np

from exes_client.schemas.edits import WorkFeature
from exes_client.schemas.kinds.why import Cause
from exes_core.edits import (
    COLLABORATIONS,
    REMOVE_SKILL,
    REMOVE_WORK,
    SKILLS,
    WORKS,
    EditSets,
    EditTable,
)
from exes_core.levels import GRADE
from exes_core.selection import best_first
from exes_core.wording.phrases import holding, listed
from exes_explainer.comparison import Ahead
from exes_explainer.effort import LONG_WAY
from exes_explainer.privacy import LEAST_POOLED
from exes_explainer.prober import Prober
from exes_explainer.reasons.inquest import Inquest, sets_of

_MOST_WORKS = _MOST_SKILLS = 3
_MATERIAL = 0.25
"""Of the rival's lead. What makes up less of it is not named."""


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
    who = f"{study.name_of(other)}, at rank {study.case.k},"
    order = study.watch(Ahead(person, other, case.prober.criterion, network.n_people), 1)

    def reverses(edits: EditTable) -> bool:
        sets = EditSets.single(edits)
        return bool(len(edits) and order.flips(sets, study.read(order, sets))[0])

    alone = case.without_links(person, other) if case.reads(COLLABORATIONS) else None
    credit = f"search also counts the skills of people they have {case.relation.done}"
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
        own, theirs = (sum(case.level(each, s) for s in case.asked) for each in (person, other))
        beyond = own >= theirs or any(case.planned.get(s, 0) > case.level(other, s) for s in held)
        effect = case.effect(matched) if beyond else None
        if effect and (effect.reading["tied"] or not effect.flips):
            only_ties = "Matching that would only bring a tie"
            text += f". {only_ties if effect.reading['tied'] else _edge(case, order, matched)}"
        elif case.planned.keys() <= set(held) and not case.partners and _needs_less(case, other):
            text += f". The rest of {case.voice.own} profile counts for more, so less would do"
        elif open_ := [s for s in case.planned if s in case.asked and s not in held]:
            text += f", but no {case.skills(open_, 'or')}"
        skill = int(best.edits.target[0])
        yield case.say("rival_skill", f"{text}.", best, case.feature(skill), [other])
    elif alone is not None and reverses(alone):
        text = f"{who} is ahead only because the {credit}."
        yield case.say("rival_colleagues", text, case.effect(alone), people=[other])
    elif case.reads(WORKS):
        works = np.setdiff1d(network.past_works().of(other), network.past_works().of(person))
        for work in works[best_first(study.focus.work_relevance[works], _MOST_WORKS)].tolist():
            if reverses(edits := EditTable.of(REMOVE_WORK, other, work, 0)):
                feature = WorkFeature(work=network.past_works().ids[work])
                # The same words as in the person's own work would explain no difference.
                same = [case.match(each, person) for each in case.titled[:1]]
                words = "" if (words := case.match(work, other)) in same else words
                text = f"{who} is ahead thanks to {case.title(work)}{words}."
                yield case.say("rival_work", text, case.effect(edits), feature, [other])
                return


def _needs_less(case: Inquest, other: int) -> bool:
    """Whether the plan leaves the person level with the rival or behind in each skill asked for."""
    after = (case.planned.get(skill, case.level(case.person, skill)) for skill in case.asked)
    gaps = np.subtract([case.level(other, skill) for skill in case.asked], list(after))
    return bool(case.planned and gaps.min() >= 0 and gaps.max() > 0)


def _edge(case: Inquest, order: Prober, matched: EditTable) -> str:
    """What most keeps the rival ahead of someone who matches them in the skills asked for."""
    study, focus, other = case.study, case.study.focus, case.study.picked[-1]
    name, rest = study.name_of(other), np.setdiff1d(case.network.skills_of(other), focus.asked)
    levels = np.array([case.level(other, skill) for skill in rest.tolist()])
    related = rest[best_first(focus.relevance[rest] * np.sqrt(levels), _MOST_SKILLS)].tolist()
    credit, own = f"{name} also gets credit for", np.setdiff1d(focus.own_skills, focus.asked)
    causes = {
        f"Several smaller differences between their profiles also favour {name}": EditTable.join(
            []
        ),
        f"The search also favours specialists, and {case.voice.own} record is broader": (
            EditTable.of(REMOVE_SKILL, case.person, own if len(own) > len(rest) else [], 0)
        ),
        **{
            f"{credit} {case.skill(s)}, a related skill": EditTable.of(REMOVE_SKILL, other, s, 0)
            for s in related
        },
    }
    if case.reads(COLLABORATIONS):
        more = f"{name} also gains more from the skills of people they have {case.relation.done}"
        causes[more] = case.without_links(case.person, other)
    sets = sets_of([EditTable.join([matched, edits]) for edits in causes.values()])
    margins = study.read(order, sets)["margin"]
    margins[0] += _MATERIAL * abs(margins[0]) + order.doubt
    return list(causes)[int(margins.argmax())]


def usual_level(case: Inquest) -> Iterator[Cause]:
    """Why a plan asks for so much. A subject is told no figure, which would be somebody's."""
    study, v, unit = case.study, case.voice, case.network.scale.unit
    small = not case.plan or (case.plan.effort or 0) <= GRADE
    if small or len(study.picked) < LEAST_POOLED or not unit or not case.reads(SKILLS):
        return

    def usual(*skills: int) -> float:
        return median_low(sum(case.level(p, s) for s in skills) for p in study.picked)

    behind = [s for s in case.asked if s in case.planned and usual(s) > case.level(case.person, s)]
    most = f"most of the top {len(study.picked)} have"
    if behind and not case.shared:
        names, level = case.network.skill_names, case.network.level_of
        held = [holding(names[skill], level(usual(skill)), unit) for skill in behind[:2]]
        yield case.say("usual_level", f"{most} {listed(held)}, or more.")
    elif behind:
        yield case.say(
            "usual_level", f"{most} more experience than {v.name} in {case.skills(behind)}."
        )
    elif usual(*case.asked) > sum(case.level(case.person, skill) for skill in case.asked):
        text = f"{most} more experience than {v.name} in these skills taken together."
        yield case.say("usual_level", text)
