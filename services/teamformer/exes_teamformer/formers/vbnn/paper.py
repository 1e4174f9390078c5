"""The paper's recipe: Bayes by Backprop (Blundell et al.), with a sigmoid for each expert.

The paper gives the width, the activations, the optimiser and the objective, but not the rest.
"""

import math

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from exes_core.arrays import Array
from exes_core.progress import Progress
from exes_teamformer.formers.vbnn.examples import Batch, Examples
from exes_teamformer.formers.vbnn.posterior import SHARPNESS
from exes_teamformer.formers.vbnn.settings import VbnnSettings

LEAK = 0.0
_WIDTH, _STEPS, _RATE = 100, 2000, 0.001
_BATCHES_PER_EPOCH, _BATCH_SIZES, _RIVALS = 200, (32, 2048), 2500
_INITIAL_SPREAD, _INITIAL_SD = 0.1, 0.05


def fit(
    examples: Examples, settings: VbnnSettings, noise: torch.Generator, progress: Progress
) -> dict[str, Array]:
    network = _Network(examples, settings.hidden or _WIDTH, noise)
    parts = [part for weight in network.weights.values() for part in weight.parameters()]
    optimiser = torch.optim.Adam(parts, _RATE, fused=True)
    size = int(np.clip(len(examples) // _BATCHES_PER_EPOCH, *_BATCH_SIZES))
    steps = settings.steps or _STEPS
    for batch in examples.batches(steps, size, _RIVALS, noise.initial_seed(), progress):
        optimiser.zero_grad()
        network.loss(batch).backward()
        for weight in network.weights.values():
            weight.add_kl_gradient(1 / len(examples))
        optimiser.step()
    return network.arrays()


class Gaussian(nn.Module):
    """Weights with a spread each, and a standard normal prior."""

    def __init__(self, mean: Tensor) -> None:
        super().__init__()
        self.mean = nn.Parameter(mean)
        self.log_sd = nn.Parameter(torch.full_like(mean, math.log(_INITIAL_SD)))

    def draw(self, noise: torch.Generator) -> Tensor:
        unit = torch.randn(self.mean.shape, generator=noise, device=self.mean.device)
        return torch.addcmul(self.mean, self.log_sd.exp(), unit)

    @torch.no_grad()
    def add_kl_gradient(self, weight: float) -> None:
        """Of KL(posterior || prior), in closed form: autograd would take as long as the data."""
        assert self.mean.grad is not None and self.log_sd.grad is not None
        self.mean.grad.add_(self.mean, alpha=weight)
        self.log_sd.grad.add_((2 * self.log_sd).exp_(), alpha=weight).sub_(weight)


class _Network:
    def __init__(self, examples: Examples, width: int, noise: torch.Generator) -> None:
        self._noise, self._vectors = noise, examples.vectors

        def initial(*shape: int) -> Tensor:
            return _INITIAL_SPREAD * torch.randn(shape, generator=noise, device=noise.device)

        # Or the sigmoids would spend all of training on learning how rare membership is.
        bias = torch.logit(self._tensor(examples.members.sum(axis=0)) / (len(examples) + 1))
        if self._vectors is not None:
            bias = bias.new_zeros(len(self._vectors))
        self.weights = {
            "hidden": Gaussian(initial(examples.inputs.shape[1], width)),
            "hidden_bias": Gaussian(bias.new_zeros(width)),
            "output": Gaussian(initial(width, len(bias))),
            "output_bias": Gaussian(bias),
        }

    def loss(self, batch: Batch) -> Tensor:
        """The negative log likelihood of a batch, for each work, under one draw of the weights."""
        faced, counts, truth = map(
            self._tensor, (batch.faced, batch.stands_for, batch.members.toarray())
        )
        if self._vectors is None:
            logits = self._outputs(batch.inputs, faced)
            loss = functional.binary_cross_entropy_with_logits(
                logits, truth, counts, reduction="sum"
            )
            return loss / len(truth)
        target = functional.normalize(truth @ self._vectors[:, faced].T)
        error = functional.mse_loss(self._outputs(batch.inputs, None), target, reduction="sum")
        return error * SHARPNESS**2 / (2 * len(truth))

    def _outputs(self, inputs: csr_array, columns: Tensor | None) -> Tensor:
        drawn = {name: weight.draw(self._noise) for name, weight in self.weights.items()}
        indices, offsets, values = map(
            self._tensor, (inputs.indices, inputs.indptr[:-1], inputs.data)
        )
        summed = functional.embedding_bag(
            indices.long(), drawn["hidden"], offsets.long(), mode="sum", per_sample_weights=values
        )
        output, bias = drawn["output"], drawn["output_bias"]
        if columns is not None and len(columns) < len(bias):
            output, bias = output.index_select(1, columns), bias[columns]
        return torch.addmm(bias, functional.relu(summed + drawn["hidden_bias"]), output)

    def _tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self._noise.device)

    def arrays(self) -> dict[str, Array]:
        means = {name: weight.mean for name, weight in self.weights.items()}
        spreads = {f"{name}.sd": weight.log_sd.exp() for name, weight in self.weights.items()}
        return {name: values.detach().cpu().numpy() for name, values in (means | spreads).items()}
