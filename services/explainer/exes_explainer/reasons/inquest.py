"""What-ifs about one decision, and the sentences that they bear out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from exes_client.schemas.edits import SkillFeature
from exes_client.schemas.kinds.counterfactual import Counterfactual
from exes_client.schemas.kinds.why import Cause
from exes_core.arrays import Ints
from exes_core.edits import (
    ADD_SKILL,
    COLLABORATIONS,
    NOBODY,
    REMOVE_COLLABORATION,
    REMOVE_WORK,
    SET_SKILL_LEVEL,
    SKILLS,
    EditSets,
    EditTable,
    Family,
)
from exes_core.edits.dispatch import resolve_edits
from exes_core.wording.phrases import holding, listed, place_phrase, quote, shortened
from exes_explainer.criteria import Readings, standing
from exes_explainer.reasons.shared_words import unseen_words
from exes_explainer.study import Study
from exes_explainer.voice import Relation, Voice

_MOST_SKILLS = 10
_TITLE = 90


class Effect(NamedTuple):
    edits: EditTable
    loss: float
    """How much worse the person stands with the edits. Zero if that could be noise."""
    reading: Readings
    flips: bool


def sets_of(tables: Sequence[EditTable]) -> EditSets:
    ends = np.cumsum([len(table) for table in tables], dtype=int)
    rows = [range(end - len(table), end) for end, table in zip(ends, tables, strict=True)]
    return EditSets.from_lists(EditTable.join(tables), rows).flat().gathered(len(tables))


class Inquest:
    def __init__(self, study: Study) -> None:
        self.study, self.network, self.prober = study, study.network, study.main
        self.person, self.shared = study.focus.person, study.request.shared
        self.voice = Voice.of(study.name_of(self.person), study.to_subject)
        self.relation = Relation.of(self.network.scale.unit)
        self.least = {each.skill: each.least for each in study.focus.query.keywords}
        weights = {each.skill: each.weight for each in study.focus.query.keywords}
        self.asked: list[int] = sorted(
            study.focus.asked.tolist(),
            key=lambda skill: (not self.level(self.person, skill), -weights.get(skill, 1)),
        )[:_MOST_SKILLS]
        """Those that the person has come first."""
        self.titled: list[int] = []
        self.plan: Counterfactual | None = None
        self.planned: dict[int, float] = {}
        """The level of each skill that the plan changes."""
        self.partners: list[int] = []

    def follow(self, plan: Counterfactual) -> None:
        """From now on, reasons are chosen that lead up to this plan."""
        self.plan, edits = plan, self.edits_of(plan)
        self.planned = {e.target: e.weight for e in edits.take(edits.among(SKILLS.operations))}
        self.partners = edits.target[edits.among(COLLABORATIONS.operations)].tolist()
        self.asked.sort(key=lambda skill: skill not in self.planned)

    def edits_of(self, plan: Counterfactual) -> EditTable:
        return resolve_edits(self.network, self.study.focus.query, plan.edits)

    def level(self, person: int, skill: int) -> float:
        return self.network.weight(person, skill)

    def meets(self, person: int, skill: int) -> bool:
        return self.level(person, skill) >= max(self.least.get(skill, 0), 1e-30)

    def sole_skills(self) -> list[int]:
        """Those asked for that nobody else picked has."""
        others = [each for each in self.study.picked if each != self.person]
        held = (skill for skill in self.asked if self.meets(self.person, skill))
        return [skill for skill in held if not any(self.meets(each, skill) for each in others)]

    @property
    def place(self) -> str:
        return place_phrase(None if self.study.traits.forms_teams else self.study.case.k)

    def reads(self, family: Family) -> bool:
        return family in self.study.families

    def effects(self, tables: Sequence[EditTable]) -> list[Effect]:
        joined = sets_of(tables)
        readings = self.study.read(self.prober, joined)
        losses = standing(self.prober.base) - standing(readings)
        losses[np.abs(losses) <= self.prober.doubt] = 0
        flips = self.prober.flips(joined, readings)
        return list(map(Effect, tables, losses.tolist(), readings, flips.tolist(), strict=True))

    def effect(self, table: EditTable) -> Effect:
        return self.effects([table])[0]

    def say(
        self,
        code: str,
        text: str,
        effect: Effect | None = None,
        feature: Any = None,
        people: Sequence[int] | Ints = (),
    ) -> Cause:
        study = self.study
        names = [study.name_of(each) for each in people if not self.shared]
        cause = Cause(code=code, text=self.voice.sentence(text, names), feature=feature)
        if not self.shared:
            cause.people = study.names.people(people)
        if effect and not self.shared:
            cause.edits = study.names.edits(effect.edits)
            cause.selected = bool(effect.reading["selected"])
            cause.rank = study.rank_of(effect.reading["rank"])
        return cause

    def skill(self, skill: int) -> str:
        return quote(self.network.skill_names[skill])

    def skills(self, skills: Sequence[int], word: str = "and") -> str:
        return listed([*map(self.skill, skills)], word, most=3)

    def feature(self, skill: int) -> SkillFeature:
        return SkillFeature(skill=self.network.skill_names[skill])

    def holding(self, person: int, skill: int) -> str:
        level = self.network.level_of(self.level(person, skill))
        return holding(self.network.skill_names[skill], level, self.network.scale.unit)

    def title(self, work: int) -> str:
        works = self.network.past_works()
        self.titled.append(work)
        self.study.names.add(EditTable.of(REMOVE_WORK, NOBODY, work, 0))
        return quote(shortened(works.titles[work] or works.ids[work], _TITLE).rstrip("."))

    def match(self, work: int, person: int) -> str:
        """What a work shares with the search, where its title does not show that."""
        words = unseen_words(self.study.focus, work, person)
        return f", which mentions {listed([*map(quote, words)])}" * bool(words)

    def without_links(self, *people: int) -> EditTable:
        """Each collaboration once."""
        pairs = {
            (min(one, other), max(one, other))
            for one in people
            for other in self.network.collaborators(one).tolist()
        }
        return EditTable.from_rows([(REMOVE_COLLABORATION, *pair, 0) for pair in sorted(pairs)])

    def raised(self, skill: int, weight: float) -> EditTable:
        op = SET_SKILL_LEVEL if self.level(self.person, skill) else ADD_SKILL
        return EditTable.of(op, self.person, skill, weight)
