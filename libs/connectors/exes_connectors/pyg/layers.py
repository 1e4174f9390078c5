"""Record one call of a message-passing layer, and repeat it on only the rows that change.

This supposes that a row's output depends on just its own input, its incoming edges and their
sources' inputs. `passes.Trial` finds out whether that is so.
"""

import copy
import inspect
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, NamedTuple, TypeGuard

import torch
from torch import Tensor
from torch_geometric.nn import GCNConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from exes_connectors.pyg.graphs import Graph, differing_rows, numbers_of, tiled_edges, tiled_rows
from exes_connectors.pyg.inputs import Features
from exes_connectors.pyg.overrides import overridden

_WORTHWHILE_SHARE = 0.6
"""Above this share of all rows and edges, extracting a subgraph costs about what it saves."""
_FEWEST_ROWS = 64
"""Smaller matrix products use different kernels, which round differently."""


class Patched(NamedTuple):
    output: Tensor
    recomputed: Tensor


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
        self._reversed = layer.flow != "source_to_target"

    def __getitem__(self, name: str) -> Any:
        return self.bound.arguments[name]

    def whole(self) -> Any:
        return self.forward(*self.bound.args, **self.bound.kwargs)

    def is_on_nodes(self) -> bool:
        """Whether the call has per-node inputs and only node-to-node edges (no hypergraph)."""
        return bool(self.index and self.by_node and (self[self.index] < self.nodes).all())

    def graph(self) -> Graph:
        index, values = self[self.index], {name: self[name].clone() for name in self.by_edge}
        if self._normalises:  # A subgraph has different degrees, so normalise on the full graph.
            layer, weights = self.layer, values.get("edge_weight")
            settings = layer.improved, layer.add_self_loops, layer.flow, self["x"].dtype
            index, values["edge_weight"] = gcn_norm(index, weights, self.nodes, *settings)
        return Graph(self.nodes, index.flip(0) if self._reversed else index.clone(), values)

    def patch(self, output: Tensor, graph: Graph, stale: Tensor) -> Tensor | None:
        """A copy of `output` with the stale rows recomputed, unless that would save little."""
        edges = graph.edges_into(stale)
        ends = torch.stack([each.index_select(0, edges) for each in graph.ends])
        needed = stale.index_fill(0, ends[0], True)
        rows = numbers_of(needed)
        if len(rows) + len(edges) > _WORTHWHILE_SHARE * (self.nodes + graph.ends.shape[1]):
            return None
        if len(rows) < _FEWEST_ROWS:
            needed.index_fill_(0, numbers_of(~needed)[: _FEWEST_ROWS - len(rows)], True)
            rows = numbers_of(needed)
        places, stale_rows = needed.cumsum(0) - 1, numbers_of(stale)
        index = places.take(ends.flip(0) if self._reversed else ends)
        part = self.bound.signature.bind_partial()
        part.arguments.update(
            self.bound.arguments
            | {self.index: index}
            | {name: self[name].index_select(0, rows) for name in self.by_node}
            | {name: values.index_select(0, edges) for name, values in graph.values.items()}
        )
        with overridden(self.layer, normalize=False) if self._normalises else nullcontext():
            found = self.forward(*part.args, **part.kwargs)
        return output.clone().index_copy_(0, stale_rows, found.index_select(0, places[stale_rows]))


class Recorded:
    """One recorded layer call. Tensors are cloned, since the module may change them in place."""

    def __init__(self, call: Call, features: Features) -> None:
        self._layout, self.graph = _layout(call), call.graph()
        self._index, self._by_row = call.index, [*call.by_node, *call.by_edge]
        self._given = {
            name: value.clone() if _is_dense(value) else value
            for name, value in call.bound.arguments.items()
            if not features.are(value)
        }
        self._output: Tensor | None = None

    def keep(self, output: Any) -> None:
        if _is_dense(output) and output.shape[:1] == (self.graph.nodes,):
            self._output = output.clone()

    @property
    def nbytes(self) -> int:
        held = [self._output, self.graph.ends, *self.graph.values.values(), *self._given.values()]
        return sum(each.nbytes for each in held if _is_dense(each))

    def tiled(self, copies: int) -> Recorded:
        """The record for a batch of disjoint copies, built without running the layer."""
        tiled = copy.copy(self)
        tiled.graph = self.graph.tiled(copies)
        tiled._output = None if self._output is None else tiled_rows(self._output, copies)
        tiled._given = {
            name: tiled_rows(value, copies) if name in self._by_row else value
            for name, value in self._given.items()
        }
        tiled._given[self._index] = tiled_edges(self._given[self._index], self.graph.nodes, copies)
        return tiled

    def repeat(self, call: Call, features: Features) -> Patched | None:
        """Recompute only rows that differ from the record. None if the call must run in full."""
        if self._output is None or _layout(call) != self._layout or self._differs(call, call.fixed):
            return None
        changed = torch.zeros_like(features.edited)
        for name in call.by_node:
            if name in self._given:
                changed |= differing_rows(call[name], self._given[name])
            elif features.are(call[name]):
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

    def reproduces(self, call: Call, rows: Tensor) -> bool:
        """Whether recomputing these rows reproduces the recorded output bit for bit."""
        output = self._output
        return output is not None and _same(call.patch(output, self.graph, rows), output)

    def _differs(self, call: Call, names: list[str]) -> bool:
        return not all(_same(call[name], self._given[name]) for name in names)


def _layout(call: Call) -> object:
    shapes = [(n, call[n].shape[1:], call[n].dtype) for n in (*call.by_node, *call.by_edge)]
    return call.index, call.by_node, call.fixed, shapes


def _same(one: object, other: object) -> bool:
    """Compare dense tensors and scalars. Other objects may have mutated, so they never match."""
    if isinstance(one, Tensor) and isinstance(other, Tensor):
        return _is_dense(one) and _is_dense(other) and torch.equal(one, other)
    return isinstance(one, int | float | str | None) and type(one) is type(other) and one == other


def _is_dense(value: object) -> TypeGuard[Tensor]:
    return isinstance(value, Tensor) and value.layout == torch.strided


def _is_edge_index(tensor: Tensor) -> bool:
    return tensor.dtype == torch.long and tensor.ndim == 2 and len(tensor) == 2
