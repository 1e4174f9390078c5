"""Train on most works, compare with `match` on the rest, then learn from those as well."""

import numpy as np

from exes_core.arrays import Ints
from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_core.progress import Progress
from exes_core.resolving import resolve_k
from exes_core.torch_runtime import device_named, steady_torch
from exes_ingest.building import Split, hold_out
from exes_ranker.engine.ranker import BuiltInRanker
from exes_ranker.rankers.gcn.definition import GcnSettings
from exes_ranker.rankers.gcn.encoding import gcn_encoding
from exes_ranker.rankers.gcn.skills import rarity_of
from exes_ranker.rankers.gcn.training.fitting import fit
from exes_ranker.rankers.gcn.training.folds import Fold, in_skills_of
from exes_ranker.rankers.gcn.training.model import Gcn
from exes_ranker.rankers.gcn.training.quality import first_found, recall
from exes_ranker.rankers.gcn.training.sampling import sampled
from exes_ranker.rankers.match.encoding import match_encoding

_FOLDS = 8
_HELD_ONE_IN = 10
_MOST_WORKS_SCORED = 10_000
_LAST_STEPS = 0.25  # Of `steps`, at this share of the learning rate too.


def train(network: Network, settings: GcnSettings, seed: int, progress: Progress) -> Bundle:
    device, rng = device_named(settings.device), np.random.default_rng(seed)
    progress.report("Holding out works", 0.0)
    part = sampled(network, settings.most_people, rng)
    split = hold_out(part, _dealt(part, _HELD_ONE_IN, rng) == 0)
    held, usual_weight = in_skills_of(network, split), split.train.usual_weight
    with steady_torch():
        folds, dealt = [], _dealt(split.train, _FOLDS, rng)
        for number in np.unique(dealt):
            progress.report("Holding out works", 0.15 * number / _FOLDS)
            inner = in_skills_of(network, hold_out(split.train, dealt == number))
            folds.append(Fold.of(inner, usual_weight, device))

        model = Gcn(network.n_skills, settings.hidden, settings.embedding, rng).to(device)
        rate, prior = settings.learning_rate, settings.prior
        fit(model, folds, settings.steps, rate, prior, rng, progress.part(0.15, 0.75))
        progress.report("Comparing gcn with match", 0.75)
        metrics = _compared(held, _bundle(model, held.train, usual_weight))

        # The held-out works come up twice a round, since the others have had their turns.
        last = Fold.of(held, usual_weight, device)
        folds = [last, *folds[: _FOLDS // 2], last, *folds[_FOLDS // 2 :]]
        steps = int(np.ceil(settings.steps * _LAST_STEPS))
        fit(model, folds, steps, rate * _LAST_STEPS, prior, rng, progress.part(0.8, 0.95))
    progress.report("Encoding people", 0.95)
    bundle = _bundle(model, network, usual_weight)
    bundle.meta |= {"metrics": metrics, "settings": settings.model_dump(), "seed": seed}
    return bundle


def _dealt(network: Network, hands: int, rng: np.random.Generator) -> Ints:
    """A hand for each work. Those that name skills are dealt first, so each hand gets its share."""
    assert network.works is not None
    silent = np.diff(network.works.skills.indptr) == 0
    return np.argsort(np.argsort(silent + rng.random(len(silent)))) % hands


def _bundle(model: Gcn, network: Network, usual_weight: float) -> Bundle:
    gain, power = model.gain.exp().item(), model.power.exp().item()
    meta = {"usual_weight": usual_weight, "gain": gain, "power": power}
    return Bundle(model.arrays(rarity_of(network)), meta)


def _compared(held: Split, model: Bundle) -> dict[str, float]:
    network, count = held.train, held.queries.shape[0]
    if not count:
        return {}
    works = np.unique(np.linspace(0, count - 1, _MOST_WORKS_SCORED).astype(int))
    k = resolve_k(None, network.n_people, network.n_people)
    encodings = {"gcn": gcn_encoding(network, model), "match": match_encoding(network)}
    metrics = {"held_out_works": float(len(works)), "k": float(k)}
    for name, encoding in encodings.items():
        listed = first_found(BuiltInRanker(network, encoding), held.queries[works], k)
        metrics[f"{name}_recall"] = round(recall(listed, held.members[works]), 4)
    return metrics
