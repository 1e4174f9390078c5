"""Tables whose cells have types: workbooks, Parquet files and pandas frames."""

import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from exes_client.errors import BadInput, ExesError, TooLarge, did_you_mean, quoted
from exes_ingest.building.draft import NetworkDraft
from exes_ingest.readers.delimited import report_rows_above, table_of_rows
from exes_ingest.readers.files import MAX_LOADED, File
from exes_ingest.tables.headers import HEADER_WITHIN, best_header, is_among, no_header
from exes_ingest.tables.table import Column, Table

MAX_CELLS = 200_000_000


def cell_text(value: Any) -> str:
    """As the cell would stand in a CSV file; a list has an item a line."""
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return "".join(f"{cell_text(item)}\n" for item in value)
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def read_workbook(file: File, draft: NetworkDraft) -> list[Table]:
    import openpyxl

    data = io.BytesIO(b"".join(file.chunks(MAX_LOADED)))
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
    wanted, titles = draft.options.sheets, [sheet.title for sheet in workbook.worksheets]
    for name in wanted:
        if not is_among(name, titles):
            hint = did_you_mean(name, titles) or f" It has {quoted(titles)}."
            raise BadInput(f"{file.name} has no sheet {name!r}.{hint}")
    tables, faults = [], []
    for sheet in workbook.worksheets:
        label = f"{file.name}, sheet {sheet.title!r}"
        if not is_among(sheet.title, wanted) and (wanted or sheet.sheet_state != "visible"):
            draft.report.drop("sheets", "hidden, or not named in sheets", examples=[label])
            continue
        opening = list(islice(_sheet_rows(label, sheet), HEADER_WITHIN))
        found = best_header(opening, draft.options)
        if found is None:
            faults.append(no_header(label, opening))
            draft.report.drop("sheets", "no known column", examples=[label])
            continue
        above = found.above
        report_rows_above(label, opening[:above], draft)
        header = opening[above] + [""] * (max(map(len, opening)) - len(opening[above]))
        body = islice(_sheet_rows(label, sheet), above + 1, None)
        topic = file.stem if re.fullmatch(r"\D+\d+", sheet.title) else sheet.title
        tables.append(table_of_rows(label, topic, header, body, above + 2))
    if faults and not tables:
        raise faults[0]
    return tables


def _sheet_rows(label: str, sheet: Any) -> Iterator[list[str]]:
    # The size that a sheet claims is often wrong, and would cut rows off.
    sheet.reset_dimensions()
    cells = 0
    for row in sheet.iter_rows():
        cells += len(row) + 1
        _check_cells(label, cells)
        yield [_shown(cell) for cell in row]


def _shown(cell: Any) -> str:
    """The number 7 in the format 000 is the id 007."""
    if type(cell.value) is int and not cell.number_format.strip("0"):
        return str(cell.value).zfill(len(cell.number_format))
    return cell_text(cell.value)


def _check_cells(label: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise TooLarge(f"{label} has over {MAX_CELLS:,} cells. Split it into several files.")


def read_parquet(file: File, draft: NetworkDraft) -> list[Table]:
    import pyarrow.parquet

    try:
        parquet = pyarrow.parquet.ParquetFile(pa.BufferReader(b"".join(file.chunks(MAX_LOADED))))
        layout = parquet.metadata
        _check_cells(file.name, layout.num_rows * layout.num_columns)
        groups = map(layout.row_group, range(layout.num_row_groups))
        file.check_size(sum(group.total_byte_size for group in groups), MAX_LOADED)
        table = parquet.read()
        columns = list(map(_arrow_column, table.column_names, table.columns))
    except (pa.ArrowException, OSError) as error:
        raise BadInput(f"{file.name} is not readable Parquet ({error}). Export it again.") from None
    return [_checked(Table(file.name, file.stem, columns, np.arange(len(table)) + 1), draft)]


def _arrow_column(name: str, cells: pa.ChunkedArray) -> Column:
    if cells.type in (pa.string(), pa.large_string()) or pa.types.is_integer(cells.type):
        return Column.of(name, cells.cast(pa.string()))
    return Column.of(name, list(map(cell_text, cells.to_pylist())))


def read_frame(frame: Any, number: int, draft: NetworkDraft) -> list[Table]:
    """A named index is a column. `frame.attrs["name"]` serves as a file's name would."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = [
        Column.of(str(name), list(map(cell_text, cells.to_numpy(object, na_value=None))))
        for name, cells in frame.items()
    ]
    name = str(frame.attrs.get("name", f"frame {number}"))
    return [_checked(Table(name, name, columns, np.arange(len(frame)) + 1), draft)]


def _checked(table: Table, draft: NetworkDraft) -> Table:
    header = [[column.header for column in table.columns]]
    if best_header(header, draft.options) is None:
        raise no_header(table.label, header)
    return table
