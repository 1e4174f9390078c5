"""Forms with Skill 1, Level 1, Skill 2, Level 2 and so on become long tables."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from exes_ingest.tables.headers import header_key
from exes_ingest.tables.table import Column, Table

_PLACE = r"(\d*|primary|secondary|tertiary)"
_SKILL = re.compile(rf"{_PLACE}skills?{_PLACE}")
_LEVEL = re.compile(rf"{_PLACE}(?:skill)?{_PLACE}(?:level|proficiency|rating){_PLACE}")


def unpivoted(table: Table) -> Table:
    skills, levels = _by_place(table, _SKILL), _by_place(table, _LEVEL)
    plural = {"skills" in header_key(column.header) for column in skills.values()}
    # A lone Skills column beside Skill is more likely a count or a summary.
    if len(skills) < 2 or {header_key(c.header) for c in skills.values()} == {"skill", "skills"}:
        return table
    blank = Column("", [""], np.zeros(len(table), np.int32))
    stacks = [_stack("skills" if any(plural) else "skill", list(skills.values()))]
    if levels.keys() & skills.keys():
        stacks.append(_stack("level", [levels.get(place, blank) for place in skills]))
    others = [
        replace(column, codes=np.tile(column.codes, len(skills)))
        for column in table.columns
        if column not in (*skills.values(), *levels.values())
    ]
    long = replace(table, columns=others + stacks, rows=np.tile(table.rows, len(skills)))
    # Each row stays once even if it has no skill, since it still names a person.
    return long.without(~stacks[0].where(bool) & (np.arange(len(long)) >= len(table)))


def _by_place(table: Table, pattern: re.Pattern[str]) -> dict[tuple[str, int], Column]:
    """Columns that share a header are told apart by their order."""
    found: defaultdict[str, list[Column]] = defaultdict(list)
    for column in table.columns:
        if match := pattern.fullmatch(header_key(column.header)):
            found["".join(match.groups())].append(column)
    return {(place, n): column for place in found for n, column in enumerate(found[place])}


def _stack(header: str, columns: list[Column]) -> Column:
    return Column.of(
        header, [column.written[code] for column in columns for code in column.codes.tolist()]
    )
