"""Training data for link prediction: people's features, and randomly hidden collaborations."""

import numpy as np
from scipy.sparse import csr_array, hstack, triu
from scipy.sparse.csgraph import breadth_first_order

from exes_core.arrays import Bools, Ints, canonical
from exes_core.network import Network
from exes_core.works import Works
from exes_pruning.vectors import held, unit_rows

_MOST_PEOPLE = 30_000
"""Above this size, train on a connected subgraph, then apply the encoder to everyone."""
_MOST_PAIRS = 16_384
_MOST_MEMBERS = 50
_HIDDEN_SHARE = 0.15
_PERIODS = 16


def person_features(network: Network) -> csr_array:
    """Skills and, where there are works, when and how much each person worked."""
    blocks = [unit_rows(held(network.skills))]
    if (works := network.works) is not None:
        blocks.append(unit_rows((works.members.T @ _periods(works)).tocsr().sqrt()))
        blocks.append(_one_hot(np.log2(1 + works.members.sum(axis=0)).astype(int)))
    return canonical(hstack(blocks))


def _periods(works: Works) -> csr_array:
    """(works, periods), with about as many works in each. Undated works share the last."""
    ordered = np.sort(works.dates)
    return _one_hot(np.searchsorted(ordered, works.dates) * _PERIODS // len(works))


def _one_hot(columns: Ints) -> csr_array:
    return csr_array((np.ones(len(columns), np.float32), (np.arange(len(columns)), columns)))


class LinkExamples:
    """Pairs are (2, count) arrays of positions in `people`."""

    def __init__(self, network: Network) -> None:
        self.people = _training_people(network)
        self._pairs = np.stack(triu(network.collaborations[self.people][:, self.people]).nonzero())
        self._members = csr_array((0, len(self.people)), dtype=np.float32)
        if network.works is not None:
            members = network.works.members[:, self.people]
            sizes = np.diff(members.indptr)
            self._members = members[np.flatnonzero((sizes > 1) & (sizes <= _MOST_MEMBERS))]
        self._from_works = self._share_a_work(self._members)

    def draw(self, rng: np.random.Generator) -> tuple[Ints, Ints, Ints]:
        """Collaborations to show the encoder, others for it to predict, and random pairs.

        Whole works are hidden, as future ones are. Hiding single pairs would leave the rest of
        each work's clique in view, and teach only to close triangles.
        """
        shown = self._members[np.flatnonzero(rng.random(self._members.shape[0]) > _HIDDEN_SHARE)]
        by_chance = rng.random(self._pairs.shape[1]) > _HIDDEN_SHARE
        seen = np.where(self._from_works, self._share_a_work(shown), by_chance)
        seen[rng.integers(len(seen))] = False  # In a tiny network, chance may hide none.
        hidden = self._pairs[:, rng.permutation(np.flatnonzero(~seen))[:_MOST_PAIRS]]
        return self._pairs[:, seen], hidden, rng.integers(len(self.people), size=hidden.shape)

    def _share_a_work(self, members: csr_array) -> Bools:
        return np.asarray((members.T @ members)[*self._pairs] > 0)


def _training_people(network: Network) -> Ints:
    if network.n_people <= _MOST_PEOPLE:
        return np.arange(network.n_people)
    hub = np.diff(network.collaborations.indptr).argmax()
    reached = breadth_first_order(network.collaborations, hub, return_predecessors=False)
    return np.asarray(np.sort(reached[:_MOST_PEOPLE]), np.int64)
