"""CSV and its relatives, whatever the separator."""

import csv
import io
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from exes_client.errors import BadInput
from exes_ingest.building.draft import NetworkDraft
from exes_ingest.readers.files import MAX_LOADED, MB, File
from exes_ingest.tables.headers import HEADER_WITHIN, best_header, no_header
from exes_ingest.tables.table import Column, Table, columns_of

_SEPARATORS = ",;\t|"


def read_delimited(file: File, draft: NetworkDraft) -> list[Table]:
    data = b"".join(text.encode() for text in file.text(draft.options.encoding, MAX_LOADED))
    if b"\0" in data[:4]:
        raise BadInput(
            f"{file.name} is not UTF-8 text. Save it as CSV in UTF-8, or name its encoding, "
            "as in --encoding utf-16le."
        )
    openings = {separator: _opening(data, separator) for separator in _SEPARATORS}
    fits = {s: fit for s, rows in openings.items() if (fit := best_header(rows, draft.options))}
    if not fits:
        widest = max(openings.values(), key=lambda rows: max(map(len, rows), default=0))
        raise no_header(file.name, widest)
    separator = max(fits, key=lambda separator: fits[separator])
    above = fits[separator].above
    header = openings[separator][above]
    report_rows_above(file.name, openings[separator][:above], draft)
    columns = _plain_columns(data, separator, header, above)
    if columns is not None:
        rows = np.arange(len(columns[0].codes), dtype=np.int32) + above + 2
        return [Table(file.name, file.stem, columns, rows)]
    body = islice(_rows(file.name, data, separator), above + 1, None)
    return [table_of_rows(file.name, file.stem, header, body, above + 2)]


def report_rows_above(label: str, rows: Sequence[Sequence[str]], draft: NetworkDraft) -> None:
    places = [f"{label}, row {n}" for n, row in enumerate(rows, 1) if "".join(row).strip()]
    draft.report.drop("rows", "above the header", len(places), places)


def table_of_rows(
    label: str, topic: str, header: Sequence[str], rows: Iterable[Sequence[str]], first: int
) -> Table:
    numbers = array("i")

    def fitted() -> Iterator[Sequence[str]]:
        for number, row in enumerate(rows, first):
            if len(row) != len(header):
                if "".join(row[len(header) :]).strip():
                    raise BadInput(
                        f"{label}, row {number}: {len(row)} cells under {len(header)} headers. "
                        "Name every column, and put quotes around a cell that holds the separator."
                    )
                row = [*row, *[""] * (len(header) - len(row))][: len(header)]
            if any(row):
                numbers.append(number)
                yield row

    return Table(label, topic, columns_of(fitted(), header), np.asarray(numbers))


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
    """Arrow reads ten times as fast, but is too lenient with quotes and too strict with widths."""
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
        raise BadInput(
            f"{label}, row {read + 1}: a quote is not closed where its cell ends ({error}). "
            'Put quotes around the whole cell, and double any inside it: "say ""hi""".'
        ) from None
