"""Training examples: works as queries, each against a network that was derived without it.

In the full network a work's words are in its members' skills and its team is in the graph. A model
trained there learns to look for those traces, which no new query has left.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array, diags_array, eye_array
from torch import Tensor

from exes_core.arrays import Floats, Ints, canonical
from exes_core.network import Network
from exes_ingest.building import Split
from exes_ranker.engine.encoding import squared_levels, with_values
from exes_ranker.engine.formulas import focus_of, reach_of
from exes_ranker.engine.weights import damped_levels
from exes_ranker.rankers.gcn.skills import rarity_of, renumbering
from exes_ranker.rankers.gcn.training.model import Batch, sparse_tensor

_WORKS_PER_STEP = 1024
_OTHERS_PER_STEP = 1000


def in_skills_of(network: Network, split: Split) -> Split:
    """The split with the network's skill numbers, less the works that then ask for nothing."""
    moving = renumbering(split.train, network)
    queries = canonical(split.queries @ moving)
    asking = np.flatnonzero(np.diff(queries.indptr))
    skills = canonical(split.train.skills @ moving)
    train = replace(
        split.train, skills=skills, skill_names=network.skill_names, works=None, origin=None
    )
    return Split(train, queries[asking], split.members[asking])


@dataclass(frozen=True)
class Fold:
    levels: Tensor
    focused: csr_array
    spreading: csr_array
    propagation: Tensor
    rarity: Floats
    queries: csr_array
    members: csr_array

    @classmethod
    def of(cls, split: Split, usual_weight: float, device: torch.device) -> Self:
        skills, links = split.train.skills, split.train.collaborations
        levels = with_values(skills, damped_levels(skills.data, usual_weight))
        focused = canonical(diags_array(focus_of(squared_levels(levels), 1.0)) @ levels)
        reach = diags_array(reach_of(np.diff(links.indptr)))
        spreading = canonical(reach @ links @ reach)
        propagation = sparse_tensor(canonical(spreading + eye_array(links.shape[0])), device)
        rarity = rarity_of(split.train)
        inputs = sparse_tensor(levels, device)
        return cls(inputs, focused, spreading, propagation, rarity, split.queries, split.members)

    def __len__(self) -> int:
        return int(self.queries.shape[0])

    def draw(self, rng: np.random.Generator) -> tuple[Batch, Tensor, Tensor]:
        """A batch, each query's share for each candidate, and the log of how many people each
        candidate stands for."""
        device = self.propagation.device
        works = rng.choice(len(self), min(len(self), _WORKS_PER_STEP), replace=False)
        queries, members = self.queries[works], self.members[works]
        candidates, stands_for = _candidates(members, rng)
        asked, keywords = np.unique(queries.indices, return_inverse=True)
        sizes = np.diff(queries.indptr)
        focused = self.focused[:, asked]

        def moved(array: Floats | Ints) -> Tensor:
            return torch.from_numpy(array).to(device)

        batch = Batch(
            levels=self.levels,
            propagation=self.propagation,
            candidates=moved(candidates),
            asked=moved(asked),
            rarity=moved(self.rarity[asked]),
            offsets=moved(queries.indptr[:-1].astype(np.int64)),
            keywords=moved(keywords),
            # Scaling a query leaves its ranking alone; here it evens out long and short ones.
            weights=moved(np.repeat(sizes.astype(np.float32) ** -0.5, sizes)),
            own=moved(focused[candidates].T.toarray(order="C")),
            nearby=moved((self.spreading[candidates] @ focused).T.toarray(order="C")),
        )
        shares = diags_array(1 / np.diff(members.indptr), dtype=np.float32) @ members[:, candidates]
        return batch, moved(shares.toarray()), moved(np.log(stands_for))


def _candidates(members: csr_array, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Every member, and a sample that stands for everyone else."""
    inside = np.unique(members.indices)
    others = np.setdiff1d(np.arange(members.shape[1]), inside, assume_unique=True)
    sample = rng.choice(others, min(len(others), _OTHERS_PER_STEP), replace=False)
    stands_for = np.repeat([1, len(others) / max(len(sample), 1)], [len(inside), len(sample)])
    return np.concatenate([inside, sample]), stands_for.astype(np.float32)
