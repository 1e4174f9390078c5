"""The people in the tables, and which person each cell refers to."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from exes_client.errors import BadInput
from exes_core.arrays import Ints
from exes_core.cleaning import skill_key
from exes_ingest.building.draft import NetworkDraft
from exes_ingest.cells.labels import PLACEHOLDER, without_stray_stops
from exes_ingest.cells.lists import without_entities
from exes_ingest.cells.names import NameLists
from exes_ingest.cells.structures import Item
from exes_ingest.doubts import accepting, unsure
from exes_ingest.tables.layout import Layout

NOT_A_PERSON = -1


class Roster:
    """If there is a table of people, other tables may name only them. Otherwise, anyone."""

    def __init__(self, layouts: Sequence[Layout], draft: NetworkDraft) -> None:
        self._draft = draft
        self._labels = [layout.table.label for layout in layouts if _is_roster(layout)]
        self._listed: dict[str, str] = {}
        for layout in layouts:
            if layout.kind == "people":
                self._check_rows(layout)
                if _is_roster(layout):
                    self._listed.update(self._list(layout))
        for layout in layouts:
            if not self._labels and layout.kind == "people" and _names_ids(layout):
                self._listed.update(self._list(layout))

    def _list(self, layout: Layout) -> dict[str, str]:
        people = layout["person"]
        if "name" not in layout:
            ids, names = people.ids, [""] * len(people.ids)
        else:
            width = len(layout["name"].values)
            cells = np.unique(people.codes.astype(np.int64) * width + layout["name"].codes)
            ids = [people.ids[code] for code in (cells // width).tolist()]
            names = [layout["name"].values[code] for code in (cells % width).tolist()]
        self._draft.list_people(ids, names)
        return dict(zip(ids, names, strict=True))

    def _check_rows(self, layout: Layout) -> None:
        """Raise if two different people would be merged under one id."""
        people = layout["person"]
        if "name" not in layout or len(set(people.ids)) == len(layout.table):
            return
        if not _is_roster(layout) and not layout.wide:
            return
        if (
            not layout.wide
            and not _names_ids(layout)
            and (repeats := len(layout.table) - len(set(people.ids)))
        ):
            self._draft.report.notes.append(
                f"{layout.table.label} has no ids, so people of one name are one person "
                f"(repeated names: {repeats:,})."
            )
        first: dict[str, int] = {}
        for row, code in enumerate(people.codes.tolist()):
            before = first.setdefault(people.ids[code], row)
            names = {skill_key(layout["name"][each]) for each in (before, row)} - {""}
            namesakes = (
                layout.wide
                and not _names_ids(layout)
                and any(column[before] != column[row] for column in layout.table.columns)
            )
            if len(names) > 1 or namesakes:
                raise BadInput(
                    f"{layout.table.place(row)}: {people[row]!r} is also on row "
                    f"{layout.table.rows[before]}, with other details. Give each person an id "
                    "of their own, in a column named `id`."
                )

    def with_a_row_for_each(self, layout: Layout, role: str) -> Layout:
        """Expand a column of lists of people to one row per person."""
        lists = self._lists(layout, role)
        if role == "members" and "member_names" in layout:
            names = self._lists(layout, "member_names")
            for ids, labels in zip(layout[role].codes, layout["member_names"].codes, strict=True):
                if len(lists[ids]) == len(names[labels]):
                    for person, name in zip(lists[ids], names[labels], strict=True):
                        self._draft.meet(person.name, name.name)
        for item in (item for items in lists for item in items if item.id):
            self._draft.meet(item.id, item.name)
        written = list({item.id or item.name for items in lists for item in items})
        meant = dict(zip(written, without_stray_stops(written), strict=True))
        pairs = [[(meant[item.id or item.name], "") for item in items] for items in lists]
        return layout.exploded(role, pairs)

    def _lists(self, layout: Layout, role: str) -> list[list[Item]]:
        def is_known(name: str) -> bool:
            return name in self._listed or skill_key(name) in self._aliases

        read = NameLists(layout[role].written, self._draft.options, is_known).items
        return layout.table.parsed(layout[role], read, as_written=True)

    def numbers(self, layout: Layout, role: str) -> Ints:
        """For each row, the draft's number for the person in that role, or `NOT_A_PERSON`."""
        column, people = layout[role], self._draft.people
        placeholders = column.where(self._is_placeholder) & (not layout.table.exact)
        if placeholders.any() and "odd_values" not in self._draft.options.accept:
            layout.table.report(
                self._draft.report, placeholders, "a placeholder, such as N/A", "people"
            )
            column = column.blanking(self._is_placeholder)
        ids = [value if value in self._listed else self._meant(value) for value in column.ids]
        by_code = np.fromiter((people[each] if each else NOT_A_PERSON for each in ids), np.int32)
        numbers: Ints = by_code[column.codes]
        filled = column.filled
        unknown = filled & (numbers == NOT_A_PERSON)
        rosters = " or ".join(self._labels) or "the other tables"
        if (
            unknown.sum() > max(filled.sum() // 2, 1)
            and "lost_rows" not in self._draft.options.accept
        ):
            row = int(unknown.argmax())
            raise unsure(
                f"{layout.table.place(row)}: {column[row]!r} is not one person in {rosters}, nor "
                f"is most of the column {column.header!r}. Every table should use the same ids.",
                [accepting("lost_rows", "import only the rows about those people")],
            )
        layout.table.report(self._draft.report, unknown, f"not one person in {rosters}")
        return numbers

    def _is_placeholder(self, value: str) -> bool:
        return bool(PLACEHOLDER.fullmatch(value)) and value not in self._listed

    def _meant(self, value: str) -> str:
        """Resolve a value to a listed id, by case-insensitive id or name. '' if that fails."""
        meant = self._aliases.get(skill_key(value), ()) if value and self._listed else ()
        if len(meant) == 1:
            return next(iter(meant))
        return "" if meant or self._labels else value

    @cached_property
    def _aliases(self) -> dict[str, set[str]]:
        aliases = defaultdict(set)
        for person, name in self._listed.items():
            for label in {person, name, without_entities(person), without_entities(name)}:
                aliases[skill_key(label)].add(person)
        return aliases


def _is_roster(layout: Layout) -> bool:
    """A table whose rows are people, not their skills, assignments or collaborations."""
    if layout.kind != "people" or layout.lists_skills or layout.wide:
        return False
    if not {"work", "works", "collaborator", "collaborators"} & layout.roles.keys():
        return bool(len(layout.table))
    return _names_ids(layout) and layout["person"].header.casefold() == "id"


def _names_ids(layout: Layout) -> bool:
    return layout.roles.get("name", layout.roles["person"]) != layout.roles["person"]
