"""How keyword edits are read, applied, valued and said."""

from dataclasses import replace
from typing import Any

import numpy as np

from exes_client.schemas.edits import KeywordEdit, SkillFeature
from exes_core.arrays import Ints
from exes_core.cleaning import skill_key
from exes_core.edits.family import Family, Operation, refuse_unless
from exes_core.edits.features import Features, Label, Players
from exes_core.edits.focus import Focus
from exes_core.edits.keywords.operations import ADD_KEYWORD, REMOVE_KEYWORD
from exes_core.edits.table import NOBODY, EditTable, Row
from exes_core.inquiry import Keyword, Query
from exes_core.network import Network
from exes_core.wording.phrases import Names, quote

_OWN = "any of the person's skills"


class _Keywords(Family):
    name, noun = "query", "keywords"
    operations = (ADD_KEYWORD, REMOVE_KEYWORD)
    schema, removal, target, on_query = KeywordEdit, REMOVE_KEYWORD, "skill", True
    safe_fields = {KeywordEdit: "op skill"}

    def edit_query(self, query: Query, edits: EditTable) -> Query:
        """Added keywords follow the asked ones, by skill, whatever their order in the set."""
        removed = {edit.target for edit in edits if edit.op == REMOVE_KEYWORD}
        added = sorted((edit.target, edit.weight) for edit in edits if edit.op == ADD_KEYWORD)
        kept = [asked for asked in query.keywords if asked.skill not in removed]
        kept += (Keyword(*each) for each in added)
        kept.sort(key=lambda keyword: keyword.skill * query.from_text)
        return replace(query, keywords=tuple(kept))

    def resolve(self, network: Network, query: Query, edit: KeywordEdit) -> tuple[int, int, float]:
        asked = {skill_key(query.name_of(k.skill, network)): k.skill for k in query.keywords}
        present, adding = skill_key(edit.skill) in asked, edit.op == "add_keyword"
        skill = asked[skill_key(edit.skill)] if present else network.skill(edit.skill)
        fact = f"The query {'already has' if present else 'does not have'} {edit.skill!r}"
        refuse_unless(present != adding, fact, edit.op)
        return NOBODY, skill, float(adding)

    def describe(self, network: Network, query: Query, edit: Row) -> dict[str, Any]:
        return {"skill": query.name_of(edit.target, network)}

    def phrase(self, edit: KeywordEdit, names: Names) -> str:
        verb = "also asks" if edit.op == "add_keyword" else "no longer asks"
        return f"The search {verb} for {quote(edit.skill)}"

    def usual(self, focus: Focus, selected: bool) -> list[Operation]:
        # Asking for more of someone's own skills will not push them out.
        return [REMOVE_KEYWORD if focus.private and selected else ADD_KEYWORD]

    def describe_space(self, op: Operation, focus: Focus, selected: bool, near: str) -> str:
        if focus.private:
            return op.space.format(skill=_OWN, keyword=_OWN)
        return op.space.format(skill="any skill", keyword="any keyword")

    def features(self, focus: Focus, radius: int, budget: int) -> Features:
        skills = [keyword.skill for keyword in focus.query.keywords]
        keywords = EditTable.of(REMOVE_KEYWORD, NOBODY, skills, 0)
        varied = focus.may_vary_keywords(keywords.target)
        features = Features(Players.one_each(keywords.take(varied)))
        if not varied.all():
            features.unexamined.append(keywords.take(~varied))
            features.notes.append("Keywords for skills that the person lacks were left as asked.")
        return features

    def label(self, feature: SkillFeature, person: str | None, names: Names) -> Label:
        return Label(
            feature.skill, quote(feature.skill), "the keyword", "the keywords", " (keyword)"
        )

    def samples(
        self, network: Network, query: Query, picked: Ints, people: Ints
    ) -> list[EditTable]:
        asked = [keyword.skill for keyword in query.keywords]
        unasked = np.setdiff1d(network.skills[people].indices, asked)
        return [
            EditTable.of(ADD_KEYWORD, NOBODY, unasked, 1),
            EditTable.of(REMOVE_KEYWORD, NOBODY, asked if len(asked) > 1 else [], 0),
        ]


KEYWORDS = _Keywords()
