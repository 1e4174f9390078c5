"""Signs that the wrong column was taken for the people, or that their levels were missed."""

import re

import numpy as np

from exes_client.errors import BadInput, quoted
from exes_client.schemas.imports import ImportOptions
from exes_core.cleaning import skill_key
from exes_ingest.cells.labels import PLACEHOLDER
from exes_ingest.cells.levels import Levels
from exes_ingest.doubts import Choice, accepting, listing, naming, unsure
from exes_ingest.tables.checks import other_keys
from exes_ingest.tables.headers import header_key, is_among, usual_role
from exes_ingest.tables.layout import Layout
from exes_ingest.tables.matrices import holds_levels
from exes_ingest.tables.table import Column

_ABOUT_LEVELS = re.compile(r"level|rating|proficien|score|skill|assess")


def check_roles(layout: Layout, options: ImportOptions, levels: Levels) -> None:
    for role in layout.roles.keys() & {"person", "collaborator"}:
        layout.table.parsed(layout[role], _check_not_rounded)
    if layout.kind != "people" or layout.table.exact:
        return
    if "name" in layout and "odd_values" not in options.accept:
        _check_shared_ids(layout)
    if not options.plan_for(layout.table.label):
        named = [header for _, header in options.named_columns()]
        if not is_among(layout["person"].header, named):
            _check_row_numbers(layout)
        if layout.lists_skills and "level" not in layout:
            _check_unread_levels(layout, options, levels)


def _check_not_rounded(cell: str) -> None:
    if "+" in cell and re.fullmatch(r"\d[.,]\d+[eE]\+\d+", cell):
        raise BadInput(
            f"{cell!r} is a long id that a spreadsheet has rounded, so people could be confused. "
            "Export the column again, formatted as text."
        )


def _check_shared_ids(layout: Layout) -> None:
    """Raise if one id has two names with no word in common. `Roster` checks plain people tables."""
    people, names = layout["person"], layout["name"]
    if not (layout.lists_skills or "work" in layout) or people is names:
        return
    cells = np.unique(people.codes.astype(np.int64) << 32 | names.codes)
    first: dict[int, str] = {}
    for person, code in zip((cells >> 32).tolist(), (cells & 0xFFFFFFFF).tolist(), strict=True):
        if (name := names.values[code]) and (other := first.setdefault(person, name)) != name:
            words = [set(re.findall(r"\w+", skill_key(each))) for each in (name, other)]
            if words[0].isdisjoint(words[1]) and not _same_given_name(name, other):
                raise unsure(
                    f"{layout.table.label}: {people.values[person]!r} under {people.header!r} is "
                    f"both {other!r} and {name!r}, who would become one person.",
                    [*other_keys(layout, people), accepting("odd_values", "they are one person")],
                )


def _same_given_name(one: str, other: str) -> bool:
    """Compare given names in scripts without spaces, where the given name comes last."""
    return not (one + other).isascii() and " " not in one + other and one[-2:] == other[-2:]


def _check_row_numbers(layout: Layout) -> None:
    ids = layout["person"]
    if usual_role(ids.header) != "id" or not ids.is_unique or ids.share(str.isdigit) < 1:
        return
    # Names can repeat in a table of people, but an e-mail address belongs to one person.
    telling = ("email", "name") if {"skill", "skill_id"} & layout.roles.keys() else ("email",)
    for column in layout.table.open_columns:
        repeats = column.filled.sum() - len(set(column.values) - {""})
        tells = usual_role(column.header) in telling and not column.share(PLACEHOLDER.fullmatch)
        if tells and 5 * repeats >= len(layout.table) > 1:
            raise unsure(
                f"{layout.table.label}: {column.header!r} repeats where {ids.header!r} does not, "
                "so the ids may only number the rows.",
                [
                    Choice(
                        naming(person=column.header), f"the people are {quoted(column.examples())}"
                    ),
                    Choice(naming(person=ids.header), "each row is another person"),
                ],
            )


def _check_unread_levels(layout: Layout, options: ImportOptions, levels: Levels) -> None:
    """Raise if an unused column looks like levels. Otherwise level 0 would count as held."""

    def is_named(cell: str) -> bool:
        return (meaning := levels.meaning(cell)) is not None and meaning.scale == "proficiency"

    def is_likely(column: Column) -> bool:
        if usual_role(column.header) == "level":
            return column.share(levels.is_usual) >= 0.5
        hinted = _ABOUT_LEVELS.search(header_key(column.header)) or column.share(is_named) > 0.5
        return bool(hinted) and holds_levels(column, levels)

    used = {*layout.roles.values(), *layout.wide, *layout.attributes(options).values()}
    free = (column for n, column in enumerate(layout.table.columns) if n not in used)
    likely = [
        c.header for c in free if not is_among(c.header, options.ignore_columns) and is_likely(c)
    ]
    if likely:
        raise unsure(
            f"{layout.table.label} lists skills, and {quoted(likely)} could be their levels.",
            [
                *(Choice(naming(level=each), f"the levels are under {each!r}") for each in likely),
                Choice(listing("--ignore-columns", likely), "the skills have no levels"),
            ],
        )
