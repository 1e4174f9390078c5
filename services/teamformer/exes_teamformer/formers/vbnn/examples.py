"""The past works that both recipes learn from, a batch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
from scipy.sparse import csr_array
from torch import Tensor

from exes_core.arrays import Floats, Ints
from exes_core.progress import Progress


@dataclass(frozen=True)
class Batch:
    inputs: csr_array
    faced: Ints
    """The batch's own members, and a sample of the other experts."""
    stands_for: Floats
    """How many experts each of those stands for."""
    members: csr_array
    """(works, faced)"""


@dataclass(frozen=True)
class Examples:
    inputs: csr_array
    members: csr_array
    """(works, experts)"""
    vectors: Tensor | None
    """(dimensions, experts), where the output layer is a Doc2Vec vector."""

    def __len__(self) -> int:
        return int(self.inputs.shape[0])

    def batches(
        self, steps: int, size: int, rivals: int, seed: int, progress: Progress
    ) -> Iterator[Batch]:
        rng, per_epoch = np.random.default_rng(seed), max(1, len(self) // size)
        epochs = (np.array_split(rng.permutation(len(self)), per_epoch) for _ in count())
        for step, rows in enumerate(islice((rows for epoch in epochs for rows in epoch), steps)):
            progress.report("training vbnn", step / steps)
            members = self.members[rows]
            faced, stands_for = _faced(members, rivals, rng)
            yield Batch(self.inputs[rows], faced, stands_for, members[:, faced])


def _faced(members: csr_array, most: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    own = members.sum(axis=0) > 0
    rest = np.flatnonzero(~own)
    rivals = rest if len(rest) <= most else rng.choice(rest, most, replace=False)
    faced = np.union1d(np.flatnonzero(own), rivals)
    return faced, np.where(own[faced], 1, len(rest) / max(1, len(rivals))).astype(np.float32)
