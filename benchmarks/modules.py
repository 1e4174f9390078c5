"""Time probes of stock PyG models against whole passes of the same models, on one core.

python -m benchmarks.modules DATA [--models sage gat gcn] [--cases 10] [--probes 3] [--seed 1]
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch_geometric.nn import GAT, GCN, GraphSAGE

from benchmarks.prepared import prepared
from benchmarks.probes import K, Trial, trials
from exes_client.schemas.connections import Code
from exes_connectors.pyg.system import ModuleSystem
from exes_core.definitions import SystemInputs
from exes_core.inquiry import Inquiry
from exes_core.network import Network
from exes_core.probes import Probes

MODELS: dict[str, Callable[[int, int], torch.nn.Module]] = {
    "sage": lambda skills, width: GraphSAGE(skills, width, 2),
    "gat": lambda skills, width: GAT(skills, width, 2, heads=4),
    "gcn": lambda skills, width: GCN(skills, width, 2),
}
KINDS = {"skills": Trial.skill_edits, "collaborations": Trial.collaboration_edits}


class Measured(NamedTuple):
    quick: float
    whole: float
    close: bool
    equal: bool
    error: float


class Bench:
    def __init__(self, network: Network, module: torch.nn.Module) -> None:
        code = Code(module="benchmarks:module")
        self.system, self._passes = ModuleSystem("module", code, module, SystemInputs(network)), 0

        def count(_: torch.nn.Module, given: tuple[torch.Tensor, ...]) -> None:
            self._passes += len(given[0]) == network.n_people

        module.register_forward_pre_hook(count)

    def measure(self, inquiry: Inquiry, probe: Probes) -> Measured:
        self._passes, start = 0, time.perf_counter()
        found = self.system.probe(inquiry, probe)
        close, between = self._passes > 1, time.perf_counter()
        true = self.system.probe(inquiry, replace(probe, reference=True))
        end = time.perf_counter()
        assert found.scores is not None and true.scores is not None
        equal = all(
            np.array_equal(getattr(found, name), getattr(true, name))
            for name in ("ranks", "ties", "listed")
        )
        error = float(np.abs(found.scores - true.scores).max())
        return Measured(between - start, end - between, close, equal, error)


def report(network: Network, name: str, asked: argparse.Namespace) -> None:
    torch.manual_seed(asked.seed)
    bench = Bench(network, MODELS[name](network.n_skills, asked.width))
    first: dict[str, float] = {}
    rows: dict[str, list[Measured]] = defaultdict(list)
    for trial in trials(network, bench.system, asked.cases, asked.seed):
        for kind, make in KINDS.items():
            if kind not in first:
                first[kind] = bench.measure(trial.inquiry, make(trial, 1)).quick
            for _ in range(asked.probes):
                rows[kind].append(bench.measure(trial.inquiry, replace(make(trial, 1), top=K + 1)))
    for kind, measured in rows.items():
        quick, whole, close, equal, error = np.transpose(measured)
        print(
            f"{name}, {kind}: whole {np.median(whole) * 1e3:.0f} ms, "
            f"probe {np.median(quick) * 1e3:.0f} ms; ratio: median {np.median(whole / quick):.1f}, "
            f"of totals {whole.sum() / quick.sum():.1f}, least {(whole / quick).min():.1f}; "
            f"{close.sum():.0f} near ties; {equal.sum():.0f} of {len(equal)} equal; "
            f"scores within {error.max():.0e}; "
            f"first probe {first[kind] / np.median(whole):.1f} passes",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", nargs="+", default=list(MODELS), choices=list(MODELS))
    parser.add_argument("--width", type=int, default=64)
    parser.add_argument("--cases", type=int, default=10)
    parser.add_argument("--probes", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    network = prepared(asked.data, "acl").tenant.store.read_network("acl")
    torch.set_num_threads(1)
    for name in asked.models:
        report(network, name, asked)


if __name__ == "__main__":
    main()
