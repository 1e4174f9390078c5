"""Row vectors, dense when trained and sparse when read straight off the network."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array, diags_array

from exes_core.arrays import Floats

type Vectors = Floats | csr_array


def dense(vectors: Vectors) -> Floats:
    return np.asarray(vectors.toarray() if isinstance(vectors, csr_array) else vectors)


def unit_rows(vectors: Vectors) -> Vectors:
    """Rows of zeros stay zero."""
    norms = np.sqrt((vectors * vectors).sum(axis=1))
    return diags_array((1 / np.maximum(norms, 1e-12)).astype(np.float32)) @ vectors


def held(matrix: csr_array) -> csr_array:
    """Ones in place of weights."""
    return matrix.sign()


def carried_rows(vectors: Floats, old_rows: Iterable[int | None], related: csr_array) -> Floats:
    """Reuse each row's old vector. A new row gets the mean of the rows that it is `related` to."""
    rows = np.array([-1 if row is None else row for row in old_rows], np.int64)
    known = rows >= 0
    carried = np.where(known[:, None], vectors[rows], np.float32(0))
    newcomers = related[np.flatnonzero(~known)]
    carried[~known] = newcomers @ carried / np.maximum(newcomers @ known, 1)[:, None]
    return carried
