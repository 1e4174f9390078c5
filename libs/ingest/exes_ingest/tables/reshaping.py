"""Normalise a table's headers and shape, before deciding what it holds."""

import re
from dataclasses import replace

import numpy as np

from exes_client.schemas.imports import ImportOptions
from exes_ingest.cells.levels import Levels
from exes_ingest.cells.structures import cell_text
from exes_ingest.tables.headers import is_among, roles_of, usual_role
from exes_ingest.tables.table import Column, Table
from exes_ingest.tables.transposing import upright
from exes_ingest.tables.unpivoting import unpivoted

_IN_A_GRID = re.compile(r"([^\[]+) \[(.+)\]")
_FIELD_CODES = {
    "AU": "Authors",
    "TI": "Title",
    "AB": "Abstract",
    "PY": "Year",
    "DE": "Author Keywords",
    "ID": "Keywords Plus",
}


def reshaped(table: Table, options: ImportOptions, levels: Levels) -> Table:
    table = _with_plain_headers(table)
    columns = [
        replace(column, header=f"column {n}")
        if not column.header and column.filled.any()
        else column
        for n, column in enumerate(table.columns, 1)
    ]
    table = _filled_down(replace(table, columns=columns), options)
    return upright(unpivoted(_with_full_names(_with_one_list(table), options)), options, levels)


def _with_plain_headers(table: Table) -> Table:
    """Expand Web of Science's header codes, and strip the question from a form grid's headers."""
    plain = _FIELD_CODES if {"AU", "TI"} <= set(table.headers) else {}
    grid = [found for header in table.headers if (found := _IN_A_GRID.fullmatch(header))]
    if len(grid) > 1 and len({found[1] for found in grid}) == 1:
        plain = {found[0]: found[2] for found in grid}
    return replace(
        table, columns=[replace(c, header=plain.get(c.header, c.header)) for c in table.columns]
    )


def _filled_down(table: Table, options: ImportOptions) -> Table:
    for number, column in enumerate(table.columns):
        if is_among(column.header, options.fill_down):
            rows, used = np.arange(len(table)), np.any([c.filled for c in table.columns], 0)
            above = np.maximum.accumulate(rows * column.filled)
            table = table.with_column(number, column.take(np.where(used, above, rows)))
    return table


def _with_one_list(table: Table) -> Table:
    """Merge repeated tag columns into one list. Jira repeats the header for each item."""
    for header in dict.fromkeys(table.headers):
        if usual_role(header) in ("labels", "tags") and table.headers.count(header) > 1:
            parts = [column for column in table.columns if column.header == header]
            cells = [
                cell_text([c[row] for c in parts if c[row]] or "") for row in range(len(table))
            ]
            others = [column for column in table.columns if column.header != header]
            table = replace(table, columns=[*others, Column.of(header, cells)])
    return table


def _with_full_names(table: Table, options: ImportOptions) -> Table:
    roles = roles_of(table.headers, options)
    if "name" in roles or not {"first", "last"} <= roles.keys():
        return table
    first, last = table.columns[roles["first"]], table.columns[roles["last"]]
    names = [f"{first[row]} {last[row]}" for row in range(len(table))]
    others = [column for column in table.columns if column not in (first, last)]
    return replace(table, columns=[*others, Column.of(f"{first.header} + {last.header}", names)])
