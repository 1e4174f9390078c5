"""The unit of every speed figure, F, and the plain models that it comes from.

F is the median time of one whole-network forward pass of `gcn`, with SciPy sparse products in
float32 on one core. Measure it in the same run as whatever is compared with it.
"""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array
from threadpoolctl import ThreadpoolController

from exes_core.arrays import Floats, canonical
from exes_core.bundle import Bundle
from exes_core.inquiry import Keyword, Query
from exes_core.network import Network
from exes_ranker.engine.weights import damped_levels
from tests.support.storing import current_model

ANY_QUERY = Query((Keyword(0),))


def network_and_gcn(data: Path, name: str) -> tuple[Network, Bundle]:
    from benchmarks.prepared import prepared

    store = prepared(data, name).tenant.store
    return store.read_network(name), current_model(store, name, "gcn")


def median_seconds(work: Callable[[], object], repeats: int = 21) -> float:
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def unit_seconds(network: Network, model: Bundle, repeats: int = 21) -> float:
    """F."""
    return median_seconds(forward_pass(network, model), repeats)


def forward_pass(network: Network, model: Bundle, query: Query = ANY_QUERY) -> Callable[[], Floats]:
    """Each call scores everyone. Preparing the inputs is left out, which makes F smaller."""
    weights = model.arrays
    levels, wanted, spreading = _inputs(network, model, query, np.float32)
    propagation = canonical(spreading + eye_array(network.n_people))
    focus = (1 + levels.multiply(levels).sum(axis=1)) ** -0.25
    threads = ThreadpoolController()

    def scores() -> Floats:
        with threads.limit(limits=1):
            hidden = propagation @ (levels @ weights["first"])
            hidden += weights["bias"]
            people = propagation @ (np.maximum(hidden, 0, out=hidden) @ weights["second"].T)
            direct = focus * (levels @ (wanted * weights["gains"]))
            learnt = people @ (wanted @ weights["keywords"])
            return np.asarray(learnt + direct + weights["spread"] * (spreading @ direct))

    return scores


def dense_pass(
    network: Network,
    model: Bundle,
    query: Query = ANY_QUERY,
    dtype: type = np.float32,
    device: str = "cpu",
) -> Callable[[], Floats]:
    """The same pass as PyG is usually run: stock layers, dense features and an edge list."""
    import torch
    from torch_geometric.nn import GCNConv, SimpleConv

    def tensor(array: Floats) -> torch.Tensor:
        return torch.from_numpy(np.array(array, dtype)).to(device)

    levels, asked, spreading = _inputs(network, model, query, dtype)
    features, wanted = tensor(levels.toarray()), tensor(asked)
    cells = spreading.tocoo()
    edges = torch.from_numpy(np.array(cells.coords, np.int64)).to(device)
    loops = torch.arange(network.n_people, device=device).repeat(2, 1)
    looped = torch.cat([edges, loops], 1), tensor(np.r_[cells.data, np.ones(network.n_people)])
    shares, spread_by = tensor(cells.data), SimpleConv()

    first = GCNConv(*model.arrays["first"].shape, normalize=False)
    second = GCNConv(*model.arrays["second"].T.shape, normalize=False, bias=False)
    first.lin.weight.data = tensor(model.arrays["first"].T)
    first.bias.data = tensor(model.arrays["bias"])
    second.lin.weight.data = tensor(model.arrays["second"])
    keywords, gains, spread = (tensor(model.arrays[n]) for n in ("keywords", "gains", "spread"))
    focus = (1 + features.square().sum(1)) ** -0.25

    @torch.no_grad()
    def scores() -> Floats:
        people = second(first(features, *looped).relu(), *looped)
        direct = focus * (features @ (wanted * gains))
        nearby = spread_by(direct[:, None], edges, shares)[:, 0]
        return np.asarray((people @ (wanted @ keywords) + direct + spread * nearby).cpu().numpy())

    return scores


def _inputs(
    network: Network, model: Bundle, query: Query, dtype: type
) -> tuple[csr_array, Floats, csr_array]:
    wanted, least = np.zeros(network.n_skills, dtype), np.zeros(network.n_skills)
    for keyword in query.keywords:
        if keyword.skill < network.n_skills:
            wanted[keyword.skill], least[keyword.skill] = keyword.weight, keyword.least
    levels = network.skills.astype(dtype)
    held = levels.data * (levels.data >= least[levels.indices])
    levels.data[:] = damped_levels(held, model.meta["usual_weight"])
    reach = diags_array((np.diff(network.collaborations.indptr) + 1.0) ** -0.5)
    return levels, wanted, (reach @ network.collaborations @ reach).astype(dtype)
