"""Apply one set of edits the plain way, by building a new network and query."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import Bools, Floats, Ints, gather_runs, offsets_of
from exes_core.edits import COLLABORATION_OPS, KEYWORD_OPS, SKILL_OPS, EditTable, Op
from exes_core.inquiry import Keyword, Query
from exes_core.network import Network


def edited_network(network: Network, edits: EditTable) -> Network:
    skill = edits.take(edits.among(SKILL_OPS))
    link = edits.take(edits.among(COLLABORATION_OPS))
    if not len(skill) and not len(link):
        return network
    present = (link.op == Op.ADD_COLLABORATION).astype(np.float32)
    return replace(
        network,
        skills=with_cells(network.skills, skill.person, skill.target, skill.weight),
        collaborations=with_cells(
            network.collaborations,
            np.concatenate([link.person, link.target]),
            np.concatenate([link.target, link.person]),
            np.tile(present, 2),
        ),
    )


def edited_query(query: Query, edits: EditTable) -> Query:
    """Added keywords follow the asked ones, by skill number, whatever their order in the set."""
    keyword = edits.take(edits.among(KEYWORD_OPS))
    adding = keyword.op == Op.ADD_KEYWORD
    removed = set(keyword.target[~adding].tolist())
    added = sorted(
        zip(keyword.target[adding].tolist(), keyword.weight[adding].tolist(), strict=True)
    )
    kept = [asked for asked in query.keywords if asked.skill not in removed]
    return replace(query, keywords=(*kept, *(Keyword(skill, weight) for skill, weight in added)))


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
