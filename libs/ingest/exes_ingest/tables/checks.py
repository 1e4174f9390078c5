"""Checks for a misread table. Each stops the import, unless the user passes `--accept`."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from exes_client.errors import quoted
from exes_client.schemas.imports import ImportOptions
from exes_core.arrays import Bools
from exes_ingest.cells.labels import PLACEHOLDER
from exes_ingest.cells.numbers import readings
from exes_ingest.doubts import Choice, accepting, listing, naming, unsure
from exes_ingest.tables.headers import usual_role
from exes_ingest.tables.layout import Layout
from exes_ingest.tables.table import Column, Table

_MARKUP = re.compile(r"""</\w+>|<\w+ \w+=|<br ?/?>|^\[object |^=\w+\(|^\{['"]|^System\.\w+\[""")
# Must not match `Garcia Lopez, Maria Jose`, `Vale, Ana, PhD`, `auth0|123` or `cn=ana,ou=it,dc=org`.
_LIST = re.compile(r"\w ?; ?\w| \| |\|.*\||^\[.*\]$|\w \w+ and \w+ \w|(\w [\w.]+, ){2}\w+ \w")
_FLAG = re.compile("yes|no|true|false", re.IGNORECASE)
_FILLER = re.compile(r"(skill|item|field|column|value|name|test|lorem)[ _]?(ipsum.*|x+)", re.I)
_ONLY_SOME = "import the rest"


def check_losses(
    layout: Layout, lost: Mapping[str, Bools], kept: int, options: ImportOptions
) -> None:
    """Raise if too many rows would be dropped. `lost` has a row mask for each reason."""
    if "lost_rows" in options.accept:
        return
    table, key, count = layout.table, layout.key, sum(int(rows.sum()) for rows in lost.values())
    merged = [column for column in _grouping(layout) if _looks_merged(column, layout)]
    if count <= max(kept, 1) and not merged:
        return
    choices = [
        Choice(listing("--fill-down", [column.header]), "a blank is the same as the cell above")
        for column in merged
    ]
    if merged:
        problem = f"{table.label} gives each {merged[0].header!r} once, with blanks under it."
    else:
        reason = max(lost, key=lambda reason: lost[reason].sum())
        problem = (
            f"{table.label} would lose {count:,} of its {count + kept:,} rows, mostly for one "
            f"reason: {reason}, as in row {table.rows[lost[reason].argmax()]}."
        )
    if layout.kind == "people":
        choices += other_keys(layout, key)
    raise unsure(problem, [*choices, accepting("lost_rows", _ONLY_SOME)])


def check_errors(table: Table, column: Column, errors: Bools, options: ImportOptions) -> None:
    if errors.sum() > max(column.filled.sum() / 2, 1) and "lost_rows" not in options.accept:
        raise unsure(
            f"{table.label}: most cells under {column.header!r} are errors, such as "
            f"{column[int(errors.argmax())]}, so a formula may be broken.",
            [accepting("lost_rows", _ONLY_SOME)],
        )


def _grouping(layout: Layout) -> Iterator[Column]:
    """Columns that would be merged over several rows in a spreadsheet."""
    if (
        layout.kind == "people"
        and {"skill", "skill_id", "work", "collaborator"} & layout.roles.keys()
    ):
        first = min((r for r in ("person", "work") if r in layout), key=layout.roles.__getitem__)
        yield layout[first]


def _looks_merged(column: Column, layout: Layout) -> bool:
    details = ("person", "skill", "skill_id", "work", "collaborator")
    used = np.any([layout[role].filled for role in details if role in layout], 0)
    blank = int(np.count_nonzero(used & ~column.filled))
    return blank >= max(2, used.sum() / 5) and column.is_unique and column.filled[used.argmax()]


def other_keys(layout: Layout, key: Column) -> Iterator[Choice]:
    for column in layout.table.open_columns:
        about_people = usual_role(column.header) in ("person", "id", "who", "email", "name")
        usable = column.filled.mean() > 0.5 and column.share(PLACEHOLDER.fullmatch) < 0.5
        if column is not key and about_people and usable:
            yield Choice(
                naming(person=column.header), f"the people are {quoted(column.examples())}"
            )


def check_values(layout: Layout, options: ImportOptions, skills_have_ids: bool) -> None:
    if "odd_values" in options.accept or layout.table.exact:
        return
    by_id = skills_have_ids and layout.kind == "people"
    for role in ("person", "collaborator", "name", *["skill"] * (not by_id)):
        if role in layout and (fault := _fault(layout, role)):
            column, (looks, examples) = layout[role], fault
            what = {"name": "names", "skill": "skills"}.get(role, "ids")
            raise unsure(
                f"{layout.table.label}: the {what} under {column.header!r} look like {looks}, "
                f"such as {quoted(examples)}.",
                [*_remedies(layout, role, looks), accepting("odd_values", f"they are the {what}")],
            )


def check_skills(label: str, skills: Column, options: ImportOptions) -> None:
    """Raise if skills taken from lists or column headers do not look like skills."""
    if "odd_values" not in options.accept and (fault := _odd(skills, numbers=True, lists=False)):
        raise unsure(
            f"{label}: the skills look like {fault[0]}, such as {quoted(fault[1])}.",
            [accepting("odd_values", "they are the skills")],
        )


def _fault(layout: Layout, role: str) -> tuple[str, list[str]] | None:
    column = layout[role]
    if role == "skill":
        once = layout.kind == "people" and layout["person"].is_unique and len(layout.table) > 1
        if once and column.share(_has_separator) > 0.5:
            return "lists", column.examples(_has_separator)
        return _odd(column, numbers=True, lists=False)
    if role == "name" and column.ids == layout["person"].ids:
        return None
    return _odd(column, numbers=role == "name", lists=True)


def _has_separator(cell: str) -> object:
    return re.search(r"[,;|]", re.sub(r"\([^()]*\)", "", cell))


def _odd(column: Column, numbers: bool, lists: bool) -> tuple[str, list[str]] | None:
    """What the column wrongly looks like, with examples, or None.

    Thresholds differ: exported markup fills nearly every cell, but many author lists have one name.
    """
    for looks, applies, share, test in (
        ("markup", True, 0.75, _MARKUP.search),
        ("placeholders", True, 0.5, lambda c: PLACEHOLDER.fullmatch(c) or _FILLER.fullmatch(c)),
        ("flags", lists, 0.5, _FLAG.fullmatch),
        ("numbers", numbers, 0.5, readings),
        ("lists", lists, 0.5 if numbers else 0.34, lambda cell: _LIST.search(cell[:300])),
    ):
        if applies and column.share(test) > share:
            return looks, column.examples(test)
    return None


def _remedies(layout: Layout, role: str, looks: str) -> Iterator[Choice]:
    table, header = layout.table, layout[role].header
    if looks == "lists" and role == "skill":
        yield Choice(naming(skills=header), "each cell lists several skills")
    elif looks == "lists" and role == "person":
        titles = [
            c for c in table.open_columns if c is not layout[role] and c.is_unique and c.examples()
        ]
        titles.sort(key=lambda c: usual_role(c.header) not in ("work", "title", "any_title"))
        for title in titles[:1]:
            role = "work" if usual_role(title.header) in ("work", "id") else "title"
            yield Choice(
                naming(members=header, **{role: title.header}),
                f"each row is a work, such as {title.examples()[0]!r}, and these are its members",
            )
    elif role == "name":
        yield Choice(listing("--ignore-columns", [header]), "use the ids as names")
    elif role == "person" and layout.kind == "people":
        yield from other_keys(layout, layout[role])
