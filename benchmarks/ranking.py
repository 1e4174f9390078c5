"""Recall@10 of the built-in rankers and of plain baselines, on works that none of them has seen.

python -m benchmarks.ranking DATA [--network acl] [--seed 1]
"""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.unit import network_and_gcn
from exes_core.arrays import Ints
from exes_core.definitions import SystemInputs
from exes_core.network import Network
from exes_core.progress import SILENT
from exes_core.ranking.scores import first_ranked
from exes_ingest.building import hold_out
from exes_platform.systems import SYSTEMS
from exes_ranker.rankers.gcn.definition import GcnSettings
from exes_ranker.rankers.gcn.training.quality import first_found, recall

K = 10


def by_tf_idf(profiles: csr_array, queries: csr_array) -> Ints:
    """The cosine between each query and each profile, as scikit-learn weighs them."""
    weighing = TfidfTransformer().fit(profiles)
    holders = csr_array(weighing.transform(profiles).T)
    asked, everyone = csr_array(weighing.transform(queries)), np.ones(profiles.shape[0], bool)
    scores = ((asked[[row]] @ holders).toarray()[0] for row in range(asked.shape[0]))
    return np.array([first_ranked(each, everyone, K) for each in scores])


def report(network: Network, settings: GcnSettings, seed: int) -> None:
    assert network.works is not None
    split = hold_out(network, np.random.default_rng(seed).random(len(network.works)) < 0.1)
    asking = np.flatnonzero(np.diff(split.queries.indptr))
    train, queries, members = split.train, split.queries[asking], split.members[asking]
    gcn, works = SYSTEMS["gcn"], train.works
    assert gcn.trainer is not None and works is not None
    start = time.process_time()
    model = gcn.trainer.train(train, settings, seed, SILENT)
    print(
        f"{len(asking)} held-out works; gcn trained in {time.process_time() - start:.0f} s of CPU"
    )

    busiest = first_ranked(works.members.sum(axis=0), np.ones(train.n_people, bool), K)
    found = {
        "popularity": np.tile(busiest, (len(asking), 1)),
        "match": first_found(SYSTEMS["match"].build(SystemInputs(train)), queries, K),
        "TF-IDF of each person's skills": by_tf_idf(train.skills, queries),
        "TF-IDF of all each person's works": by_tf_idf(works.members.T @ works.skills, queries),
        "gcn": first_found(gcn.build(SystemInputs(train, model)), queries, K),
    }
    recalls = {name: recall(listed, members) for name, listed in found.items()}
    for name, value in recalls.items():
        print(f"{name:36}{value:.4f}")
    best = max(value for name, value in recalls.items() if name.startswith("TF-IDF"))
    print(f"gcn over the better TF-IDF: {recalls['gcn'] / best:.2f} (target on ACL: 0.95)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--network", default="acl", choices=["acl", "github"])
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    report(network_and_gcn(asked.data, asked.network)[0], GcnSettings(), asked.seed)


if __name__ == "__main__":
    main()
