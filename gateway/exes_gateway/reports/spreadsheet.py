"""Write a table as CSV, escaped so that spreadsheets do not run cells as formulas."""

import csv
import io
import re

from exes_core.wording.phrases import printable
from exes_core.wording.tables import Cell, Table, cell_text, is_number

# Some spreadsheets also start a cell after a semicolon or a tab.
_FORMULA = re.compile(r"(?:^|(?<=[;\t]))(?=[ \"]*[=+\-@＝＋－＠])")


def to_csv(table: Table, search: str) -> str:
    """The search goes in a last column, not a heading line, so the file stays a single table."""
    rows: list[list[Cell]] = [[*table.columns, "Search"], *([*row, search] for row in table.rows)]
    # The byte order mark is what makes Excel read UTF-8.
    written = io.StringIO()
    written.write("\ufeff")
    writer = csv.writer(written, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_field, row) for row in rows)
    return written.getvalue()


def _field(cell: Cell) -> Cell:
    if is_number(cell):
        return cell
    return _FORMULA.sub("'", printable(cell_text(cell)).replace("\n", " "))
