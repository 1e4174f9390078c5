"""How skill edits are read, applied, valued and said."""

from dataclasses import replace
from typing import Any

import numpy as np

from exes_client.errors import BadInput
from exes_client.schemas.edits import SkillEdit, SkillFeature
from exes_core.arrays import Ints, with_cells
from exes_core.edits.family import Family, Operation, refuse_unless
from exes_core.edits.features import Features, Label, Players
from exes_core.edits.focus import Focus
from exes_core.edits.skills.operations import ADD_SKILL, REMOVE_SKILL, SET_SKILL_LEVEL
from exes_core.edits.table import NOBODY, EditTable, Row
from exes_core.inquiry import Query
from exes_core.network import Network
from exes_core.selection import best_first
from exes_core.wording.phrases import Names, amount, counted, from_to, quote

_LEAST_PEOPLE = 100


class _Skills(Family):
    name = noun = "skills"
    operations = (ADD_SKILL, REMOVE_SKILL, SET_SKILL_LEVEL)
    schema, removal, target = SkillEdit, REMOVE_SKILL, "skill"
    safe_fields = {SkillEdit: "op person skill level", SkillFeature: "skill"}

    def edit_network(self, network: Network, edits: EditTable) -> Network:
        skills = with_cells(network.skills, edits.person, edits.target, edits.weight)
        return replace(network, skills=skills)

    def resolve(self, network: Network, query: Query, edit: SkillEdit) -> tuple[int, int, float]:
        person, skill = network.person(edit.person), network.skill(edit.skill)
        weight, held = _weight_after(network, edit), skill in network.skills_of(person)
        fact = f"{edit.person!r} {'already has' if held else 'does not have'} {edit.skill!r}"
        refuse_unless(held != (edit.op == "add_skill"), fact, edit.op)
        return person, skill, weight

    def describe(self, network: Network, query: Query, edit: Row) -> dict[str, Any]:
        named: dict[str, Any] = {"skill": network.skill_names[edit.target]}
        if edit.person != NOBODY:  # A feature is everyone's copy of the skill.
            named["person"] = network.person_ids[edit.person]
        if edit.op == SET_SKILL_LEVEL or edit.weight not in (0, network.usual_weight):
            named["level"] = network.level_of(edit.weight)
        return named

    def phrase(self, edit: SkillEdit, names: Names) -> str:
        name, skill = names[edit.person], quote(edit.skill)
        before = names.levels.get((edit.person, edit.skill)) if names.unit else None
        if before is not None and edit.level is not None:
            return f"{name}'s {skill} goes {from_to(before, edit.level, names.unit)}"
        verb = {"add_skill": "gains", "remove_skill": "loses", "set_skill_level": "has"}[edit.op]
        level = edit.level or before or (names.usual_level if edit.op == "add_skill" else None)
        graded = "" if level is None else f" ({amount(level, names.unit)})"
        return f"{name} {verb} the skill {skill}{graded}"

    def fact(self, edit: SkillEdit, names: Names) -> str:
        return f"{names[edit.person]} has the skill {quote(edit.skill)}"

    def usual(self, focus: Focus, selected: bool) -> list[Operation]:
        levels = bool(focus.network.levels) if selected else _has_levels(focus)
        return [REMOVE_SKILL if selected else ADD_SKILL, *[SET_SKILL_LEVEL] * levels]

    def describe_space(self, op: Operation, focus: Focus, selected: bool, near: str) -> str:
        named = bool(focus.network.levels)
        level = "named level" if named else "level, by a factor of 2, 4, 8 and so on"
        graded = f", at the usual level or for a query skill at a higher {level}"
        return op.space.format(
            near=near,
            level=level,
            levelled="any skill" if named else "a query skill",
            way="lower" if selected else "higher",
            graded=graded * _has_levels(focus),
        )

    def features(self, focus: Focus, radius: int, budget: int) -> Features:
        near, most = focus.neighbourhood(radius).people, max(_LEAST_PEOPLE, budget // 20)
        features = Features(_players(focus, near[:most]))
        held = np.unique(focus.network.skills[near].indices)
        beyond = np.setdiff1d(held, features.players.names.target)
        features.unexamined.append(EditTable.of(REMOVE_SKILL, NOBODY, beyond, 0))
        # Nobody near holds these, so there is nothing to take away and their value is zero.
        if len(absent := np.setdiff1d(focus.asked, held)):
            features.zeros.append(EditTable.of(REMOVE_SKILL, NOBODY, absent, 0))
        if len(near) > most:
            features.notes.append(
                f"Skills were varied for the {most:,} closest people only; "
                f"{counted(len(near) - most, 'other')} kept theirs."
            )
        return features

    def label(self, feature: SkillFeature, person: str | None, names: Names) -> Label:
        return Label(feature.skill, quote(feature.skill), "the skill", "the skills")

    def samples(
        self, network: Network, query: Query, picked: Ints, people: Ints
    ) -> list[EditTable]:
        asked = query.known_skills(network)
        weights = network.skills[people][:, asked].toarray()
        (holder, held), (lacker, lacked) = np.nonzero(weights), np.nonzero(weights == 0)
        highest = network.skills.data.max(initial=1)
        return [
            EditTable.of(ADD_SKILL, people[lacker], asked[lacked], highest),
            EditTable.of(REMOVE_SKILL, people[holder], asked[held], 0),
            EditTable.of(SET_SKILL_LEVEL, people[holder], asked[held], weights[holder, held] / 4),
        ]


SKILLS = _Skills()


def _weight_after(network: Network, edit: SkillEdit) -> float:
    if edit.op == "remove_skill":
        if edit.level is not None:
            raise BadInput("remove_skill takes no level. To lower one, use set_skill_level.")
        return 0.0
    if edit.level is not None:
        return network.weight_of(edit.level)
    if edit.op == "set_skill_level":
        raise BadInput(f"set_skill_level of {edit.skill!r} needs a `level`.")
    return network.usual_weight


def _has_levels(focus: Focus) -> bool:
    """Whether the query's skills can be held at more than one level."""
    weights = focus.network.holders[focus.asked].data
    demanded = any(keyword.least for keyword in focus.query.keywords)
    return demanded or bool(focus.network.levels or (len(weights) and np.ptp(weights)))


def _players(focus: Focus, people: Ints) -> Players:
    """One for each skill name, which is taken from all of these people at once."""
    held = focus.network.skills[people].tocoo()
    skills, owners = np.unique(held.col, return_inverse=True)
    # The query's skills, then the person's own, then those that most people hold.
    merit = np.bincount(owners) * focus.relevance[skills] / len(people)
    merit += 4 * np.isin(skills, focus.asked) + 2 * np.isin(skills, focus.own_skills)
    order = best_first(merit, len(skills))
    return Players(
        EditTable.of(REMOVE_SKILL, NOBODY, skills[order], 0),
        EditTable.of(REMOVE_SKILL, people[held.row], held.col, 0),
        np.argsort(order)[owners],
    )
