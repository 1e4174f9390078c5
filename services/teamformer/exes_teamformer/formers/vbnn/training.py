"""Turn past works into examples, and have a recipe fit the posterior to them."""

import numpy as np
import torch
from scipy.sparse import csr_array

from exes_client.errors import BadInput
from exes_core.arrays import Ints
from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_core.optional import gensim_missing
from exes_core.progress import Progress
from exes_core.ranking.scores import first_ranked
from exes_core.torch_runtime import device_named, steady_torch
from exes_teamformer.formers.vbnn import paper, softmax
from exes_teamformer.formers.vbnn.examples import Examples
from exes_teamformer.formers.vbnn.posterior import encoded
from exes_teamformer.formers.vbnn.settings import VbnnSettings

MOST_EXPERTS = 100_000


def train(network: Network, settings: VbnnSettings, seed: int, progress: Progress) -> Bundle:
    device, competing = device_named(settings.device), settings.recipe == "softmax"
    fit, leak = (softmax.fit, softmax.LEAK) if competing else (paper.fit, paper.LEAK)
    skills_in = settings.skills_in or ("occurrence" if competing else "doc2vec")
    skills, members, experts = _useful_works(network)
    uses = skills.sum(axis=0)
    rarity = 1 + np.log((1 + skills.shape[0]) / (1 + uses)) if competing else 1
    model = Bundle(
        {"rarity": (rarity * (uses > 0)).astype(np.float32), "experts": experts},
        {"softmax": competing, "team_size": members.nnz / members.shape[0]},
    )
    model.meta |= {"settings": settings.model_dump(), "seed": seed, "leak": leak}
    if "doc2vec" in (skills_in, settings.experts_out):
        if advice := gensim_missing():
            raise BadInput(f"Doc2Vec is not available. {advice}")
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
    with steady_torch():
        model.arrays |= fit(examples, settings, torch.Generator(device).manual_seed(seed), progress)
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
