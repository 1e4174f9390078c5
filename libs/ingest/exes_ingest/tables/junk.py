"""Rows under a header that are not data."""

import re
from dataclasses import replace

import numpy as np

from exes_core.arrays import Bools, Ints
from exes_ingest.building.report import Report
from exes_ingest.tables.layouts import Layout
from exes_ingest.tables.table import Column, Table

_TOTAL = re.compile(r"(?:grand |sub)?totals?(?: ?[:(].*)?|average:?", re.IGNORECASE)
_REMARK = re.compile(r"[#*`(].*|.*:.*|.*\d.* .*|.* .*\d.*|(?:\S+ ){5,}.*")
_FOOTER_ROWS = 10


def without_junk(layout: Layout, report: Report) -> Layout:
    table = layout.table
    key = layout[next(role for role in ("person", "work", "skill_id") if role in layout)]
    filled = sum(column.where(bool).astype(np.int16) for column in table.columns)
    junk = np.asarray(filled == 0)
    for rows, reason in (
        (~key.where(bool), f"nothing under {key.header!r}"),
        (key.where(key.header.__eq__), "the header again"),
        (_totals(table, key, junk), "totals"),
        (_remarks(table, key, np.asarray(filled)), "a remark under the table"),
    ):
        table.report(report, rows & ~junk, reason)
        junk = junk | rows
    return replace(layout, table=table.without(junk))


def _totals(table: Table, key: Column, empty: Bools) -> Bools:
    totals = np.zeros(len(table), bool)
    for row in np.flatnonzero(~empty)[-_FOOTER_ROWS:].tolist():
        totals[row] = any(_TOTAL.fullmatch(column[row]) for column in (key, table.columns[0]))
    return totals


def _remarks(table: Table, key: Column, filled: Ints) -> Bools:
    """Last rows of one cell that reads as a sentence, unless the table's own keys read so too."""
    remarks = np.zeros(len(table), bool)
    full = np.flatnonzero(filled > 1)
    if len(full) and not _REMARK.fullmatch(key[full[-1]][:200]):
        for row in range(full[-1] + 1, min(full[-1] + 1 + _FOOTER_ROWS, len(table))):
            remarks[row] = bool(_REMARK.fullmatch(key[row][:200]))
    return remarks
