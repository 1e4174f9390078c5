"""Fit the posterior to past works, by minimising the variational free energy."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional

from exes_core.arrays import Floats, Ints
from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_core.progress import Progress
from exes_core.ranking.scores import first_ranked
from exes_core.torch_runtime import device_named, steady_torch
from exes_teamformer.formers.vbnn.network import BayesianNetwork
from exes_teamformer.formers.vbnn.posterior import SHARPNESS, encoded
from exes_teamformer.formers.vbnn.settings import RECIPES, Recipe, VbnnSettings

MOST_EXPERTS = 100_000
_MOST_WEIGHTS = 6_000_000
_BATCH_SIZES = (32, 2048)
_RIVALS = 2500
"""With more experts than this, a batch's own members face a sample of the rest."""
_LOG_SD_RATE = 0.01


@dataclass(frozen=True)
class Examples:
    inputs: csr_array
    members: csr_array
    """(works, experts)"""
    vectors: Tensor | None
    """(dimensions, experts), where the output layer is a Doc2Vec vector."""


def train(network: Network, settings: VbnnSettings, seed: int, progress: Progress) -> Bundle:
    device, recipe = device_named(settings.device), RECIPES[settings.recipe]
    skills, members, experts = _useful_works(network)
    uses = skills.sum(axis=0)
    rarity = 1 + np.log((1 + skills.shape[0]) / (1 + uses)) if recipe.softmax else 1
    model = Bundle(
        {"rarity": (rarity * (uses > 0)).astype(np.float32), "experts": experts},
        {"softmax": recipe.softmax, "team_size": members.nnz / members.shape[0]},
    )
    model.meta |= {"settings": settings.model_dump(), "seed": seed, "leak": recipe.leak}
    if "doc2vec" in (skills_in := settings.skills_in or recipe.skills_in, settings.experts_out):
        from exes_teamformer.formers.vbnn.doc2vec import word_vectors

        if skills_in == "doc2vec":
            model.arrays["skill_vectors"] = word_vectors(skills, seed, progress.part(0, 0.1))
        if settings.experts_out == "doc2vec":
            vectors = word_vectors(members, seed, progress.part(0.1, 0.2))
            model.arrays["expert_vectors"] = np.ascontiguousarray(vectors.T)
        progress = progress.part(0.2, 1)
    dense = model.arrays.get("expert_vectors")
    examples = Examples(
        encoded(skills, model), members, None if dense is None else torch.tensor(dense).to(device)
    )
    affordable = _MOST_WEIGHTS // (examples.inputs.shape[1] + len(experts))
    hidden = settings.hidden or min(recipe.hidden, max(100, min(affordable, len(experts))))
    recipe = replace(recipe, hidden=hidden, steps=settings.steps or recipe.steps)
    with steady_torch():
        model.arrays |= _fit(examples, recipe, device, seed, progress).arrays()
    return model


def _useful_works(network: Network) -> tuple[csr_array, csr_array, Ints]:
    """The skills and members of the works that have both, and the people who count as experts."""
    assert network.works is not None
    skills, members = network.works.skills, network.works.members
    activity = (np.diff(skills.indptr) > 0) @ members
    experts = np.sort(first_ranked(activity, activity > 0, MOST_EXPERTS)).astype(np.int32)
    members = members[:, experts]
    useful = (np.diff(skills.indptr) > 0) & (np.diff(members.indptr) > 0)
    return skills[useful], members[useful], experts


def _fit(
    examples: Examples, recipe: Recipe, device: torch.device, seed: int, progress: Progress
) -> BayesianNetwork:
    rng, noise = np.random.default_rng(seed), torch.Generator(device).manual_seed(seed)
    works, inputs = examples.inputs.shape
    bias = _initial_bias(examples, recipe).to(device)
    network = BayesianNetwork(inputs, recipe.hidden, bias, recipe, noise)
    optimiser = _adam(network, recipe)
    final = 0.0 if recipe.softmax else 1.0
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, final, recipe.steps)
    batches = _batches(works, recipe, rng)
    for step in range(recipe.steps):
        progress.report("training vbnn", step / recipe.steps)
        optimiser.zero_grad()
        _loss(network, examples, next(batches), recipe, rng).backward()
        for weight in network.weights.values():
            weight.add_kl_gradient(recipe.kl_weight / works)
        optimiser.step()
        schedule.step()
    return network


def _initial_bias(examples: Examples, recipe: Recipe) -> Tensor:
    if examples.vectors is not None:
        return torch.zeros(len(examples.vectors))
    works = torch.tensor(examples.members.sum(axis=0))
    if recipe.softmax:
        return torch.log(works / works.mean()) / 2
    # Or the sigmoids would spend all of training on learning how rare membership is.
    return torch.logit(works / (examples.members.shape[0] + 1))


def _adam(network: BayesianNetwork, recipe: Recipe) -> torch.optim.Adam:
    first, second = recipe.learning_rates
    groups = [
        {"params": [weight.mean], "lr": first if name == "hidden" else second}
        for name, weight in network.weights.items()
    ]
    log_sds = [weight.log_sd for weight in network.weights.values()]
    groups.append({"params": log_sds, "lr": _LOG_SD_RATE if recipe.softmax else second})
    return torch.optim.Adam(groups, fused=True)


def _batches(works: int, recipe: Recipe, rng: np.random.Generator) -> Iterator[Ints]:
    size = int(np.clip(works // recipe.batches_per_epoch, *_BATCH_SIZES))
    while True:
        yield from np.array_split(rng.permutation(works), max(1, works // size))


def _loss(
    network: BayesianNetwork,
    examples: Examples,
    rows: Ints,
    recipe: Recipe,
    rng: np.random.Generator,
) -> Tensor:
    """The negative log likelihood of a batch, for each work."""
    inputs, members, vectors = examples.inputs[rows], examples.members[rows], examples.vectors
    faced, stands_for = _faced(members, rng)
    columns, counts, truth = map(network.tensor, (faced, stands_for, members[:, faced].toarray()))
    if vectors is None:
        logits = network(inputs, None if len(faced) == members.shape[1] else columns)
    elif recipe.softmax:
        logits = SHARPNESS * network(inputs, None) @ vectors[:, columns]
    else:
        target = functional.normalize(truth @ vectors[:, columns].T)
        error = functional.mse_loss(network(inputs, None), target, reduction="sum")
        return error * SHARPNESS**2 / (2 * len(rows))
    if recipe.softmax:
        return functional.cross_entropy(logits + counts.log(), truth / truth.sum(1, keepdim=True))
    summed = functional.binary_cross_entropy_with_logits(logits, truth, counts, reduction="sum")
    return summed / len(rows)


def _faced(members: csr_array, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """The experts that a batch is scored against, and how many each of them stands for."""
    own = np.unique(members.indices)
    rest = np.setdiff1d(np.arange(members.shape[1]), own)
    rivals = rest if len(rest) <= _RIVALS else rng.choice(rest, _RIVALS, replace=False)
    faced = np.union1d(own, rivals)
    stands_for = np.where(np.isin(faced, own), 1, len(rest) / max(1, len(rivals)))
    return faced, stands_for.astype(np.float32)
