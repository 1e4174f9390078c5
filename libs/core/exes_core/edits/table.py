"""Edits as arrays: one table of distinct edits, and many sets of its rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from exes_core.arrays import Bools, Floats, Ints, gather_runs, offsets_of

CODES = 128
NOBODY = -1
"""Pads lists of people, and stands in the `person` column of keyword edits."""


class Row(NamedTuple):
    op: int
    person: int
    target: int
    weight: float


@dataclass(frozen=True, eq=False)
class EditTable:
    """One edit a row. Each changes something: it adds what is absent or alters what is there."""

    op: Ints
    """int8 codes of operations."""
    person: Ints
    """int32; `NOBODY` for keywords."""
    target: Ints
    """int32: what the family changes, such as a skill or the other person."""
    weight: Floats
    """float32: the skill's or keyword's weight after the edit; 0 for removals."""

    @classmethod
    def of(cls, op: ArrayLike, person: ArrayLike, target: ArrayLike, weight: ArrayLike) -> Self:
        """A table from columns, any of which may be one value for all rows."""
        columns = np.broadcast_arrays(*map(np.atleast_1d, (op, person, target, weight)))
        dtypes = (np.int8, np.int32, np.int32, np.float32)
        return cls(*(np.array(c, dtype).ravel() for c, dtype in zip(columns, dtypes, strict=True)))

    @classmethod
    def from_rows(cls, rows: Sequence[tuple[int, int, int, float]]) -> Self:
        return cls.of(*zip(*rows, strict=True)) if rows else cls.join([])

    @classmethod
    def join(cls, tables: Iterable[EditTable]) -> Self:
        parts = [cls.of([], [], [], []), *tables]
        names = ("op", "person", "target", "weight")
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))

    def __len__(self) -> int:
        return len(self.op)

    def __iter__(self) -> Iterator[Row]:
        return map(Row, *(column.tolist() for column in vars(self).values()), strict=True)

    def take(self, rows: Ints | Bools | slice) -> EditTable:
        return EditTable(self.op[rows], self.person[rows], self.target[rows], self.weight[rows])

    def among(self, ops: Iterable[int]) -> Bools:
        wanted = np.zeros(CODES, bool)
        wanted[list(ops)] = True
        return np.take(wanted, self.op)


@dataclass(frozen=True, eq=False)
class EditSets:
    """Set i is the table's rows `indices[offsets[i]:offsets[i + 1]]`, in no meaningful order."""

    table: EditTable
    offsets: Ints
    """int64, starting at 0."""
    indices: Ints
    """int32."""

    @classmethod
    def from_lists(cls, table: EditTable, sets: Sequence[Sequence[int] | Ints]) -> Self:
        indices = np.fromiter(chain.from_iterable(sets), np.int32)
        return cls(table, offsets_of([len(rows) for rows in sets]), indices)

    @classmethod
    def from_rows(cls, table: EditTable, rows: Ints) -> Self:
        """Sets of one size, from a (sets, size) matrix of table rows."""
        offsets = np.arange(len(rows) + 1, dtype=np.int64) * rows.shape[1]
        return cls(table, offsets, rows.astype(np.int32).ravel())

    @classmethod
    def single(cls, table: EditTable | None = None) -> Self:
        """One set that holds the whole table; with no table, the one empty set."""
        table = EditTable.join([]) if table is None else table
        return cls.from_lists(table, [range(len(table))])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def rows(self, number: int) -> Ints:
        return self.indices[self.offsets[number] : self.offsets[number + 1]]

    def edits(self, number: int) -> EditTable:
        return self.table.take(self.rows(number))

    def take(self, numbers: Ints) -> EditSets:
        return EditSets(self.table, *gather_runs(self.offsets, self.indices, numbers))

    def count(self, marked: Bools) -> Ints:
        """How many of the table's marked rows each set holds."""
        return np.diff(np.searchsorted(np.flatnonzero(marked[self.indices]), self.offsets))

    def compact(self) -> EditSets:
        """The same sets over only the rows they use, for sending to another process."""
        used, indices = np.unique(self.indices, return_inverse=True)
        return EditSets(self.table.take(used), self.offsets, indices.astype(np.int32))

    def flat(self) -> SetRows:
        numbers = np.repeat(np.arange(len(self), dtype=np.int64), np.diff(self.offsets))
        return SetRows(numbers, self.table.take(self.indices))


class SetRows(NamedTuple):
    """Edits with the number of the set that each belongs to, in any order."""

    sets: Ints
    """int64."""
    table: EditTable

    @classmethod
    def join(cls, parts: Sequence[SetRows]) -> SetRows:
        sets = np.concatenate([np.zeros(0, np.int64), *(part.sets for part in parts)])
        return cls(sets, EditTable.join(part.table for part in parts))

    def take(self, rows: Ints | Bools) -> SetRows:
        return SetRows(self.sets[rows], self.table.take(rows))

    def of(self, ops: Iterable[int]) -> SetRows:
        return self.take(self.table.among(ops))

    def by_set(self) -> Iterator[tuple[int, EditTable]]:
        """Of those that have any."""
        order = np.argsort(self.sets, kind="stable")
        numbers, starts = np.unique(self.sets[order], return_index=True)
        rows = np.split(order, starts[1:])
        return zip(numbers.tolist(), map(self.table.take, rows), strict=False)

    def gathered(self, count: int) -> EditSets:
        """As `count` sets, over a table of the distinct edits."""
        columns = list(vars(self.table).values())
        order = np.lexsort(columns)
        fresh = np.ones(len(order), bool)
        fresh[1:] = np.any([np.diff(column[order]) != 0 for column in columns], axis=0)
        rows = np.empty(len(order), np.int32)
        rows[order] = np.cumsum(fresh) - 1
        offsets = offsets_of(np.bincount(self.sets, minlength=count))
        return EditSets(
            self.table.take(order[fresh]), offsets, rows[np.argsort(self.sets, kind="stable")]
        )
