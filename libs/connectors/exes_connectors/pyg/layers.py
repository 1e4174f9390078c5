"""Record one call of a message-passing layer, and repeat it on only the rows that change.

This supposes that a row's output depends on just its own input, its incoming edges and their
sources' inputs. `passes.Trial` finds out whether that is so.
"""

import inspect
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch_geometric.nn import GCNConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from exes_connectors.pyg.graphs import Graph, differing_rows
from exes_connectors.pyg.overrides import overridden
from exes_core.arrays import Bools

_WORTHWHILE_SHARE = 0.6
"""Of all rows and edges. Beyond it, cutting out the part costs about what it saves."""
_FEWEST_ROWS = 64
"""Smaller products take other kernels, which round differently."""


class Features(NamedTuple):
    """The feature matrix, which is too large to copy or compare, and the rows edited in it."""

    matrix: Tensor
    version: int
    edited: Bools

    def are(self, tensor: Tensor) -> bool:
        return tensor is self.matrix and tensor._version == self.version


class Patched(NamedTuple):
    output: Tensor
    recomputed: Bools


class Call:
    """A layer's arguments, sorted by whether they have a row for each node or each edge."""

    def __init__(
        self, layer: Any, forward: Callable[..., Any], bound: inspect.BoundArguments, nodes: int
    ) -> None:
        self.layer, self.forward, self.bound, self.nodes = layer, forward, bound, nodes
        given = bound.arguments
        tensors = {name: value for name, value in given.items() if _is_dense(value)}
        self.index = next((name for name, t in tensors.items() if _is_edge_index(t)), "")
        edges = tensors.pop(self.index).shape[1] if self.index else -1
        self.by_node = [name for name, t in tensors.items() if t.shape[:1] == (nodes,)]
        self.by_edge = [name for name, t in tensors.items() if t.shape[:1] == (edges,) != (nodes,)]
        self.fixed = [n for n in given if n not in (self.index, *self.by_node, *self.by_edge)]
        self._normalises = type(layer).forward is GCNConv.forward and layer.normalize
        self._direction = 1 if layer.flow == "source_to_target" else -1

    def __getitem__(self, name: str) -> Any:
        return self.bound.arguments[name]

    def whole(self) -> Any:
        return self.forward(*self.bound.args, **self.bound.kwargs)

    def graph(self) -> Graph:
        index, values = self[self.index], {name: self[name].clone() for name in self.by_edge}
        if self._normalises:  # A part of the graph has other degrees, so weigh the whole.
            layer, weights = self.layer, values.get("edge_weight")
            settings = layer.improved, layer.add_self_loops, layer.flow, self["x"].dtype
            index, values["edge_weight"] = gcn_norm(index, weights, self.nodes, *settings)
        sources, targets = index.cpu().numpy().copy()[:: self._direction]
        return Graph(self.nodes, sources, targets, values)

    def patch(self, output: Tensor, graph: Graph, stale: Bools) -> Tensor | None:
        """A copy of `output` with the stale rows recomputed, unless that would save little."""
        edges, needed = graph.edges_into(stale), stale.copy()
        ends = np.stack([graph.sources[edges], graph.targets[edges]])
        needed[ends[0]] = True
        count = np.count_nonzero(needed)
        if count + len(edges) > _WORTHWHILE_SHARE * (self.nodes + len(graph.sources)):
            return None
        needed[np.flatnonzero(~needed)[: max(0, _FEWEST_ROWS - count)]] = True
        rows, places = np.flatnonzero(needed), np.cumsum(needed) - 1
        index, rows_at, edges_at, stale_at, found_at = (
            torch.from_numpy(np.ascontiguousarray(each)).to(output.device)
            for each in (
                places[ends[:: self._direction]],
                rows,
                edges,
                np.flatnonzero(stale),
                places[stale],
            )
        )
        part = self.bound.signature.bind_partial()
        part.arguments.update(
            self.bound.arguments
            | {self.index: index}
            | {name: self[name].index_select(0, rows_at) for name in self.by_node}
            | {name: values.index_select(0, edges_at) for name, values in graph.values.items()}
        )
        with overridden(self.layer, normalize=False) if self._normalises else nullcontext():
            found = self.forward(*part.args, **part.kwargs)
        return output.clone().index_copy_(0, stale_at, found.index_select(0, found_at))


class Recorded:
    """Holds copies, since the module may go on to change its tensors in place."""

    def __init__(self, call: Call, features: Features) -> None:
        self._layout, self.graph = _layout(call), call.graph()
        self._given = {
            name: value.clone() if _is_dense(value) and not features.are(value) else value
            for name, value in call.bound.arguments.items()
        }
        self._output: Tensor | None = None

    def keep(self, output: Any) -> None:
        if _is_dense(output) and output.shape[:1] == (self.graph.nodes,):
            self._output = output.clone()

    def repeat(self, call: Call, features: Features) -> Patched | None:
        """None if the call must run whole."""
        if self._output is None or _layout(call) != self._layout or self._differs(call, call.fixed):
            return None
        changed = np.zeros(call.nodes, bool)
        for name in call.by_node:
            now, before = call[name], self._given[name]
            if before is not features.matrix:
                changed |= differing_rows(now, before)
            elif features.are(now):
                changed |= features.edited
            else:
                return None
        if self._differs(call, [call.index, *call.by_edge]):
            graph = call.graph()
            stale = graph.reached_from(changed) | graph.rewired_since(self.graph)
        else:
            graph, stale = self.graph, self.graph.reached_from(changed)
        output = call.patch(self._output, graph, stale) if stale.any() else self._output.clone()
        return None if output is None else Patched(output, stale)

    def reproduces(self, call: Call, rows: Bools) -> bool:
        """Whether recomputing these rows of the recorded call changes not one bit."""
        output = self._output
        return output is not None and _same(call.patch(output, self.graph, rows), output)

    def _differs(self, call: Call, names: list[str]) -> bool:
        return not all(_same(call[name], self._given[name]) for name in names)


def _layout(call: Call) -> object:
    shapes = [(n, call[n].shape[1:], call[n].dtype) for n in (*call.by_node, *call.by_edge)]
    return call.index, call.by_node, call.fixed, shapes


def _same(one: object, other: object) -> bool:
    """Anything else may have changed inside, so it never counts as the same."""
    if isinstance(one, Tensor) and isinstance(other, Tensor):
        return _is_dense(one) and _is_dense(other) and torch.equal(one, other)
    return isinstance(one, int | float | str | None) and type(one) is type(other) and one == other


def _is_dense(value: object) -> bool:
    return isinstance(value, Tensor) and value.layout == torch.strided


def _is_edge_index(tensor: Tensor) -> bool:
    return tensor.dtype == torch.long and tensor.ndim == 2 and len(tensor) == 2
