"""The built-in rankers, as the wiring sees them. Imports neither numba nor torch until asked."""

import numpy as np

from exes_client.errors import NotTrained
from exes_core.bundle import Bundle
from exes_core.definitions import Blueprint, Trainer
from exes_core.network import Network
from exes_core.progress import Progress
from exes_core.protocols import Ranker, System
from exes_ranker.rankers.gcn.settings import GcnSettings

FEWEST_WORKS = 20


def better_ranker(gcn_model: Bundle) -> str:
    """Whichever found more members of held-out works. A draw goes to the simpler `match`."""
    metrics = gcn_model.meta["metrics"]
    return "gcn" if metrics and metrics["gcn_recall"] > metrics["match_recall"] else "match"


def _build_match(network: Network, model: Bundle | None, ranker: Ranker | None) -> System:
    from exes_ranker.engine.encoding import Encoding
    from exes_ranker.engine.ranker import BuiltInRanker

    return BuiltInRanker(network, Encoding.of_match(network))


def _build_gcn(network: Network, model: Bundle | None, ranker: Ranker | None) -> System:
    from exes_ranker.engine.encoding import Encoding
    from exes_ranker.engine.ranker import BuiltInRanker

    if model is None:
        raise NotTrained("gcn is not trained on this network. Run `exes train NETWORK`.")
    return BuiltInRanker(network, Encoding.of_gcn(network, model))


def _lacks(network: Network) -> str | None:
    works = network.works if network.origin else None
    count = np.count_nonzero(np.diff(works.skills.indptr)) if works else 0
    if count >= FEWEST_WORKS:
        return None
    return (
        f"gcn learns from past works that name skills. It needs {FEWEST_WORKS}, and this network"
        f" has {count}. Import more works, or use `match`, which needs no training."
    )


def _train(network: Network, settings: GcnSettings, seed: int, progress: Progress) -> Bundle:
    from exes_ranker.rankers.gcn.training.recipe import train

    return train(network, settings, seed, progress)


def _carry(model: Bundle, old: Network, new: Network) -> Bundle | None:
    from exes_ranker.rankers.gcn.skills import carry

    return carry(model, old, new)


BLUEPRINTS = {
    "gcn": Blueprint(_build_gcn, Trainer(GcnSettings, _lacks, _train, _carry)),
    "match": Blueprint(_build_match),
}
