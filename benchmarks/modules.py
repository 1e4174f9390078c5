"""Time probes of stock PyG models against whole passes of the same models, on one core.

python -m benchmarks.modules DATA [--models sage gat gcn] [--edits skills] [--cases 10] [--seed 1]
                                  [--device cuda] [--batch 64]

It exits with 1 if a rank differs, or if skill probes on the CPU miss a model's target.
"""

import argparse
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch_geometric.nn import GAT, GCN, GraphSAGE

from benchmarks.prepared import prepared
from benchmarks.probes import K, Trial, trials
from exes_client.errors import BadInput
from exes_client.schemas.connections import Code
from exes_connectors.pyg.system import ModuleSystem
from exes_core.definitions import SystemInputs
from exes_core.inquiry import Inquiry
from exes_core.network import Network
from exes_core.probes import Outcomes, Probes
from exes_core.torch_runtime import device_named

MODELS: dict[str, Callable[[int, int], torch.nn.Module]] = {
    "sage": lambda skills, width: GraphSAGE(skills, width, 2),
    "gat": lambda skills, width: GAT(skills, width, 2, heads=4),
    "gcn": lambda skills, width: GCN(skills, width, 2),
}
TARGETS = {"sage": 20, "gat": 10, "gcn": 10}
"""For the median ratio of a whole pass to a skill probe."""
KINDS = {"skills": Trial.skill_edits, "collaborations": Trial.collaboration_edits}


class Measured(NamedTuple):
    quick: float
    slow: float
    close: bool
    equal: bool
    error: float


@dataclass
class Figures:
    """Of one model and kind of edit on one device."""

    first: float
    pairs: list[Measured] = field(default_factory=list)
    batches: list[Measured] = field(default_factory=list)
    """A call of many probes, against a call for each."""

    @property
    def ratio(self) -> float:
        return float(np.median([pair.slow / pair.quick for pair in self.pairs]))

    @property
    def equal(self) -> bool:
        return all(each.equal for each in (*self.pairs, *self.batches))

    def __str__(self) -> str:
        quick, whole, close, equal, error = np.transpose(self.pairs)
        text = (
            f"whole {np.median(whole) * 1e3:.1f} ms, probe {np.median(quick) * 1e3:.1f} ms; "
            f"ratio: median {self.ratio:.1f}, of totals {whole.sum() / quick.sum():.1f}, "
            f"least {(whole / quick).min():.1f}; {close.sum():.0f} near ties; "
            f"{equal.sum():.0f} of {len(equal)} equal; scores within {error.max():.0e}; "
            f"first probe {self.first / np.median(whole):.1f} passes"
        )
        if self.batches:
            together, apart, _, equal, _ = np.transpose(self.batches)
            text += (
                f"; in a batch {together.mean() * 1e3:.1f} ms a probe, against "
                f"{apart.mean() * 1e3:.1f} ms; {equal.sum():.0f} of {len(equal)} batches equal"
            )
        return text


class Bench:
    """Outcomes are on the host, so a probe's time includes all of the device's work."""

    def __init__(self, network: Network, module: torch.nn.Module, device: str) -> None:
        code = Code(module="benchmarks:module", device=device)
        self.system, self._passes = ModuleSystem("module", code, module, SystemInputs(network)), 0

        def count(_: torch.nn.Module, given: tuple[torch.Tensor, ...]) -> None:
            self._passes += len(given[0]) == network.n_people

        module.register_forward_pre_hook(count)

    def measure(self, inquiry: Inquiry, probes: Probes, reference: bool = True) -> Measured:
        """One call of all the probes against one for each, in seconds a probe."""
        singles = [
            replace(probes.take(np.array([n])), reference=reference) for n in range(len(probes))
        ]
        self._passes, start = 0, time.perf_counter()
        found = self.system.probe(inquiry, probes)
        close, between = self._passes > 1, time.perf_counter()
        true = Outcomes.join([self.system.probe(inquiry, single) for single in singles])
        quick, slow = np.diff([start, between, time.perf_counter()]) / len(probes)
        assert found.scores is not None and true.scores is not None
        equal = all(
            np.array_equal(getattr(found, name), getattr(true, name))
            for name in ("ranks", "ties", "listed")
        )
        return Measured(quick, slow, close, equal, float(np.abs(found.scores - true.scores).max()))


def figures_of(
    network: Network, name: str, device: str, asked: argparse.Namespace
) -> dict[str, Figures]:
    torch.manual_seed(asked.seed)
    bench = Bench(network, MODELS[name](network.n_skills, asked.width), device)
    figures: dict[str, Figures] = {}
    for trial in trials(network, bench.system, asked.cases, asked.seed):
        for kind in asked.edits:
            first, *singles = (KINDS[kind](trial, 1) for _ in range(1 + asked.probes))
            if kind not in figures:
                figures[kind] = Figures(bench.measure(trial.inquiry, first).quick)
            for probe in singles:
                figures[kind].pairs.append(bench.measure(trial.inquiry, replace(probe, top=K + 1)))
            if asked.batch:
                batch = replace(KINDS[kind](trial, asked.batch), top=K + 1)
                figures[kind].batches.append(bench.measure(trial.inquiry, batch, reference=False))
    return figures


def report(network: Network, name: str, asked: argparse.Namespace) -> bool:
    """Whether the model passed."""
    devices = dict.fromkeys(["cpu", asked.device])
    by_device = {device: figures_of(network, name, device, asked) for device in devices}
    for kind in asked.edits:
        for device, figures in by_device.items():
            print(f"{name}, {kind}, {device}: {figures[kind]}", flush=True)
    passed = all(each.equal for figures in by_device.values() for each in figures.values())
    if skills := by_device["cpu"].get("skills"):
        passed &= skills.ratio >= TARGETS[name]
        print(f"{name}: {TARGETS[name]} times faster with equal ranks: {'yes' if passed else 'NO'}")
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", nargs="+", default=list(MODELS), choices=list(MODELS))
    parser.add_argument("--edits", nargs="+", default=list(KINDS), choices=list(KINDS))
    parser.add_argument("--width", type=int, default=64)
    parser.add_argument("--cases", type=int, default=10)
    parser.add_argument("--probes", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--device", default="cpu", help="measured beside the CPU")
    parser.add_argument("--batch", type=int, help="probes to a call: 64 with a GPU, or else none")
    asked = parser.parse_args()
    try:
        on_gpu = device_named(asked.device).type != "cpu"
    except BadInput as error:
        parser.error(str(error))
    if asked.batch is None:
        asked.batch = 64 if on_gpu else 0
    network = prepared(asked.data, "acl").tenant.store.read_network("acl")
    torch.set_num_threads(1)
    failed = [name for name in asked.models if not report(network, name, asked)]
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
