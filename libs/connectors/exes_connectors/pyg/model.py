"""Run a user's module on edited networks and a query, and read its scores."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

import torch
from torch import Tensor
from torch.nn.functional import normalize
from torch.utils import deterministic

from exes_connectors.pyg.inputs import Inputs
from exes_connectors.pyg.overrides import uncached
from exes_connectors.pyg.passes import Runner, intercepted
from exes_core.edits import EditTable
from exes_core.inquiry import Query
from exes_core.network import Network


class Model:
    """Wraps the user's module. Call it only on the thread that runs the user's code."""

    def __init__(self, module: torch.nn.Module, network: Network, device: str) -> None:
        self._module = module
        self.takes_query = _takes_query(module)
        floats = (each.dtype for each in module.parameters() if each.is_floating_point())
        self.inputs = Inputs(network, device, next(floats, torch.float32))

    def depends_on(self, query: Query) -> object:
        """A cache key: queries with equal keys have the same `output`."""
        if self.takes_query:
            return query.keywords
        return frozenset((keyword.skill, keyword.least) for keyword in self.inputs.leasts(query))

    def output(
        self, variants: Sequence[EditTable], query: Query, runner: Runner | None = None
    ) -> Tensor:
        """People's scores or unit-length embeddings, concatenated over the variants."""
        with (
            self._running(),
            self.inputs.features(variants, query) as features,
            intercepted(self._module, runner, features) if runner else nullcontext(),
        ):
            given = features.matrix, self.inputs.edge_index(variants)
            if self.takes_query:
                scores: Tensor = self._module(*given, query=self.inputs.wanted(query))
                return scores.squeeze(-1).clone()  # It may be a view of the edited features.
            return normalize(self._module(*given))

    def scores(self, output: Tensor, query: Query) -> Tensor:
        if self.takes_query:
            return output
        with self._running():
            wanted = self.inputs.wanted(query)[None]
            no_edges = wanted.new_empty((2, 0), dtype=torch.long)
            return output @ normalize(self._module(wanted, no_edges))[0]

    @contextmanager
    def _running(self) -> Iterator[None]:
        with torch.inference_mode(), _deterministic(), uncached(self._module):
            yield


def _takes_query(module: torch.nn.Module) -> bool:
    """Whether `forward` takes `query`, looking through TorchScript and `torch.compile`."""
    forward = getattr(module, "_orig_mod", module).forward
    if schema := getattr(forward, "schema", None):
        return any(argument.name == "query" for argument in schema.arguments)
    return "query" in inspect.signature(forward).parameters


@contextmanager
def _deterministic() -> Iterator[None]:
    """CUDA otherwise sums messages in any order, so one probe could rank two ways."""
    before = torch.are_deterministic_algorithms_enabled()
    warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
    fills = deterministic.fill_uninitialized_memory  # type: ignore[attr-defined]
    torch.use_deterministic_algorithms(True, warn_only=warn_only or not before)
    # Deterministic mode also fills new tensors by default, which writes each one twice.
    deterministic.fill_uninitialized_memory = before and fills  # type: ignore[attr-defined]
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(before, warn_only=warn_only)
        deterministic.fill_uninitialized_memory = fills  # type: ignore[attr-defined]
