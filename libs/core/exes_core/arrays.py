"""Array types shared by all packages, and the containers built from them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


def offsets_of(sizes: Ints | Sequence[int]) -> Ints:
    """The `len(sizes) + 1` boundaries of consecutive runs with these sizes."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def gather_runs(offsets: Ints, values: Array, rows: Ints) -> tuple[Ints, Array]:
    """Offsets and values of the chosen runs of a ragged array, in the order of `rows`."""
    sizes = offsets[rows + 1] - offsets[rows]
    gathered = offsets_of(sizes)
    return gathered, values[
        np.repeat(offsets[rows] - gathered[:-1], sizes) + np.arange(gathered[-1])
    ]


def canonical(matrix: Any) -> csr_array:
    """A sparse matrix in the one form that kernels take: sorted int32 indices, float32 values."""
    result = csr_array(matrix, dtype=np.float32, copy=True)
    result.sum_duplicates()
    result.eliminate_zeros()
    result.indices = result.indices.astype(np.int32, copy=False)
    result.indptr = result.indptr.astype(np.int32, copy=False)
    return result


@dataclass(frozen=True, eq=False)
class Texts(Sequence[str]):
    """Strings held as UTF-8 in two arrays, so that a million names map from disk at once."""

    utf8: Array
    offsets: Ints

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        encoded = [string.encode() for string in strings]
        return cls(
            np.frombuffer(b"".join(encoded), np.uint8), offsets_of([len(e) for e in encoded])
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | np.integer[Any] | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        row = range(len(self))[index]
        return self.utf8[self.offsets[row] : self.offsets[row + 1]].tobytes().decode()

    @classmethod
    def blank(cls, count: int) -> Self:
        return cls(np.zeros(0, np.uint8), np.zeros(count + 1, np.int64))

    def to_arrow(self) -> Any:
        """Without copying."""
        import pyarrow as pa

        buffers = map(pa.py_buffer, (self.offsets, self.utf8))
        return pa.LargeStringArray.from_buffers(len(self), *buffers)

    def take(self, rows: Ints) -> Texts:
        if not len(self.utf8):
            return self.blank(len(rows))
        # Arrow copies text by text. NumPy would need eight bytes of index for each byte.
        _, offsets, utf8 = self.to_arrow().take(rows).buffers()
        bounds = np.frombuffer(offsets, np.int64, len(rows) + 1)
        return Texts(np.frombuffer(utf8 or b"", np.uint8, bounds[-1]), bounds)

    def equals(self, other: Texts) -> bool:
        return np.array_equal(self.offsets, other.offsets) and np.array_equal(self.utf8, other.utf8)

    def __iter__(self) -> Iterator[str]:
        raw = self.utf8.tobytes()
        return (raw[start:end].decode() for start, end in pairwise(self.offsets.tolist()))


def with_cells(matrix: csr_array, rows: Ints, columns: Ints, values: Floats) -> csr_array:
    """A canonical matrix with some distinct cells overwritten, where 0 clears one.

    It splices the arrays, which takes a fraction of the time of sparse arithmetic.
    """
    if not len(rows):
        return matrix
    order = np.lexsort((columns, rows))
    rows, columns, values = rows[order], columns[order], values[order]
    at, present = _places(matrix, rows, columns)
    data = matrix.data.astype(np.float32)
    data[at[present]] = values[present]
    new = ~present
    grown = offsets_of(np.bincount(rows[new], minlength=matrix.shape[0]))
    parts = (
        np.insert(data, at[new], values[new]),
        np.insert(matrix.indices, at[new], columns[new]).astype(np.int32, copy=False),
        (matrix.indptr + grown).astype(np.int32),
    )
    edited = csr_array(parts, shape=matrix.shape)
    edited.eliminate_zeros()
    return edited


def _places(matrix: csr_array, rows: Ints, columns: Ints) -> tuple[Ints, Bools]:
    """Where each cell is, or would go, among the matrix's entries, and whether it is there."""
    touched, row_of = np.unique(rows, return_inverse=True)
    offsets, held = gather_runs(matrix.indptr, matrix.indices, touched)
    width = matrix.shape[1]
    keys = np.repeat(np.arange(len(touched)), np.diff(offsets)) * width + held
    wanted = row_of * width + columns
    found = np.searchsorted(keys, wanted)
    return matrix.indptr[rows] + found - offsets[row_of], np.append(keys, -1)[found] == wanted


def row_of(matrix: csr_array, row: int) -> Ints:
    columns: Ints = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
    return columns


def values_at(matrix: csr_array, rows: Ints, columns: Ints) -> Floats:
    """SciPy answers an empty request with a sparse array."""
    return np.asarray(matrix[rows, columns]) if len(rows) else np.zeros(0, matrix.dtype)
