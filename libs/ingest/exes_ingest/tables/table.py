"""A table of text cells, whichever format it came from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Self, SupportsIndex

import numpy as np
import pyarrow as pa

from exes_client.errors import BadInput
from exes_core.arrays import Bools, Ints, gather_runs, offsets_of
from exes_core.cleaning import clean
from exes_ingest.building.report import Report
from exes_ingest.cells.labels import without_stray_stops

_JUDGED = 2000


@dataclass(frozen=True, eq=False)
class Column:
    """A dictionary-encoded column, so that Python handles each distinct value only once."""

    header: str
    written: list[str]
    codes: Ints
    """For each row, the number of its value. Every value is in some row."""
    protected: bool = False
    """If true, no message or plan may quote its values."""

    @classmethod
    def of(cls, header: str, cells: pa.ChunkedArray | Sequence[str]) -> Self:
        if not isinstance(cells, pa.ChunkedArray):
            cells = pa.chunked_array([cells], pa.string())
        encoded = cells.fill_null("").dictionary_encode().combine_chunks()
        return cls(clean(header), encoded.dictionary.to_pylist(), encoded.indices.to_numpy())

    @cached_property
    def values(self) -> list[str]:
        return list(map(clean, self.written))

    @cached_property
    def ids(self) -> list[str]:
        """The values, with 12.0 as 12: spreadsheets and pandas turn whole numbers into floats."""
        return [v[:-2] if v.endswith(".0") and v[:-2].isdigit() else v for v in self.values]

    @cached_property
    def names(self) -> list[str]:
        return without_stray_stops(self.values)

    def __getitem__(self, row: int) -> str:
        return self.values[int(self.codes[row])]

    def where(self, test: Callable[[str], object]) -> Bools:
        return np.fromiter(map(bool, map(test, self.values)), bool)[self.codes]

    @cached_property
    def filled(self) -> Bools:
        return self.where(bool)

    @property
    def is_unique(self) -> bool:
        return bool(len(set(self.values) - {""}) == self.filled.sum())

    @property
    def is_index(self) -> bool:
        """Row numbers without a header of their own."""
        unnamed = self.header.lower().startswith(("column ", "unnamed"))
        return unnamed and self.share(str.isdigit) == 1

    def share(self, test: Callable[[str], object]) -> float:
        """The share of filled cells that pass the test, sampling up to `_JUDGED` rows."""
        codes = self.codes[self.filled]
        codes, counts = np.unique(codes[:: len(codes) // _JUDGED + 1], return_counts=True)
        passing = [bool(test(self.values[code])) for code in codes.tolist()]
        return float(counts[passing].sum() / counts.sum()) if passing else 0.0

    def examples(self, test: Callable[[str], object] = bool) -> list[str]:
        passing = (value for value in self.values if value and test(value))
        return [value[:60] for value in islice(passing, 3)]

    def blanking(self, test: Callable[[str], object], blank: str = "") -> Column:
        pairs = zip(self.written, self.values, strict=True)
        return replace(self, written=[blank if test(value) else text for text, value in pairs])

    def take(self, rows: Ints) -> Column:
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.written)) > 0
        written = [self.written[code] for code in np.flatnonzero(used).tolist()]
        return replace(self, written=written, codes=(np.cumsum(used, dtype=np.int32) - 1)[codes])


@dataclass(frozen=True, eq=False)
class Table:
    label: str
    """The name used in messages."""
    topic: str
    """The name of its file or sheet, which may say what its `id` column identifies."""
    columns: list[Column]
    rows: Ints
    """Each row's number in the source file."""
    header_row: int | None = None
    short_rows: Sequence[int] = ()
    """Numbers of the rows with fewer cells than the header."""
    banners: Sequence[int] = ()
    """Numbers of the rows that are one cell, merged across the table."""
    transposed: bool = False
    exact: bool = False
    """Made from a graph or an index, so every row is data."""

    @property
    def open_columns(self) -> list[Column]:
        return [column for column in self.columns if column.header and not column.protected]

    @cached_property
    def headers(self) -> list[str]:
        return [column.header for column in self.columns]

    def with_column(self, number: int, column: Column) -> Table:
        return replace(self, columns=[*self.columns[:number], column, *self.columns[number + 1 :]])

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, row: SupportsIndex) -> str:
        return f"{self.label}, {'column' if self.transposed else 'row'} {self.rows[row]}"

    def take(self, rows: Ints) -> Table:
        return replace(self, columns=[c.take(rows) for c in self.columns], rows=self.rows[rows])

    def without(self, unwanted: Bools) -> Table:
        return self.take(np.flatnonzero(~unwanted)) if unwanted.any() else self

    def report(self, report: Report, dropped: Bools, reason: str, what: str = "rows") -> None:
        rows = np.flatnonzero(dropped)
        report.drop(what, reason, len(rows), map(self.place, rows))

    def parsed[Parsed](
        self, column: Column, parse: Callable[[str], Parsed], as_written: bool = False
    ) -> list[Parsed]:
        """Apply `parse` to each distinct value. An error names the first row with that value."""
        results: list[Parsed] = []
        try:
            results.extend(map(parse, column.written if as_written else column.values))
        except BadInput as error:
            row = int(np.argmax(column.codes == len(results)))
            across = "row" if self.transposed else "column"
            raise BadInput(f"{self.place(row)}, {across} {column.header!r}: {error}") from None
        return results

    def exploded(self, number: int, lists: Sequence[Sequence[tuple[str, str]]]) -> Table:
        """Expand a column to one row per pair. `lists` has the pairs for each distinct value.

        A pair's first item replaces the value, and its second goes in a new last column. A value
        with no pairs keeps its row.
        """
        column, lists = self.columns[number], [pairs or [("", "")] for pairs in lists]
        starts = offsets_of(list(map(len, lists)))
        offsets, picks = gather_runs(starts, np.arange(starts[-1], dtype=np.int32), column.codes)
        rows = np.repeat(np.arange(len(self)), np.diff(offsets))
        first, second = (
            Column.of(column.header, [pair[n] for pairs in lists for pair in pairs]).take(picks)
            for n in (0, 1)
        )
        columns = [*(replace(each, codes=each.codes[rows]) for each in self.columns), second]
        return replace(self, columns=columns, rows=self.rows[rows]).with_column(number, first)


def columns_of(rows: Iterable[Sequence[str]], header: Sequence[str]) -> list[Column]:
    """Build columns from rows as wide as the header, in batches to limit memory."""
    chunks: list[list[pa.Array]] = [[] for _ in header]
    unread = iter(rows)
    while batch := list(islice(unread, max(200_000 // len(header), 1))):
        for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            column.append(pa.array(cells, pa.string()))
    return [
        Column.of(name, pa.chunked_array(column, pa.string()))
        for name, column in zip(header, chunks, strict=True)
    ]
