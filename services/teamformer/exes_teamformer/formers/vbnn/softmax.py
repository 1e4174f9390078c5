"""The default recipe: experts compete for each work, and a step costs only what its batch touches.

Its settings were chosen on validation splits of the training works in `benchmarks.teams`.
"""

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag, leaky_relu

from exes_core.arrays import Array
from exes_core.progress import Progress
from exes_teamformer.formers.vbnn.examples import Batch, Examples
from exes_teamformer.formers.vbnn.posterior import SHARPNESS
from exes_teamformer.formers.vbnn.rows import GaussianRows, Prior
from exes_teamformer.formers.vbnn.settings import VbnnSettings

LEAK = 0.6
_WIDTHS, _MOST_WEIGHTS = (100, 768), 32_000_000
_EPOCHS, _STEPS = 8, (500, 4000)
_BATCHES_PER_EPOCH, _BATCH_SIZES, _RIVALS = 50, (32, 1024), 2048
_DROPOUT = 0.1
_HIDDEN, _OUTPUT, _BIAS = Prior(2.0, 0.3), Prior(3.0, 0.3), Prior(1.0, 0.01)
_HIDDEN_RATE, _OUTPUT_RATE, _BIAS_RATE = 0.5, 2.0, 0.05
_SHARING = 0.3
"""Each member of a team of n counts for n to the minus this, so large teams do not dominate."""


def fit(
    examples: Examples, settings: VbnnSettings, noise: torch.Generator, progress: Progress
) -> dict[str, Array]:
    size = int(np.clip(len(examples) // _BATCHES_PER_EPOCH, *_BATCH_SIZES))
    per_epoch = max(1, len(examples) // size)
    steps = settings.steps or int(np.clip(_EPOCHS * per_epoch, *_STEPS))
    network = _Network(examples, settings.hidden or _width(examples), noise)
    batches = examples.batches(steps, size, _RIVALS, noise.initial_seed(), progress)
    for step, batch in enumerate(batches):
        network.loss(batch).backward()
        for weights in network.weights.values():
            weights.step((step + 1) / per_epoch, 1 - step / steps)
    return network.arrays()


def _width(examples: Examples) -> int:
    """As wide as memory allows, since rare skills and experts blur together in a narrow layer."""
    inputs, experts = examples.inputs.shape[1], examples.members.shape[1]
    return int(np.clip(_MOST_WEIGHTS // (inputs + experts), *_WIDTHS))


class _Network:
    """Each sum of Gaussian weights is drawn in place of the weights, which is far cheaper."""

    def __init__(self, examples: Examples, width: int, noise: torch.Generator) -> None:
        self._noise, self._vectors = noise, examples.vectors
        # Products in bfloat16 are several times quicker where the CPU has it, and slower if not.
        quick = noise.device.type == "cpu" and get_host_cpu_features().get("avx512bf16")
        self._product_type = torch.bfloat16 if quick else torch.float32
        works = self._tensor(examples.members.sum(axis=0))
        bias = torch.log(works / works.mean()) / 4
        if self._vectors is not None:
            bias = bias.new_zeros(len(self._vectors))
        drawn = self._normal(examples.inputs.shape[1], width).mul_(_HIDDEN.length / width**0.5)
        self.weights = {
            "hidden": GaussianRows(drawn, _HIDDEN, _HIDDEN_RATE),
            "hidden_bias": GaussianRows(bias.new_zeros(1, width), _HIDDEN, _BIAS_RATE),
            "output": GaussianRows(bias.new_zeros(len(bias), width), _OUTPUT, _OUTPUT_RATE),
            "output_bias": GaussianRows(bias[:, None], _BIAS, _BIAS_RATE),
        }

    def loss(self, batch: Batch) -> Tensor:
        """The negative log likelihood of the batch's members, under one draw."""
        hidden, faced = self._hidden(batch.inputs), self._tensor(batch.faced)
        counts = self._tensor(batch.stands_for).log()
        if self._vectors is None:
            logits = self._outputs(hidden, faced, counts)
        else:
            outputs = self._outputs(hidden, self._tensor(np.arange(len(self._vectors))), 0)
            logits = torch.addmm(counts, SHARPNESS * outputs.float(), self._vectors[:, faced])
        works, members = batch.members.nonzero()
        shares = np.diff(batch.members.indptr).astype(np.float32)[works] ** -_SHARING
        found = logits.log_softmax(1)[self._tensor(works), self._tensor(members)]
        return -found.float() @ self._tensor(shares)

    def _hidden(self, inputs: csr_array) -> Tensor:
        used, places = map(self._tensor, np.unique(inputs.indices, return_inverse=True))
        offsets, values = self._tensor(inputs.indptr[:-1]).long(), self._tensor(inputs.data)
        # torch's own dropout would draw from the global generator.
        kept = torch.rand(values.shape, generator=self._noise, device=values.device) >= _DROPOUT
        values = values * kept / (1 - _DROPOUT)

        def summed(rows: Tensor, by: Tensor) -> Tensor:
            return embedding_bag(places, rows, offsets, mode="sum", per_sample_weights=by)

        weights, bias, only = self.weights["hidden"], self.weights["hidden_bias"], used.new_zeros(1)
        mean = summed(weights.read(used.long()), values) + bias.read(only.long())
        variance = summed(weights.variances(used)[:, None], values**2) + bias.variances(only)
        return leaky_relu(mean.addcmul(variance.sqrt(), self._normal(*mean.shape)), LEAK)

    def _outputs(self, hidden: Tensor, rows: Tensor, shift: Tensor | float) -> Tensor:
        """A batch shares each output's draw, so the noise can ride in the one product."""
        weights, bias = self.weights["output"], self.weights["output_bias"]
        spread, bias_spread = (
            each.variances(rows).sqrt() * self._normal(len(rows)) for each in (weights, bias)
        )
        lengths = torch.linalg.vector_norm(hidden, dim=1, keepdim=True)
        kind = self._product_type
        left = torch.cat([hidden.to(kind), lengths.to(kind)], 1)
        right = torch.cat([weights.read(rows).to(kind), spread[:, None].to(kind)], 1)
        return torch.addmm((bias.read(rows)[:, 0] + bias_spread + shift).to(kind), left, right.T)

    def _normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self._noise, device=self._noise.device)

    def _tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self._noise.device)

    def arrays(self) -> dict[str, Array]:
        arrays = {}
        for name, weights in self.weights.items():
            spreads = weights.variances(slice(None)).sqrt()[:, None]
            for key, rows in ((name, weights.mean), (f"{name}.sd", spreads)):
                laid = rows.T if name == "output" else rows.flatten() if "bias" in name else rows
                arrays[key] = laid.contiguous().cpu().numpy()
        return arrays
