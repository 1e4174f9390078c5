"""The collaborations that begin or end when people are taken off works."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import row_of, values_at
from exes_core.edits.collaborations.operations import ADD_COLLABORATION, REMOVE_COLLABORATION
from exes_core.edits.table import EditTable, SetRows
from exes_core.network import Network


def collaboration_changes(network: Network, removals: SetRows) -> SetRows:
    """Two people collaborate while they share a work that is not too large. So a removal can also
    begin collaborations, by bringing a work down to that size."""
    assert network.origin is not None and network.works is not None
    works, most = network.works, network.origin.recipe.max_members
    leaving: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for number, edit in zip(removals.sets.tolist(), removals.table, strict=True):
        leaving[number, edit.target].append(edit.person)
    departures: dict[tuple[int, ...], int] = {}
    which = [departures.setdefault((w, *gone), len(departures)) for (_, w), gone in leaving.items()]
    effects = np.array(
        [
            (number, *effect)
            for (work, *gone), number in departures.items()
            for effect in _effects(row_of(works.members, work).tolist(), gone, most)
        ],
        np.int64,
    ).reshape(-1, 4)
    pairs, pair_of = np.unique(effects[:, 1:3], axis=0, return_inverse=True)
    by_departure = csr_array(
        (effects[:, 3], (effects[:, 0], pair_of)), (len(departures), len(pairs))
    )
    sets = np.array([number for number, _ in leaving], np.int64)
    of_sets = csr_array(
        (np.ones(len(sets), int), (sets, which)), (sets.max(initial=0) + 1, len(departures))
    )
    changes = (of_sets @ by_departure).tocoo()

    one, other = pairs.T
    small = np.diff(works.members.indptr) <= most
    before = (works.of_people[one].multiply(works.of_people[other]) @ small)[changes.col]
    derived = values_at(network.origin.collaborations, one, other)[changes.col] == 0
    linked = before + changes.data > 0
    kept = derived & (linked != (before > 0))
    op, pair = np.where(linked[kept], ADD_COLLABORATION, REMOVE_COLLABORATION), changes.col[kept]
    edits = EditTable.of(op, one[pair], other[pair], linked[kept])
    return SetRows(changes.row[kept].astype(np.int64), edits)


def _effects(members: list[int], gone: list[int], most: int) -> Iterator[tuple[int, int, int]]:
    """Pairs, each with how the count of the small works that they share changes."""
    rest = [member for member in members if member not in gone]
    if len(members) <= most:
        yield from (
            (*pair, -1) for pair in combinations(members, 2) if not set(gone).isdisjoint(pair)
        )
    elif len(rest) <= most:
        yield from ((*pair, 1) for pair in combinations(rest, 2))
