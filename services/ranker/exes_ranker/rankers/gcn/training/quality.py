"""How well a ranker finds the members of works that it has not seen."""

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import Ints
from exes_core.edits import ADD_KEYWORD, NOBODY, EditSets, EditTable
from exes_core.inquiry import Inquiry, Query
from exes_core.probes import Probes
from exes_core.systems import System


def first_found(ranker: System, queries: csr_array, k: int) -> Ints:
    """(queries, k). Each query is asked as keywords added to an empty one, all in one batch."""
    table = EditTable.of(ADD_KEYWORD, NOBODY, queries.indices, queries.data)
    rows = np.arange(queries.nnz, dtype=np.int32)
    sets = EditSets(table, queries.indptr.astype(np.int64), rows)
    return ranker.probe(Inquiry(Query(())), Probes.about([], sets, top=k)).listed


def recall(listed: Ints, members: csr_array) -> float:
    """The share of a work's members who are listed for it, averaged over works."""
    works = np.repeat(np.arange(len(listed)), np.diff(members.indptr))
    found = (listed[works] == members.indices[:, None]).any(axis=1)
    return float((found / np.diff(members.indptr)[works]).sum() / len(listed))
