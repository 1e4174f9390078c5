"""The torch network, with a Gaussian for every weight (Bayes by Backprop, Blundell et al.)."""

import math

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, leaky_relu

from exes_core.arrays import Array
from exes_teamformer.formers.vbnn.settings import Recipe

_INITIAL_SD = 0.05  # Of the prior's spread.


class Gaussian(nn.Module):
    def __init__(self, mean: Tensor, prior_spread: float) -> None:
        super().__init__()
        self.prior_spread, self.mean = prior_spread, nn.Parameter(mean)
        self.log_sd = nn.Parameter(torch.full_like(mean, math.log(_INITIAL_SD * prior_spread)))

    def draw(self, noise: torch.Generator) -> Tensor:
        unit = torch.randn(self.mean.shape, generator=noise, device=self.mean.device)
        return torch.addcmul(self.mean, self.log_sd.exp(), unit)

    @torch.no_grad()
    def add_kl_gradient(self, weight: float) -> None:
        """Of KL(posterior || prior), in closed form: autograd would take as long as the data."""
        assert self.mean.grad is not None and self.log_sd.grad is not None
        pull = weight / self.prior_spread**2
        self.mean.grad.add_(self.mean, alpha=pull)
        self.log_sd.grad.add_((2 * self.log_sd).exp_(), alpha=pull).sub_(weight)


class BayesianNetwork(nn.Module):
    def __init__(
        self, inputs: int, hidden: int, output_bias: Tensor, recipe: Recipe, noise: torch.Generator
    ) -> None:
        super().__init__()
        self._noise, self._dropouts, self._leak = noise, recipe.dropouts, recipe.leak
        (first, second), (first_prior, second_prior) = recipe.initial_spreads, recipe.prior_spreads

        def normal(*shape: int) -> Tensor:
            return torch.randn(shape, generator=noise, device=output_bias.device)

        self.weights = {
            "hidden": Gaussian(first * normal(inputs, hidden), first_prior),
            "hidden_bias": Gaussian(0 * normal(hidden), first_prior),
            "output": Gaussian(second * normal(hidden, len(output_bias)), second_prior),
            "output_bias": Gaussian(output_bias, 1.0),
        }

    def forward(self, inputs: csr_array, columns: Tensor | None) -> Tensor:
        """The outputs, or just those `columns`, under one draw of the weights."""
        drawn = {name: weight.draw(self._noise) for name, weight in self.weights.items()}
        indices, offsets, values = map(
            self.tensor, (inputs.indices, inputs.indptr[:-1], inputs.data)
        )
        values = self._drop(values, self._dropouts[0])
        summed = embedding_bag(
            indices.long(), drawn["hidden"], offsets.long(), mode="sum", per_sample_weights=values
        )
        hidden = self._drop(
            leaky_relu(summed + drawn["hidden_bias"], self._leak), self._dropouts[1]
        )
        output, bias = drawn["output"], drawn["output_bias"]
        if columns is not None:
            output, bias = output.index_select(1, columns), bias[columns]
        return torch.addmm(bias, hidden, output)

    def tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self._noise.device)

    def _drop(self, values: Tensor, share: float) -> Tensor:
        """torch's own dropout would draw from the global generator."""
        kept = torch.rand(values.shape, generator=self._noise, device=values.device) >= share
        return values * kept / (1 - share)

    def arrays(self) -> dict[str, Array]:
        means = {name: weight.mean for name, weight in self.weights.items()}
        spreads = {f"{name}.sd": weight.log_sd.exp() for name, weight in self.weights.items()}
        return {name: values.detach().cpu().numpy() for name, values in (means | spreads).items()}
