"""Suggest ways to read a table from its values, when its headers are not recognised."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from rapidfuzz import fuzz

from exes_client.errors import BadInput, quoted
from exes_ingest.cells.levels import Levels
from exes_ingest.doubts import Choice, listing, naming, unsure
from exes_ingest.tables.matrices import holds_levels
from exes_ingest.tables.table import Column, Table
from exes_ingest.tables.transposing import people_in_columns

_COMPARED = 6


def no_people(table: Table, roles: Mapping[str, int], levels: Levels) -> BadInput:
    columns = table.open_columns
    row = f"row {table.header_row}" if table.header_row else "its header"
    found = f"{row} has {quoted(column.header[:40] for column in columns[:12])}"
    if _is_data(columns, levels):
        return BadInput(
            f"{table.label} has no column that says who each row is about, and seems to have no "
            f"header: {found}. Add a first row such as `person,skill,level`."
        )
    lack = "that says who each row is about"
    if {"source", "target"} & roles.keys():
        lack = "of people, nor both a source and a target"
    filled = [column for column in columns if column.filled.any() and not column.is_index]
    known = {role: table.columns[number] for role, number in roles.items()}
    return unsure(
        f"{table.label} has no column {lack}; {found}. Any column can be named, as in "
        "--column person=HEADER.",
        _choices(table, filled, known, levels) if filled else [],
    )


def _is_data(columns: list[Column], levels: Levels) -> bool:
    """Whether the header looks like the cells under it, and so is really a row of data."""
    cells = {value for column in columns[:_COMPARED] for value in column.values}
    return any(c.header in cells or levels.meaning(c.header) for c in columns[:_COMPARED])


def _choices(
    table: Table, columns: list[Column], known: Mapping[str, Column], levels: Levels
) -> Iterator[Choice]:
    key = next((c for c in columns if c not in known.values()), columns[0])
    rest = [column for column in columns if column is not key]
    graded = [c for c in rest if c is known.get("level") or holds_levels(c, levels)]
    texts, who = [c for c in rest if c not in graded], key.examples()[0]
    pairs = [pair for pair in combinations(columns[:_COMPARED], 2) if _are_ends(*pair, graded)]
    for one, other in pairs[:1]:
        yield Choice(
            naming(source=one.header, target=other.header),
            f"{one.examples()[0]!r} works with {other.examples()[0]!r}",
        )
    if pairs:
        return
    if len(graded) > 1 and key.is_unique:
        skills = quoted(column.header for column in graded[:3])
        named = listing("--skill-columns", (column.header for column in graded))
        yield Choice(naming(person=key.header) + named, f"{who!r} has levels in {skills}")
        yield people_in_columns(table, [column.header for column in graded])
    elif texts:
        yield from _with_second(key, known.get("skill", known.get("skills", texts[0])), graded)
    else:
        yield Choice(naming(person=key.header), f"{who!r} is a person")


def _are_ends(one: Column, other: Column, graded: list[Column]) -> bool:
    """Whether two columns look like edge endpoints: they share values or have similar headers."""
    if one in graded and other in graded:
        return False
    ones, others = set(one.values) - {""}, set(other.values) - {""}
    twins = other not in graded and fuzz.ratio(one.header, other.header) >= 75
    shared = 4 * len(ones & others) >= min(len(ones), len(others))
    return twins or (shared and (other not in graded or len(graded) == 1))


def _with_second(key: Column, second: Column, graded: list[Column]) -> Iterator[Choice]:
    who, what = key.examples()[0], second.examples()[0]
    if second.share(lambda cell: set(cell) & set(",;|[")) >= 0.3:
        yield Choice(naming(person=key.header, skills=second.header), f"{who!r} knows {what!r}")
        yield Choice(naming(title=key.header, members=second.header), f"{what!r} worked on {who!r}")
        return
    level = {"level": graded[0].header} if graded else {}
    yield Choice(naming(person=key.header, skill=second.header, **level), f"{who!r} knows {what!r}")
    if key.is_unique:
        yield Choice(naming(person=key.header, name=second.header), f"{who!r} is called {what!r}")
    yield Choice(naming(person=key.header, work=second.header), f"{who!r} worked on {what!r}")
