"""A table as CSV that a spreadsheet reads as data."""

import csv
import io

from exes_core.words.cells import Cell, cell_text, is_number
from exes_core.words.phrases import printable
from exes_core.words.tables import Table

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def to_csv(table: Table) -> str:
    # The byte order mark is what makes Excel read UTF-8.
    written = io.StringIO()
    written.write("\ufeff")
    # Quoted throughout, or a spreadsheet that splits on semicolons would start cells inside text.
    writer = csv.writer(written, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([table.columns, *(map(_field, row) for row in table.rows)])
    return written.getvalue()


def _field(cell: Cell) -> Cell:
    if is_number(cell):
        return cell
    text = printable(cell_text(cell)).replace("\n", " ")
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
