"""Excel workbooks, read as their sheets look."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

from exes_client.errors import BadInput, ExesError, did_you_mean, quoted
from exes_ingest.building.draft import NetworkDraft
from exes_ingest.cells.structures import cell_text
from exes_ingest.readers.delimited import empty_table, report_rows_above, table_of_rows
from exes_ingest.readers.files import MAX_LOADED, File
from exes_ingest.readers.other_formats import refuse_other_content
from exes_ingest.readers.typed_tables import check_cells
from exes_ingest.tables.headers import HEADER_WITHIN, HeaderFit, header_of, is_among
from exes_ingest.tables.table import Table

_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def read_workbook(file: File, draft: NetworkDraft) -> list[Table]:
    import openpyxl

    data = io.BytesIO(b"".join(file.chunks(MAX_LOADED)))
    if not zipfile.is_zipfile(data) and not data.getvalue().startswith(b"PK"):
        refuse_other_content(file)
    try:
        file.check_size(sum(part.file_size for part in zipfile.ZipFile(data).filelist), MAX_LOADED)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            workbook = openpyxl.load_workbook(data, read_only=True, data_only=True)
            return _sheets(file, workbook, draft)
    except ExesError:
        raise
    # openpyxl lets through whatever its zip and XML parsers raise.
    except Exception as error:
        raise BadInput(
            f"{file.name} is not a readable workbook ({error}). "
            "Save it again as .xlsx, without a password."
        ) from None


def _sheets(file: File, workbook: Any, draft: NetworkDraft) -> list[Table]:
    options = draft.options
    wanted, titles = options.sheets, [sheet.title for sheet in workbook.worksheets]
    for name in wanted:
        if not is_among(name, titles):
            hint = did_you_mean(name, titles) or f" It has {quoted(titles)}."
            raise BadInput(f"{file.name} has no sheet {name!r}.{hint}")
    found: list[tuple[_Sheet, HeaderFit]] = []
    for sheet in (
        _Sheet(f"{file.name}, sheet {each.title!r}", each) for each in workbook.worksheets
    ):
        if not is_among(sheet.title, wanted) and (wanted or sheet.hidden):
            draft.report.drop("sheets", "hidden, or not named in sheets", examples=[sheet.label])
        elif header := header_of(sheet.label, sheet.opening(), options):
            found.append((sheet, header))
    if not found:
        raise empty_table(file.name)

    def is_data(sheet: _Sheet, header: HeaderFit) -> bool:
        turned = any(
            is_among(each, options.people_in_columns) for each in (sheet.label, sheet.title)
        )
        return bool(header.roles or turned or wanted)

    chosen = [each for each in found if is_data(*each)] or [
        max(found, key=lambda each: each[1].width)
    ]
    others = [each[0].label for each in found if each not in chosen]
    draft.report.drop("sheets", "no known column", len(others), others)
    return [_table(file, sheet, header.above, draft) for sheet, header in chosen]


def _table(file: File, sheet: _Sheet, above: int, draft: NetworkDraft) -> Table:
    opening = sheet.opening()
    report_rows_above(sheet.label, opening[:above], draft)
    header = opening[above] + [""] * (max(map(len, opening)) - len(opening[above]))
    body = (row + [""] * (len(header) - len(row)) for row in islice(sheet.rows(), above + 1, None))
    topic = file.stem if re.fullmatch(r"\D+\d+", sheet.title) else sheet.title
    return replace(
        table_of_rows(sheet.label, topic, header, body, above + 1), banners=sheet.banners
    )


class _Sheet:
    def __init__(self, label: str, sheet: Any) -> None:
        self.label, self.title, self._sheet = label, str(sheet.title), sheet
        self.hidden = sheet.sheet_state != "visible"
        self.banners: list[int] = []

    def opening(self) -> list[list[str]]:
        return list(islice(self.rows(), HEADER_WITHIN))

    def rows(self) -> Iterator[list[str]]:
        """Yield rows of text. A vertically merged cell is repeated in each of its rows."""
        # The size that a sheet claims is often wrong, and would cut rows off.
        self._sheet.reset_dimensions()
        cells, repeating = 0, list[tuple[int, int, str]]()
        for number, row in enumerate(self._sheet.iter_rows(), 1):
            texts = [_shown(cell) for cell in row]
            repeating = [each for each in repeating if each[0] >= number]
            starting = self._merged.get(number, ())
            repeating += [(last, n, texts[n]) for last, n in starting if n < len(texts)]
            for _, column, text in repeating:
                texts += [""] * (column + 1 - len(texts))
                texts[column] = text
            cells += len(texts) + 1
            check_cells(self.label, cells)
            yield texts

    @cached_property
    def _merged(self) -> dict[int, list[tuple[int, int]]]:
        """Merged ranges as {first row: [(last row, column)]}. Read-only openpyxl omits them."""
        from openpyxl.utils import range_boundaries

        merged = defaultdict(list)
        with self._sheet._get_source() as source:
            for cells in _MERGED.findall(source.read()):
                column, first, end, last = range_boundaries(cells.decode())
                self.banners += [first] * (end - column >= 2)
                merged[first].append((last, column - 1))
        return merged


def _shown(cell: Any) -> str:
    """The cell as displayed: the number 7 in the format 000 is the id 007."""
    if type(cell.value) is int and not cell.number_format.strip("0"):
        return str(cell.value).zfill(len(cell.number_format))
    return cell_text(cell.value)
