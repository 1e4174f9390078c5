"""A Gaussian posterior over a matrix, of which each step reads and updates only a few rows.

The means descend the free energy by Adagrad, with one rate for each row. The spreads need no
descent: the free energy is least where precision is the prior's plus the likelihood's curvature
over the KL weight, and Adagrad's sum of squared gradients estimates that curvature.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

_DAMPING = 0.1
"""Or a row's first step would be as long for a faint gradient as for a strong one."""


@dataclass(frozen=True)
class Prior:
    length: float
    """A row's expected length, so that nothing needs tuning again for another width."""
    kl_weight: float
    """Of the mean KL divergence of a row's weights, against the likelihood of all works."""


class GaussianRows:
    def __init__(self, mean: Tensor, prior: Prior, rate: float) -> None:
        self.mean, self._prior, self._rate = mean, prior, rate
        self._squares = mean.new_zeros(len(mean))
        self._updated = mean.new_zeros(len(mean))
        self._epochs = 0.0

    def read(self, rows: Tensor) -> Tensor:
        """The means of these rows, whose gradient the next `step` follows."""
        self._rows, self._read = rows, self.mean.index_select(0, rows).requires_grad_()
        return self._read

    def variances(self, rows: Tensor | slice) -> Tensor:
        """Of each weight in a row. A row with little evidence stays near the prior."""
        curvature = self._squares[rows] / max(1.0, self._epochs)
        precision = self._prior.length**-2 + curvature / self._prior.kl_weight
        return 1 / (self.mean.shape[1] * precision)

    def step(self, epochs: float, pace: float) -> None:
        """After `epochs` passes over the works, at `pace` times the learning rate."""
        rows, mean, gradient = self._rows, self._read.detach(), self._read.grad
        assert gradient is not None
        self._squares[rows] += torch.linalg.vector_norm(gradient, dim=1) ** 2
        rates = pace * self._rate * (self._squares[rows] + _DAMPING).rsqrt()
        # The KL term's pull for all the steps that passed these rows by.
        pull = (epochs - self._updated[rows]) * self._prior.kl_weight / self._prior.length**2
        mean.addcmul_(gradient, -rates[:, None]).div_(1 + (rates * pull)[:, None])
        self.mean.index_copy_(0, rows, mean)
        self._updated[rows] = self._epochs = epochs
