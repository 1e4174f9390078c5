"""How phrase edits are read, applied, valued and said.

An edit's target is where the phrase first stands in the text, and its weight is its length. It
takes out every occurrence.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from exes_client.errors import BadInput, quoted
from exes_client.schemas.edits import PhraseEdit, PhraseFeature
from exes_core.arrays import Ints
from exes_core.edits.candidates import Candidates, SpaceRequest
from exes_core.edits.family import Family, Operation
from exes_core.edits.features import Features, Label, Players
from exes_core.edits.focus import Focus
from exes_core.edits.keywords.family import KEYWORDS
from exes_core.edits.keywords.operations import ADD_KEYWORD, REMOVE_KEYWORD
from exes_core.edits.table import NOBODY, EditTable, Row, SetRows
from exes_core.inquiry import Query
from exes_core.interrupts import checkpoint
from exes_core.network import Network
from exes_core.suggesting import similar
from exes_core.text.phrases import occurrences, phrases_of, without
from exes_core.text.skills import SkillFinder
from exes_core.wording.phrases import Names, quote, shortened


def _each_phrase(query: Query) -> EditTable:
    starts, ends = np.array(phrases_of(query.text or ""), int).reshape(-1, 2).T
    return EditTable.of(REMOVE_PHRASE, NOBODY, starts, ends - starts)


def _written(query: Query, edit: Row) -> str:
    return (query.text or "")[edit.target : edit.target + int(edit.weight)]


def _removals(request: SpaceRequest) -> Candidates:
    """Dropping less of the text is more plausible, and dropping more is guessed to matter more."""
    edits = _each_phrase(request.focus.query)
    share = edits.weight.astype(np.float64) / (edits.weight.sum() or 1)
    return Candidates(edits, 1 - share, np.ones(len(edits)), share)


REMOVE_PHRASE = Operation(
    10,
    "remove_phrase",
    _removals,
    "dropping any phrase from the text",
    form=("The text loses a phrase", "phrase"),
)


class _Text(Family):
    name = noun = "text"
    operations = (REMOVE_PHRASE,)
    schema, removal, on_query = PhraseEdit, REMOVE_PHRASE, True
    implies, most_probes, most_coalitions = (KEYWORDS,), 512, 512

    def check(self, network: Network, query: Query) -> None:
        if not query.text:
            raise BadInput("This question has no `text`. Give one, or ask about its `query`.")

    def cells(self, edits: EditTable) -> Ints:
        return np.asarray(edits.target.astype(np.int64) << 28 | edits.weight.astype(np.int64))

    def edit_query(self, query: Query, edits: EditTable) -> Query:
        return replace(query, text=without(query.text or "", (_written(query, e) for e in edits)))

    def implied(self, network: Network, query: Query, edits: SetRows) -> SetRows:
        """Keywords that were found in the text go with it, and may make room for others."""
        sets, rows, asked = [], [], {keyword.skill for keyword in query.keywords}
        for number, table in edits.by_set() if query.from_text else ():
            checkpoint()
            found = SkillFinder.of(network).find(self.edit_query(query, table).text or "").skills
            for skill in sorted(asked.symmetric_difference(found)):
                sets.append(number)
                gone = skill in asked
                rows.append((REMOVE_KEYWORD if gone else ADD_KEYWORD, NOBODY, skill, not gone))
        return SetRows(np.array(sets, np.int64), EditTable.from_rows(rows))

    def resolve(self, network: Network, query: Query, edit: PhraseEdit) -> tuple[int, int, float]:
        if not edit.phrase.strip() or not (spans := occurrences(query.text or "", edit.phrase)):
            near = similar(edit.phrase, [_written(query, each) for each in _each_phrase(query)])
            hint = f" Did you mean {quoted(near[:1])}?" if near else ""
            raise BadInput(f"The text does not have the words {edit.phrase[:80]!r}.{hint}")
        return NOBODY, spans[0][0], spans[0][1] - spans[0][0]

    def describe(self, network: Network, query: Query, edit: Row) -> dict[str, Any]:
        return {"phrase": _written(query, edit)}

    def phrase(self, edit: PhraseEdit, names: Names) -> str:
        return f"The text no longer says {quote(shortened(edit.phrase))}"

    def usual(self, focus: Focus, selected: bool) -> list[Operation]:
        return [REMOVE_PHRASE]

    def features(self, focus: Focus, radius: int, budget: int) -> Features:
        return Features(Players.one_each(_each_phrase(focus.query)))

    def label(self, feature: PhraseFeature, person: str | None, names: Names) -> Label:
        words = shortened(feature.phrase)
        return Label(words, quote(words), "the words", "the words", " (text)")

    def samples(
        self, network: Network, query: Query, picked: Ints, people: Ints
    ) -> list[EditTable]:
        return [_each_phrase(query)]


TEXT = _Text()
