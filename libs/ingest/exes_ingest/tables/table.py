"""A table of text cells, whichever format it came from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Self, SupportsIndex, TypeVar

import numpy as np
import pyarrow as pa

from exes_client.errors import BadInput
from exes_core.arrays import Bools, Ints, gather_runs, offsets_of
from exes_core.cleaning import clean, skill_key
from exes_ingest.building.report import Report
from exes_ingest.cells.lists import split_list

Parsed = TypeVar("Parsed")


@dataclass(frozen=True, eq=False)
class Column:
    """Distinct values are held once, so that Python touches each once, however many rows use it."""

    header: str
    written: list[str]
    codes: Ints
    """For each row, the number of its value. Every value is in some row."""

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
        """The values, less a full stop after one that the column also has without."""
        keys = set(map(skill_key, self.values))
        return [v[:-1] if v.endswith(".") and skill_key(v[:-1]) in keys else v for v in self.values]

    def __getitem__(self, row: int) -> str:
        return self.values[int(self.codes[row])]

    def where(self, test: Callable[[str], object]) -> Bools:
        return np.fromiter(map(bool, map(test, self.values)), bool)[self.codes]

    def take(self, rows: Ints) -> "Column":
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.written)) > 0
        written = [self.written[code] for code in np.flatnonzero(used).tolist()]
        return Column(self.header, written, (np.cumsum(used, dtype=np.int32) - 1)[codes])


@dataclass(frozen=True, eq=False)
class Table:
    label: str
    """What messages call it."""
    topic: str
    """The name of its file or sheet, which may say what its `id` column identifies."""
    columns: list[Column]
    rows: Ints
    """Each row's number as its owner sees it."""

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, row: SupportsIndex) -> str:
        return f"{self.label}, row {self.rows[row]}"

    def take(self, rows: Ints) -> "Table":
        return replace(self, columns=[c.take(rows) for c in self.columns], rows=self.rows[rows])

    def without(self, unwanted: Bools) -> "Table":
        return self.take(np.flatnonzero(~unwanted)) if unwanted.any() else self

    def report(self, report: Report, dropped: Bools, reason: str, what: str = "rows") -> None:
        rows = np.flatnonzero(dropped)
        report.drop(what, reason, len(rows), map(self.place, rows))

    def parsed(self, column: Column, parse: Callable[[str], Parsed]) -> list[Parsed]:
        """`parse` of each distinct value. A fault names the first row that has the value."""
        results: list[Parsed] = []
        try:
            results.extend(map(parse, column.values))
        except BadInput as error:
            row = int(np.argmax(column.codes == len(results)))
            raise BadInput(f"{self.place(row)}, column {column.header!r}: {error}") from None
        return results

    def exploded(self, column: Column) -> "Table":
        """With a row for each item of the lists in `column`; an empty list keeps its row."""
        lists = [split_list(cell) or [""] for cell in column.written]
        items = Column.of(column.header, [item for items in lists for item in items])
        offsets, codes = gather_runs(offsets_of(list(map(len, lists))), items.codes, column.codes)
        rows = np.repeat(np.arange(len(self)), np.diff(offsets))
        columns = [
            replace(items, codes=codes)
            if other is column
            else replace(other, codes=other.codes[rows])
            for other in self.columns
        ]
        return replace(self, columns=columns, rows=self.rows[rows])


def columns_of(rows: Iterable[Sequence[str]], header: Sequence[str]) -> list[Column]:
    """From rows as wide as the header, holding only a batch of them as Python objects."""
    chunks: list[list[pa.Array]] = [[] for _ in header]
    unread = iter(rows)
    while batch := list(islice(unread, max(200_000 // len(header), 1))):
        for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            column.append(pa.array(cells, pa.string()))
    return [
        Column.of(name, pa.chunked_array(column, pa.string()))
        for name, column in zip(header, chunks, strict=True)
    ]
