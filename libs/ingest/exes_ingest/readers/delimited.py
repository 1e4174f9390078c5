"""CSV and its relatives, whatever the separator."""

import csv
import io
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from exes_client.errors import BadInput
from exes_ingest.building.draft import NetworkDraft
from exes_ingest.readers.files import MAX_LOADED, MB, File
from exes_ingest.readers.other_formats import refuse_other_content
from exes_ingest.tables.headers import HEADER_WITHIN, HeaderFit, header_of, usual_role
from exes_ingest.tables.table import Column, Table, columns_of

_SEPARATORS = ",;\t|"
_MOST_WORDS_IN_A_NAME = 6


def read_delimited(file: File, draft: NetworkDraft) -> list[Table]:
    refuse_other_content(file)
    data = b"".join(text.encode() for text in file.text(draft.options.encoding, MAX_LOADED))
    if b"\0" in data[:4]:
        raise BadInput(
            f"{file.name} is not UTF-8 text. Save it as CSV in UTF-8, or name its encoding, "
            "as in --encoding utf-16le."
        )
    openings = {separator: _opening(data, separator) for separator in _SEPARATORS}
    fits = {
        s: fit for s, rows in openings.items() if (fit := header_of(file.name, rows, draft.options))
    }
    if not fits:
        raise empty_table(file.name)
    if not any(fit.roles for fit in fits.values()):
        fits = _evenly_parted(file.name, openings, fits)
    separator = max(fits, key=lambda separator: fits[separator])
    above, opening = fits[separator].above, openings[separator]
    header = [""] * _has_row_numbers(opening[above], opening[above + 1 :]) + opening[above]
    report_rows_above(file.name, opening[:above], draft)
    columns = _plain_columns(data, separator, header, above)
    if columns is not None:
        rows = np.arange(len(columns[0].codes), dtype=np.int32) + above + 2
        return [Table(file.name, file.stem, columns, rows, above + 1)]
    body = islice(_rows(file.name, data, separator), above + 1, None)
    return [table_of_rows(file.name, file.stem, header, body, above + 1)]


def empty_table(label: str) -> BadInput:
    return BadInput(f"{label} is empty, or is not a table. Export it again, or leave it out.")


def _evenly_parted(
    label: str, openings: Mapping[str, list[list[str]]], fits: Mapping[str, HeaderFit]
) -> dict[str, HeaderFit]:
    """With no recognised header, keep only separators that give most rows the same width."""
    even = {}
    for separator, fit in fits.items():
        rows = [row for row in openings[separator] if any(row)]
        width = len(openings[separator][fit.above])
        is_prose = width == 1 and any(len(row[0].split()) > _MOST_WORDS_IN_A_NAME for row in rows)
        if 2 * sum(len(row) == width for row in rows) > len(rows) > 1 and not is_prose:
            even[separator] = fit
    if not even:
        raise BadInput(
            f"{label} is not a table: it has no known header, and its lines do not split into the "
            "same columns at commas, semicolons, tabs or bars. Export the data as CSV."
        )
    return even


def _has_row_numbers(header: list[str], rows: list[list[str]]) -> bool:
    """Whether rows start with a row number that has no header, as R and pandas can write."""
    rows = [row for row in rows if any(row)]
    if not any(row[-1].strip() for row in rows) or {len(row) for row in rows} != {len(header) + 1}:
        return False
    numbers = [int(row[0]) for row in rows if row[0].isdecimal() and len(row[0]) < 10]
    if len(numbers) < len(rows) or numbers != sorted(set(numbers)):
        return False
    # The numbers could instead be ids, with a stray separator in every row's name.
    is_id = usual_role(header[0]) in ("id", "person", "who")
    return not is_id or numbers[0] == 0 or all(re.search(r"\d", row[1]) for row in rows)


def report_rows_above(label: str, rows: Sequence[Sequence[str]], draft: NetworkDraft) -> None:
    places = [f"{label}, row {n}" for n, row in enumerate(rows, 1) if "".join(row).strip()]
    draft.report.drop("rows", "above the header", len(places), places)


def table_of_rows(
    label: str, topic: str, header: Sequence[str], rows: Iterable[Sequence[str]], header_row: int
) -> Table:
    numbers, short = array("i"), array("i")

    def fitted() -> Iterator[Sequence[str]]:
        for number, row in enumerate(rows, header_row + 1):
            if len(row) != len(header):
                if "".join(row[len(header) :]).strip():
                    raise BadInput(
                        f"{label}, row {number}: {len(row)} cells under {len(header)} headers. "
                        "Name every column, and put quotes around a cell that holds the separator."
                    )
                short.extend([number] * (0 < len(row) < len(header)))
                row = [*row, *[""] * (len(header) - len(row))][: len(header)]
            if any(row):
                numbers.append(number)
                yield row

    return Table(label, topic, columns_of(fitted(), header), np.asarray(numbers), header_row, short)


def _opening(data: bytes, separator: str) -> list[list[str]]:
    text = io.StringIO(data[:MB].decode(errors="ignore"), newline="")
    rows: list[list[str]] = []
    # With the wrong separator, a quote can seem to open a cell that never ends.
    with suppress(csv.Error):
        rows.extend(
            islice(csv.reader(text, delimiter=separator, skipinitialspace=True), HEADER_WITHIN)
        )
    return rows


def _plain_columns(
    data: bytes, separator: str, header: list[str], above: int
) -> list[Column] | None:
    """A fast path with Arrow, ten times as quick. None if the file has quotes or ragged rows."""
    if b'"' in data:
        return None
    names = [str(number) for number in range(len(header))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=above + 1, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return [Column.of(name, cells) for name, cells in zip(header, table.columns, strict=True)]


def _rows(label: str, data: bytes, separator: str) -> Iterator[list[str]]:
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    read = 0
    try:
        for row in csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True):
            read += 1
            yield row
    except csv.Error as error:
        if "field limit" in str(error):
            raise BadInput(
                f"{label}, row {read + 1}: a cell has over {csv.field_size_limit():,} characters, "
                "or a quote is not closed. Shorten the cell, or close the quote."
            ) from None
        raise BadInput(
            f"{label}, row {read + 1}: a quote is not closed where its cell ends ({error}). "
            'Put quotes around the whole cell, and double any inside it: "say ""hi""".'
        ) from None
