"""Rows and cells under a header that are not data."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from exes_client.schemas.imports import ImportOptions
from exes_core.arrays import Bools, Ints
from exes_ingest.building.report import Report
from exes_ingest.cells.labels import PLACEHOLDER, SPREADSHEET_ERROR
from exes_ingest.cells.levels import Levels
from exes_ingest.tables.checks import check_errors, check_losses
from exes_ingest.tables.headers import usual_role
from exes_ingest.tables.layout import Layout
from exes_ingest.tables.table import Column, Table

_TOTAL = re.compile(r"(?:grand |sub|team )?(?:totals?(?: ?[:(].*)?|average:?)", re.IGNORECASE)
_SUMMARY = re.compile(r"(?:avg|mean|median|count|target|required|gap)(?::| level)?", re.IGNORECASE)
_EXTREME = re.compile(r"m(?:ax|in)(?:imum)?", re.IGNORECASE)
_REMARK = re.compile(r"[#*`(©].*|.*(?::|www\.).*|.*\d.* .*|.* .*\d.*|(?:\S+ ){5,}.*")
_LEGEND = re.compile(r"(?:legend|key|scale|levels|notes?|instructions)\b.{0,40}", re.IGNORECASE)
_TOTAL_ROWS, _FOOTER_ROWS = 10, 50
_ERROR = "a spreadsheet's error, such as #N/A"


def without_junk(
    layout: Layout, ids: Collection[str], options: ImportOptions, levels: Levels, report: Report
) -> Layout:
    """Drop junk rows and cells. `ids` are real ids that look like placeholders, and are kept."""
    table, key = layout.table, layout.key
    if table.exact:
        return replace(layout, table=table.without(~key.filled))
    filled = np.asarray(sum(column.filled.astype(np.int32) for column in table.columns))
    junk, lost = filled == 0, dict[str, Bools]()
    used = (table.columns[n] for n in (*layout.roles.values(), *layout.wide))
    has_data = (filled > 1) | np.any([column.filled for column in used], 0)
    placeholders = key.where(lambda cell: PLACEHOLDER.fullmatch(cell) and cell not in ids)
    placeholders &= "odd_values" not in options.accept
    for rows, reason, held_data in (
        (_footer(table, key, filled), "a remark under the table", False),
        (_headers(key), "the header again", False),
        (np.isin(table.rows, table.banners) & (filled == 1), "a heading across the table", False),
        (_totals(layout, junk, options), "totals", False),
        (~key.filled, f"nothing under {key.header!r}", True),
        (key.where(SPREADSHEET_ERROR.fullmatch), _ERROR, True),
        (placeholders, f"a placeholder under {key.header!r}, such as N/A", True),
        (
            _shifted(table, filled, levels),
            "a cell is missing, so others are under the wrong header",
            True,
        ),
    ):
        table.report(report, rows & ~junk, reason)
        lost |= {reason: rows & ~junk & has_data} if held_data else {}
        junk = junk | rows
    check_losses(layout, lost, int(np.count_nonzero(~junk)), options)
    table = table.without(junk)
    if len(short := np.flatnonzero(np.isin(table.rows, table.short_rows))):
        report.notes.append(
            f"{table.place(short[0])} has fewer cells than the header, and its last columns were "
            f"read as blank ({len(short):,} such rows in all)."
        )
    return _without_errors(replace(layout, table=table), options, report)


def _without_errors(layout: Layout, options: ImportOptions, report: Report) -> Layout:
    table = layout.table
    for n in sorted({*layout.roles.values(), *layout.wide, *layout.attributes(options).values()}):
        column = table.columns[n]
        if (errors := column.where(SPREADSHEET_ERROR.fullmatch)).any():
            check_errors(table, column, errors, options)
            places = (f"{table.place(row)}, {column.header}" for row in np.flatnonzero(errors))
            report.drop("cells", _ERROR, errors.sum(), places)
            # A skill without its level would count as level 1.
            kept = "none" if n == layout.roles.get("level") else ""
            table = table.with_column(n, column.blanking(SPREADSHEET_ERROR.fullmatch, kept))
    return replace(layout, table=table)


def _totals(layout: Layout, empty: Bools, options: ImportOptions) -> Bools:
    table, key = layout.table, layout.key
    totals = key.where(_TOTAL.fullmatch) & bool(layout.wide)
    rows = np.flatnonzero(~empty)
    for row in rows[-_TOTAL_ROWS:].tolist():
        totals[row] = any(_TOTAL.fullmatch(column[row]) for column in (key, table.columns[0]))
    if layout.wide and "odd_values" not in options.accept:
        # These could be names, so match them only at a matrix's top or bottom. Max and Min count
        # only next to another summary row.
        words, extremes = key.where(_SUMMARY.fullmatch), key.where(_EXTREME.fullmatch)
        for order in (rows, rows[::-1]):
            run = order[np.logical_and.accumulate((totals | words | extremes)[order])]
            totals[run] = (totals | words)[run].any()
    return totals


def named_placeholders(layouts: Sequence[Layout]) -> set[str]:
    """Placeholders, such as NA, that are real ids because a table gives them one person's name."""
    names = defaultdict(set)
    for layout in layouts:
        if "name" in layout and layout["name"] is not layout.key:
            for row in np.flatnonzero(layout.key.where(PLACEHOLDER.fullmatch)).tolist():
                names[layout.key[row]].add(layout["name"][row] or "-")
    return {
        key for key, own in names.items() if len(own) == 1 and not PLACEHOLDER.fullmatch(min(own))
    }


def _headers(key: Column) -> Bools:
    """Rows that repeat the header. Some exports have a second header with different wording."""
    again = key.where(key.header.__eq__)
    again[:1] |= len(again) > 1 and usual_role(key[0]) == "person"
    return again


def _footer(table: Table, key: Column, filled: Ints) -> Bools:
    """Footer rows: a legend and all after it, and trailing one-cell rows unlike the keys."""
    numbers, rows = table.rows, np.flatnonzero(filled)
    if not len(full := np.flatnonzero(filled > 1)) or table.transposed:
        return np.zeros(len(table), bool)
    # Unpivoting repeats rows, so they are compared by their numbers.
    rows = rows[np.unique(numbers[rows], return_index=True)[1]]
    gaps = np.diff(numbers[rows], prepend=numbers[rows[0]]) > 1
    last, remarks = numbers[full].max(), list[int]()
    shapes = {_shape(key[row]) for row in full[-_FOOTER_ROWS:]}
    for row, apart in zip(rows[-_FOOTER_ROWS:], gaps[-_FOOTER_ROWS:], strict=True):
        text = next(column[row] for column in table.columns if column[row])[:200]
        if filled[row] == 1 and apart and _LEGEND.fullmatch(text):
            return np.isin(numbers, [*remarks, *numbers[numbers >= numbers[row]]])
        follows = remarks[-1:] == [numbers[row] - 1]
        if (
            numbers[row] > last
            and _shape(text) not in shapes
            and (apart or follows or _REMARK.fullmatch(text))
        ):
            remarks.append(numbers[row])
    return np.isin(numbers, remarks)


def _shape(text: str) -> str:
    """The text's pattern, which is equal for all names, or for all ids in one format."""
    words = [word for word in text.replace(",", " ").split() if len(word) > 3 or not word.islower()]
    if words and all(word[0].isupper() and not re.search(r"[\d:@]", word) for word in words):
        return "name"
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", text))


def _shifted(table: Table, filled: Ints, levels: Levels) -> Bools:
    """Short rows with a level in a column of names, or a name in a column of levels."""
    short = np.isin(table.rows, table.short_rows) & (filled > 1)
    odd = np.zeros(len(table), bool)
    for column in table.columns if short.any() else ():
        graded, usual = column.where(levels.meaning), column.filled & ~short
        if usual.any() and len(set(graded[usual].tolist())) == 1:
            odd |= column.filled & (graded != graded[usual][0])
    return np.asarray(short & odd)
