"""Link prediction on collaborations that only held-out works contain.

Usage: python -m benchmarks.links DATA [SEED]
"""

import sys
from pathlib import Path
from time import perf_counter

import numpy as np
from scipy.sparse import triu
from sklearn.metrics import roc_auc_score

from benchmarks.prepared import MIN_WORKS, prepared
from exes_core.network import Network
from exes_core.progress import SILENT
from exes_ingest.building import hold_out
from exes_pruning import links
from exes_pruning.pruner import VectorPruner


def measure(network: Network, seed: int) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    train = hold_out(network, rng.random(len(network.works or ())) < 0.1).train
    new = np.stack(triu(network.collaborations > train.collaborations).nonzero())
    drawn = rng.integers(network.n_people, size=new.shape)
    strangers = drawn[:, (network.collaborations[*drawn] == 0) & (drawn[0] != drawn[1])]
    pairs = np.hstack([new, strangers])
    truth = np.arange(pairs.shape[1]) < new.shape[1]
    started = perf_counter()
    model = links.train(train, links.Settings(), seed, SILENT)
    seconds = perf_counter() - started
    shared = (train.collaborations[pairs[0]] * train.collaborations[pairs[1]]).sum(axis=1)
    return {
        "held-out pairs": new.shape[1],
        "AUC": roc_auc_score(truth, VectorPruner(train, None, model).link_likelihood(*pairs)),
        "common neighbours' AUC": roc_auc_score(truth, shared),
        "seconds to train": seconds,
    }


if __name__ == "__main__":
    for name in MIN_WORKS:
        network = prepared(Path(sys.argv[1]), name).tenant.network(name)
        figures = measure(network, int(sys.argv[2]) if sys.argv[2:] else 1)
        print(name, *(f"{label} {value:.5g}" for label, value in figures.items()), sep=" | ")
