"""A change to someone's own record as one sentence."""

from collections.abc import Iterator

import numpy as np

from exes_client.schemas.kinds.counterfactual import Counterfactual
from exes_client.schemas.kinds.why import Cause
from exes_core.edits import ADD_WORK, COLLABORATIONS, SKILLS, WORKS, EditTable
from exes_core.edits.table import Row
from exes_core.levels import LEVEL
from exes_core.wording.phrases import amount, at_rank, bare, counted, holding, listed, work_noun
from exes_explainer.effort import LONG_WAY
from exes_explainer.reasons.inquest import Inquest
from exes_explainer.roles import partners

_MOST_PARTS, _MOST_TAKEN = 4, 2


def step_sentence(case: Inquest, change: Counterfactual) -> Cause:
    study, v, k = case.study, case.voice, case.study.case.k
    if_, end = _conditions(case, change), _length(change)
    firmly = "firmly " if case.prober.noise and case.prober.noise.toss_up else ""
    # The rank that a copy of somebody else's work would give is more than can be promised.
    # So is the effect of colleagues whom a subject must guess at.
    unnamed = case.shared and set(case.partners) - {study.case.inquiry.leader}
    would, rank = ("could", None) if unnamed or _borrows(case, change) else ("would", change.rank)
    then = f"be {firmly}{case.place}{at_rank(rank, k)}"
    if study.traits.forms_teams and change.leaves:
        then += _replacing(case, change)
    if study.selected:
        end, out = "", f"no longer be {case.place}"
        if study.traits.forms_teams:
            out = "be off the team"
            if change.joins:
                out = f"lose {v.their} place to {_others(case, change.joins)}"
        then = f"fall to rank {change.rank:,}" if change.rank else out
    tail = ", though only on a tie" * bool(change.tie)
    if change.holds is not None:
        tail += f" ({round(change.holds * (change.runs or 0))} of {change.runs} runs)"
    code = "would_lose" if study.selected else "next_step"
    cause = case.say(code, f"{if_}, {v.name} {would} {then}{tail}.{end}")
    if not case.shared:
        cause.edits, cause.selected, cause.rank = change.edits, not study.selected, change.rank
    return cause


def leading_sentence(search: Inquest, change: Counterfactual) -> Cause:
    """`search` is the one that chooses the leader."""
    then = f"{search.voice.name} would overtake the leader, and so lead the team"
    return search.say("as_leader", f"{_conditions(search, change)}, {then}.{_length(change)}")


def _conditions(case: Inquest, change: Counterfactual) -> str:
    parts: dict[str, list[str]] = {}
    for word, part in _parts(case, change):
        parts.setdefault(word, []).append(part)
    return ", and ".join(f"{word} {listed(each)}" for word, each in parts.items())


def _length(change: Counterfactual) -> str:
    return " That is a long way to go." * ((change.effort or 0) >= LONG_WAY)


def _borrows(case: Inquest, change: Counterfactual) -> bool:
    """Whether its new works are like somebody else's, or unlike the one named as their best."""
    edits = case.edits_of(change)
    if not len(added := edits.target[edits.op == ADD_WORK]):
        return False
    own = np.isin(added, case.network.past_works().of(case.person)).all()
    return not (own and np.isin(case.titled[:1], added).all())


def _replacing(case: Inquest, change: Counterfactual) -> str:
    """With the skills that the person would take over, which is why the plan is enough."""
    (member, *more), team = map(case.network.person, change.leaves), case.study.picked
    name = _others(case, change.leaves)
    if more:
        if len(change.leaves) == len(team):
            return f" in place of {'all' if more[1:] else 'both'} its present members"
        gone = f"{len(change.leaves)} of its members" if case.shared else name
        return f", which would be picked afresh, without {gone}"
    if not team[1:]:
        return f" in place of {'that person' if case.shared else name}"
    taken = [
        skill
        for skill in case.asked
        if (skill in case.planned or case.meets(case.person, skill))
        and [each for each in team if case.meets(each, skill)] == [member]
    ]
    beside_the_plan = case.planned and case.planned.keys().isdisjoint(taken)
    if beside_the_plan or not 0 < len(taken) <= _MOST_TAKEN:
        return f" in place of {'a member' if case.shared else name}"
    who = "the member" if case.shared else f"{name},"
    return f" in place of {who} who now covers {case.skills(taken)}"


def _others(case: Inquest, people: list[str]) -> str:
    names = [case.study.name_of(case.network.person(each)) for each in people]
    return "someone else" if case.shared else listed(names, most=2)


def _parts(case: Inquest, change: Counterfactual) -> Iterator[tuple[str, str]]:
    """Each with the word that leads up to it."""
    table = case.edits_of(change)
    skills = table.take(table.among(SKILLS.operations))
    alike = len(skills) > 2 and len(set(skills.weight.tolist())) == 1 and not case.study.selected
    if alike or len(skills) > _MOST_PARTS:
        yield "with", _together(case, skills)
    else:
        held_first = sorted(skills, key=lambda edit: not case.level(case.person, edit.target))
        yield from (_level(case, edit, len(skills) == 1) for edit in held_first)
    if links := table.target[table.among(COLLABORATIONS.operations)].tolist():
        yield f"by {case.relation.doing}", partners(case.study, links)
    if len(works := table.take(table.among(WORKS.operations))):
        yield (
            ("with", new_works(case, len(works))) if _borrows(case, change) else _works(case, works)
        )


def _together(case: Inquest, skills: EditTable) -> str:
    unit, top = case.network.scale.unit, int(skills.weight.argmax())
    every = listed([*map(case.skill, skills.target.tolist())], most=len(skills))
    if case.study.selected or unit is None:
        return f"{'less ' * case.study.selected}experience in each of {every}"
    level = case.network.level_of(float(skills.weight[top]))
    if skills.weight.min() < skills.weight[top]:
        most = holding(case.network.skill_names[skills.target[top]], level, unit)
        return f"more experience in each of {every}, such as {most}"
    if unit == LEVEL:
        return f"{every} all at {amount(level, unit)}{' level' * isinstance(level, str)}"
    return f"{amount(level, unit)} on each of {every}"


def new_works(case: Inquest, count: int) -> str:
    noun = work_noun(case.network.scale.unit)
    works = f"one new {noun}" if count == 1 else f"{count} new {noun}s"
    return f"{works} closely matching this search"


def _level(case: Inquest, edit: Row, alone: bool) -> tuple[str, str]:
    network, before = case.network, case.level(case.person, edit.target)
    if not edit.weight:
        return "without", case.skill(edit.target)
    after = holding(
        network.skill_names[edit.target], network.level_of(edit.weight), network.scale.unit
    )
    after = "only " * (edit.weight < before and network.scale.unit != LEVEL) + after
    if not before:
        return "with", after
    # In a list, "instead of 1 and 2 projects on Go" would be misread.
    now = bare(network.level_of(before))
    return "with", f"{after} instead of {now}" if alone else f"{after} (now {now})"


def _works(case: Inquest, edits: EditTable) -> tuple[str, str]:
    noun, count = work_noun(case.network.scale.unit), len(edits)
    if np.intersect1d(edits.target, case.titled[-1:]).size:
        best = "that one" if edits.op[0] == ADD_WORK else f"that {noun}"
    else:
        title = case.title(
            int(edits.target[case.study.focus.work_relevance[edits.target].argmax()])
        )
        best = f"{case.voice.their} {'answer to' if noun == 'answer' else noun} {title}"
    if edits.op[0] == ADD_WORK:
        return (
            "with",
            f"{f'one more {noun}' if count == 1 else f'{count} more {noun}s'} like {best}",
        )
    return "without", best + f" and {counted(count - 1, f'other {noun}')}" * (count > 1)
