"""Check the torch path against the engine, and time it against one forward pass a probe.

python -m benchmarks.gpu DATA [--device cuda] [--cases 10] [--train]
"""

import argparse
import time
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from benchmarks.probes import K, Trial, seconds_a_probe, trials
from benchmarks.unit import dense_pass, median_seconds, network_and_gcn
from exes_core.bundle import Bundle
from exes_core.definitions import SystemInputs
from exes_core.network import Network
from exes_core.probes import Outcomes, Probes
from exes_core.progress import SILENT
from exes_platform.systems import SYSTEMS
from exes_ranker.rankers.gcn.definition import GcnSettings


def _batches(trial: Trial) -> dict[str, Probes]:
    return {
        "1-3 skill edits": trial.skill_edits(4096),
        "  with the top 11": replace(trial.skill_edits(4096), top=K + 1),
        "1-3 collaboration edits": trial.collaboration_edits(4096),
        "half the neighbourhood's skills masked": trial.masks(512),
    }


def _identical(one: Outcomes, other: Outcomes) -> bool:
    return all(np.array_equal(getattr(one, f.name), getattr(other, f.name)) for f in fields(one))


def report_probes(network: Network, model: Bundle, device: str, cases: int) -> None:
    engine = SYSTEMS["gcn"].build(SystemInputs(network, model))
    ranker = SYSTEMS["gcn"].build(SystemInputs(network, model, device=device))
    times: dict[str, list[float]] = {}
    probed = differing = 0
    for trial in trials(network, engine, cases, seed=1):
        for kind, probes in _batches(trial).items():
            found, expected = (each.probe(trial.inquiry, probes) for each in (ranker, engine))
            probed, differing = probed + len(probes), differing + (not _identical(found, expected))
            times.setdefault(kind, []).append(seconds_a_probe(ranker, trial.inquiry, probes))
    print(f"{probed} probes; batches that differ from the engine's in any bit: {differing}")
    whole = median_seconds(dense_pass(network, model, device=device), 101)
    print(f"One PyG forward pass a probe on {device}: {1 / whole:,.0f} a second")
    for kind, seconds in times.items():
        rate = 1 / np.mean(seconds)
        print(f"{kind:40}{rate:10,.0f} a second  {rate * whole:6.1f} times (target 10)")


def report_training(network: Network, device: str) -> None:
    trainer = SYSTEMS["gcn"].trainer
    assert trainer is not None
    for name in ("cpu", device):
        start = time.perf_counter()
        metrics = trainer.train(network, GcnSettings(device=name), 0, SILENT).meta["metrics"]
        seconds = time.perf_counter() - start
        print(f"Training on {name}: {seconds:.0f} s, recall@10 {metrics['gcn_recall']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--cases", type=int, default=10)
    parser.add_argument("--train", action="store_true", help="also train on both devices")
    asked = parser.parse_args()
    network, model = network_and_gcn(asked.data, "acl")
    report_probes(network, model, asked.device, asked.cases)
    if asked.train:
        report_training(network, asked.device)


if __name__ == "__main__":
    main()
