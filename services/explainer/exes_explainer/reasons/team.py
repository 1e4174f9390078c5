"""What a member brings to a team, and who has the place of someone who is not on it."""

from collections.abc import Iterator
from itertools import islice, starmap
from math import inf

import numpy as np

from exes_client.schemas.kinds.why import Cause
from exes_core.edits import (
    ADD_COLLABORATION,
    COLLABORATIONS,
    REMOVE_COLLABORATION,
    REMOVE_SKILL,
    SKILLS,
    EditTable,
)
from exes_core.wording.phrases import amount, listed
from exes_explainer.reasons.inquest import Effect, Inquest

LEADER_COVERS_ALL = "leader_covers_all"
_MOST_NAMED = 2


def role(case: Inquest, member: int) -> str:
    """A subject is told roles, and never names."""
    leads, name = member == case.study.case.inquiry.leader, case.study.name_of(member)
    if case.shared:
        return "the team's leader" if leads else "someone on the team"
    return f"the team's leader, {name}," if leads else name


def leading(case: Inquest) -> Iterator[Cause]:
    study, v = case.study, case.voice
    if study.request.leader is None:
        text = f"{v.they} lead it, since {v.they} rank first in a search for these skills."
        yield case.say("ranked_first", text)
    else:
        yield case.say("named_leader", f"{v.they} are its leader, so it is built around {v.them}.")
    yield from _brings(case)


def membership(case: Inquest) -> Iterator[Cause]:
    study, v, person = case.study, case.voice, case.person
    brings = list(_brings(case))
    yield from brings
    leader, near = study.case.inquiry.leader, case.network.collaborators(person)
    if not case.reads(COLLABORATIONS):
        return
    if brings and leader is not None and leader in near:
        effect = case.effect(EditTable.of(REMOVE_COLLABORATION, person, leader, 0))
        if effect.flips:
            done = f"{case.relation.done} {role(case, leader).rstrip(',')}"
            text = f"it also helps that {v.they} have {done}."
            yield case.say("near_leader", text, effect, people=[leader])
    elif not brings and len(inside := np.intersect1d(near, study.picked)) > 1:
        effect = case.effect(EditTable.of(REMOVE_COLLABORATION, person, inside, 0))
        if effect.flips:
            text = (
                f"{v.they} have none of the skills needed, but link {len(inside)} of the members."
            )
            yield case.say("connects", text, effect, people=inside)


def _brings(case: Inquest) -> Iterator[Cause]:
    v, person = case.voice, case.person
    held = [skill for skill in case.asked if case.meets(person, skill)]
    others = [member for member in case.study.picked if member != person]
    alone = case.sole_skills()
    if shown := sorted(
        alone or held, key=lambda s: (s not in case.planned, -case.level(person, s))
    )[:_MOST_NAMED]:
        text = f"{v.they} have {listed([case.holding(person, skill) for skill in shown])}"
        if not others and len(held) == len(case.study.focus.asked) > len(shown):
            strongest = max(held, key=lambda skill: case.level(person, skill))
            shown = list(dict.fromkeys([strongest, *(s for s in held if s in case.planned)]))[:2]
            named = listed([case.holding(person, skill) for skill in shown])
            text = f"{v.they} have every skill needed, including {named}, so nobody else is added"
        if alone and others:
            text += (
                f", and nobody else on the team has {'that skill' if len(shown) == 1 else 'those'}"
            )
        # A small skill may decide, but the reader also expects their main one.
        rest = sorted(
            set(held) - set(shown), key=lambda s: (s not in case.planned, -case.level(person, s), s)
        )
        if more := rest[:1] * bool(others):
            text += f". {v.they.capitalize()} also have {case.holding(person, more[0])}"
        yield case.say("covers", f"{text}.", feature=case.feature(shown[0]))


def obstacles(case: Inquest) -> Iterator[Cause]:
    study, v, person = case.study, case.voice, case.person
    leader, team = study.case.inquiry.leader, study.picked
    held = [skill for skill in case.asked if case.meets(person, skill)]
    every = study.focus.asked.tolist()
    if len(team) == 1 and every and all(case.meets(team[0], skill) for skill in every):
        who = "one person" if case.shared and leader is None else role(case, team[0])
        text = f"{who} has every skill needed, so nobody else is added."
        yield case.say("one_covers_all" if leader is None else LEADER_COVERS_ALL, text, people=team)
        if leader is None and len(held) < len(case.asked):
            yield from _record(case, held)
            yield from _must_outdo(case)
        elif leader is None:
            yield from _record(case, held)
            yield from islice(_preferred(case, team[0], held[0]), 1)
        elif study.request.leader is None:
            text = "the leader is whoever ranks first in a search for these skills."
            yield case.say("leader_ranks_first", text, people=team)
            yield from _record(case, held) if len(held) < len(case.asked) else ()
        return
    if not held:
        if not any(case.level(person, skill) for skill in case.asked):
            needed = f"{case.skills(case.asked, 'or')} on record, which is what the team needs"
            yield case.say(
                "lacks", f"{v.they} have no {needed}.", feature=case.feature(case.asked[0])
            )
            yield from _not_near_leader(case)
        return
    covering = {s: next((m for m in team if case.meets(m, s)), None) for s in held}
    leaving = [*map(case.network.person, case.plan.leaves)] if case.plan else team
    # What the leader has can never get them in, so the other skills matter more.
    held.sort(
        key=lambda s: (covering[s] not in leaving, covering[s] == leader, -case.level(person, s))
    )
    member = covering[held[0]]
    skills = [skill for skill in held if covering[skill] == member][:_MOST_NAMED]
    have = f"{v.they} have {listed([case.holding(person, skill) for skill in skills])}"
    if member is None:
        yield from _uncovered(case, have, skills[0])
        return
    text = f"{have}, but {role(case, member)} already covers {'those' if skills[1:] else 'that'}."
    why_them = list(_not_near_leader(case))
    if not why_them and member != leader and member in leaving:
        why_them = list(islice(_preferred(case, member, skills[0]), 1))
    yield case.say("covered", text, feature=case.feature(skills[0]), people=[member])
    # What the member has must follow at once, or "that person" could be anyone.
    yield from (each for each in why_them if each.code != "not_near_leader")
    if others := [s for s in held if s not in skills and covering[s] is not None]:
        text = f"{v.own} {case.skills(others)} {'are' if others[1:] else 'is'} covered too."
        yield case.say("also_covered", text, feature=case.feature(others[0]))
    yield from (each for each in why_them if each.code == "not_near_leader")
    lacked = [skill for skill in case.asked if not case.level(person, skill)]
    told = not case.shared and any(each.code == "broader" for each in why_them)
    if not told and (new := [skill for skill in lacked if skill in case.planned]):
        missing = case.skills([*new, *(skill for skill in lacked if skill not in new)])
        text = f"the team also needs {missing}, which {v.own} record lacks."
        yield case.say("also_needs", text, feature=case.feature(new[0]))
    if deeper := [s for s in held if s in case.planned and covering[s] is not None]:
        text = "more experience counts too, even in a covered skill."
        yield case.say("depth_counts", text, feature=case.feature(deeper[0]))
    else:
        yield from _must_outdo(case)


def _record(case: Inquest, held: list[int]) -> Iterator[Cause]:
    v, lacked = case.voice, [s for s in case.asked if s not in held]
    if lacked:
        text = f"{v.name} {v.is_} missing {case.skills(lacked)}."
        yield case.say("misses", text, feature=case.feature(lacked[0]))
    elif len(held) == len(case.study.focus.asked):
        yield case.say("has_all_too", f"{v.name} {v.has} them all too, but one person is enough.")


def _must_outdo(case: Inquest) -> Iterator[Cause]:
    """Why the plan asks for more than a start in the skills that the person lacks."""
    scale = case.network.scale
    starts = {
        skill: min(scale.rungs(0, level).tolist(), default=level)
        for skill, level in case.planned.items()
        if not case.level(case.person, skill)
    }
    if starts and all(case.planned[skill] > start for skill, start in starts.items()):
        links = EditTable.of(ADD_COLLABORATION, case.person, case.partners, 1)
        effect = case.effect(EditTable.join([*starmap(case.raised, starts.items()), links]))
        if not effect.flips:
            level = case.network.level_of(min(starts.values()))
            start = amount(level, scale.unit) + " level" * isinstance(level, str)
            text = f"experience counts too: just {start} in {case.skills([*starts])}"
            yield case.say("must_outdo", f"{text} would not be enough.", effect)


def _not_near_leader(case: Inquest) -> Iterator[Cause]:
    """The plan, which has no needless part, is the evidence."""
    if (leader := case.study.case.inquiry.leader) in case.partners:
        text = f"the system favours people who have {case.relation.done} the leader."
        yield case.say("not_near_leader", text, people=[leader])


def _uncovered(case: Inquest, have: str, skill: int) -> Iterator[Cause]:
    inquiry, v, text = case.study.case.inquiry, case.voice, f"{have}, which nobody on the team has"
    if len(case.study.picked) == inquiry.team_size:
        text += f", but the team is limited to {inquiry.team_size:,}"
    elif inquiry.leader is not None and _steps(case, case.person) == inf:
        text += f", but no chain of colleagues leads from its leader to {v.them}"
    yield case.say("uncovered", f"{text}.", feature=case.feature(skill))


def _preferred(case: Inquest, member: int, skill: int) -> Iterator[Cause]:
    """Differences on record whose removal helps the person, those that let them in first."""
    v, person, leader = case.voice, case.person, case.study.case.inquiry.leader
    who = "that person" if case.shared else case.study.name_of(member)
    tries: list[tuple[str, str, EditTable]] = []
    led = case.reads(COLLABORATIONS) and case.study.traits.needs_leader
    if led and leader is not None and (theirs := _steps(case, member)) < _steps(case, person):
        done = f"{case.relation.done} the leader"
        fact = done if theirs == 1 else f"{case.relation.done} someone close to the leader"
        text = f"the team is built around its leader, and {who} has {fact}."
        tries.append(("nearer", text, EditTable.of(ADD_COLLABORATION, person, leader, 1)))
    more = [s for s in case.asked if case.meets(member, s) and not case.meets(person, s)]
    if more:
        also = f"{case.skills(more)} too"
        if case.shared:
            also = "more of the skills that the team needs"
        edits = EditTable.join(case.raised(each, case.level(member, each)) for each in more)
        tries.append(("broader", f"{who} has {also}.", edits))
    stronger = [
        s
        for s in [*case.planned, skill, *case.asked]
        if case.level(member, s) > case.level(person, s) > 0
    ]
    # A level below the plan's would not explain the plan.
    for each in [s for s in stronger if case.level(member, s) >= case.planned.get(s, 0)][:1]:
        level = case.level(member, each)
        fact = (
            f"is stronger in {case.skill(each)}"
            if case.shared
            else f"has {case.holding(member, each)}"
        )
        tries.append(("stronger", f"{who} {fact}.", case.raised(each, level)))
    effects = case.effects([edits for _, _, edits in tries])

    def aside(effect: Effect) -> bool:
        """Whether the plan goes another way."""
        on_skills = effect.edits.target[effect.edits.among(SKILLS.operations)]
        return bool(case.plan) and case.planned.keys().isdisjoint(on_skills.tolist())

    for (code, text, _), effect in sorted(
        zip(tries, effects, strict=True), key=lambda p: (aside(p[1]), not p[1].flips)
    ):
        if effect.flips or (effect.loss < 0 and not aside(effect) and code != "nearer"):
            yield case.say(code, text, effect, people=[member])
    if (effect := case.effect(EditTable.of(REMOVE_SKILL, member, skill, 0))).flips:
        text = f"the system prefers {who} for this team, and {v.name} {v.is_} next in line."
        if case.prober.base["tied"]:
            text = f"{v.name} {v.is_} next in line."
        yield case.say("next_in_line", text, effect, people=[member])


def _steps(case: Inquest, person: int) -> float:
    """From the leader."""
    network, leader = case.network, case.study.case.inquiry.leader
    seen, frontier, steps = np.zeros(network.n_people, bool), np.array([leader]), 0
    while len(frontier):
        seen[frontier] = True
        if seen[person]:
            return steps
        reached = np.unique(network.collaborations[frontier].indices)
        frontier, steps = reached[~seen[reached]], steps + 1
    return inf
