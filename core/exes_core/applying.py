"""Apply one set of edits the plain way, by building a new network and query."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array, csr_array

from exes_core.arrays import Floats, Ints, canonical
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
    if not len(rows):
        return matrix

    def cells(data: Floats) -> csr_array:
        return coo_array((data, (rows, columns)), shape=matrix.shape).tocsr()

    # Clearing first keeps the new value exact; adding a difference would round.
    return canonical(matrix - cells(matrix[rows, columns]) + cells(values))
