"""What in a person's record counts for them in a search, and what is missing from it."""

from collections.abc import Iterator
from math import inf

import numpy as np

from exes_client.schemas.edits import AttributeFeature, WorkFeature
from exes_client.schemas.kinds.why import Cause
from exes_core.adapting import innermost
from exes_core.edits import ATTRIBUTES, REMOVE_SKILL, SET_ATTRIBUTE, EditTable
from exes_core.edits.works.operations import own_works
from exes_core.selection import best_first
from exes_core.wording.phrases import amount, listed, quote, work_noun
from exes_explainer.reasons.inquest import Inquest

_MOST_NAMED = 3
_MOST_WORKS = 6
_MOST_OTHER_SKILLS = 6
_MATERIAL = 0.15
"""Of the largest effect. A smaller one is not worth a reader's time."""


def own_skills(case: Inquest) -> Iterator[Cause]:
    v, person, study = case.voice, case.person, case.study
    held = [skill for skill in case.asked if case.meets(person, skill)]
    effects = case.effects([EditTable.of(REMOVE_SKILL, person, skill, 0) for skill in held])
    order = sorted(
        range(len(held)), key=lambda at: (held[at] not in case.planned, -effects[at].loss)
    )
    counting = [at for at in order if effects[at].loss > 0]
    lacked = [s for s in case.asked if not case.level(person, s)]
    # Skills that were only guessed from a text are not what the search asked for.
    lacked *= bool(study.focus.query.keywords) and not study.selected
    lack = f"no {case.skills(lacked, 'or')} on record" if lacked else ""
    if shown := (counting or order)[:_MOST_NAMED]:
        text = f"{v.they} have {listed([case.holding(person, held[at]) for at in shown])}"
        if study.selected and counting and not case.prober.base["tied"]:
            text = f"what counts for {v.them} is that {text}"
        text += f", but {lack}." if lack else "."
        code, effect = ("own_skills", effects[shown[0]]) if counting else ("on_record", None)
        yield case.say(code, text, effect, case.feature(held[shown[0]]))
    elif lack:
        yield case.say("lacks", f"{v.they} have {lack}.", feature=case.feature(lacked[0]))
    # Someone who came near with none of the skills will wonder how.
    near = not held and (study.rank_of(case.prober.base["rank"]) or inf) <= 2 * study.case.k
    if not counting and (study.selected or near or not study.focus.query.keywords):
        yield from _other_skills(case)


def below_least(case: Inquest) -> Iterator[Cause]:
    v, person, network = case.voice, case.person, case.network
    for skill in [s for s in case.asked if case.level(person, s) and not case.meets(person, s)][:1]:
        least = amount(network.level_of(case.least[skill]), network.scale.unit)
        text = f"{v.they} have {case.holding(person, skill)}, and the search asks for {least}."
        yield case.say("below_least", text, feature=case.feature(skill))


def _other_skills(case: Inquest) -> Iterator[Cause]:
    focus, person, v = case.study.focus, case.person, case.voice
    others = np.setdiff1d(focus.own_skills, focus.asked)
    levels = case.network.skills[[person]].toarray()[0, others]
    others = others[best_first(focus.relevance[others] * np.sqrt(levels), _MOST_OTHER_SKILLS)]
    effects = case.effects([EditTable.of(REMOVE_SKILL, person, skill, 0) for skill in others])
    best = max(effects, key=lambda each: each.loss, default=None)
    if best and best.loss > 0 and (best.flips or best.reading["rank"] > case.prober.base["rank"]):
        skill = int(best.edits.target[0])
        text = f"{v.they} have {case.holding(person, skill)}, which this search counts as related."
        yield case.say("related_skill", text, best, case.feature(skill))


def colleagues(case: Inquest) -> Iterator[Cause]:
    """Only where it answers a question: how someone got in without a skill, or with little."""
    v, network, person = case.voice, case.network, case.person
    credit = f"the search also gives {v.them} credit for"
    near = network.collaborators(person)
    if not len(near) or not case.study.selected:
        return
    held = [skill for skill in case.asked if case.level(person, skill)]
    if case.shared:
        # Only what the decision itself gives away.
        if not held and (alone := case.effect(case.without_links(person))).flips:
            text = f"{v.they} have none of the skills asked for on record, but {credit}"
            yield case.say("colleagues", f"{text} {case.relation.many} have useful skills.", alone)
        return
    holders = {s: near[network.skills[near][:, [s]].toarray()[:, 0] > 0] for s in case.asked}
    lent = [skill for skill in case.asked if len(holders[skill])]
    own = case.effects([EditTable.of(REMOVE_SKILL, person, skill, 0) for skill in held])
    effects = case.effects([EditTable.of(REMOVE_SKILL, holders[s], s, 0) for s in lent])
    largest = max((each.loss for each in (*own, *effects)), default=0)
    material = [
        pair for pair in zip(lent, effects, strict=True) if pair[1].loss > _MATERIAL * largest > 0
    ]
    # A skill that they lack is the one that a reader would wonder about.
    for skill, effect in sorted(material, key=lambda p: (p[0] in held, -p[1].loss))[:1]:
        count, name = len(holders[skill]), case.skill(skill)
        who = f"{count:,} {case.relation.many} have"
        if count == 1:
            who = f"{case.study.name_of(holders[skill][0])}, {case.relation.one} has"
        text = f"{credit} {who} the skill {name}."
        if skill not in held:
            text = f"{v.they} have no {name} on record, but {credit} {who} it."
        if skill not in held or effect.flips:
            yield case.say("colleagues", text, effect, case.feature(skill), holders[skill])


def best_work(case: Inquest) -> Iterator[Cause]:
    v, noun = case.voice, work_noun(case.network.scale.unit)
    edits = own_works(case.study.focus)[0].take(slice(_MOST_WORKS))
    effects = case.effects([edits.take(slice(row, row + 1)) for row in range(len(edits))])
    effects.sort(key=lambda each: -each.loss)
    if not len(edits):
        yield case.say("no_works", f"{v.they} have no {noun} on record for this search to go by.")
    elif effects[0].loss > 0:
        work = int(effects[0].edits.target[0])
        feature = WorkFeature(work=case.network.past_works().ids[work])
        named = f"{v.their} {_part(noun)} {case.title(work)}{case.match(work, case.person)}"
        text = f"what counts most for {v.them} is {named}."
        if not case.study.selected:
            text = f"{v.their} best match is {named}."
        yield case.say("own_work", text, effects[0], feature)


def _part(noun: str) -> str:
    return "answer to" if noun == "answer" else noun


def attributes(case: Inquest) -> Iterator[Cause]:
    """The two that move them furthest, of those that no filter is on."""
    study, v, network = case.study, case.voice, case.network
    own = innermost(study.case.system).traits
    if not network.attributes or SET_ATTRIBUTE not in own.responds_to:
        return
    edits = ATTRIBUTES.features(study.focus, 0, 0).players.edits
    filtered = [each.attribute.number for each in study.focus.screening.filters]
    edits = edits.take(~np.isin(edits.target, filtered))
    effects = case.effects([edits.take(slice(row, row + 1)) for row in range(len(edits))])
    base = case.prober.base
    moving = [e for e in effects if e.loss and (e.flips or e.reading["rank"] != base["rank"])]
    for effect in sorted(moving, key=lambda each: -abs(each.loss))[:2]:
        attribute = network.attributes.numbered(int(effect.edits.target[0]))
        side = f"counts {'for' if effect.loss > 0 else 'against'} {v.them}"
        text = f"{v.their} {quote(attribute.name)} {side} in this search."
        value = attribute.value(network.attributes.label_of(case.person, attribute))
        if not case.shared and value is not None:  # A value may be somebody's name.
            other = attribute.value(int(effect.edits.weight[0]) - 1)
            text = (
                f"{v.their} {quote(attribute.name)} is {value}, which {side} compared with {other}."
            )
        yield case.say("attribute", text, effect, AttributeFeature(attribute=attribute.name))


def keywords(case: Inquest) -> Iterator[Cause]:
    """Or a reader would wonder why a word is called a skill, and why using it once is not one."""
    origin = case.network.origin
    if origin and not (origin.skills.nnz or origin.records.tagged.any()) and case.asked:
        noun = work_noun(case.network.scale.unit)
        text = f"skills here are the keywords that stand out in a person's {noun}s."
        yield case.say("keywords", text)
