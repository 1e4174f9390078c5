"""Ways to run a module's layers in one forward pass. Code between layers always runs in full."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterator, Set
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

from torch import Tensor
from torch.nn import Module

from exes_connectors.pyg.inputs import Features
from exes_connectors.pyg.layers import Call, Recorded
from exes_connectors.pyg.overrides import layers_of, overridden
from exes_connectors.pyg.rounding import rounds_by_shape, within_rounding

Step = tuple[Module, int]
"""A layer, and how often the pass has called it before."""
Record = dict[Step, Recorded]
Runner = Callable[[Step, Call, Features], Any]


@contextmanager
def intercepted(module: Module, runner: Runner, features: Features) -> Iterator[None]:
    """Route each layer call through `runner`. Layers nested in another layer run normally."""
    calls: Counter[Module] = Counter()
    inside = False

    def run(layer: Module, forward: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        nonlocal inside
        if inside:
            return forward(*args, **kwargs)
        bound = inspect.signature(forward).bind(*args, **kwargs)
        step, inside = (layer, calls[layer]), True
        calls[layer] += 1
        try:
            return runner(step, Call(layer, forward, bound, len(features.matrix)), features)
        finally:
            inside = False

    with ExitStack() as stack:
        for layer in [] if _is_compiled(module) else layers_of(module):
            stack.enter_context(overridden(layer, forward=partial(run, layer, layer.forward)))
        yield


def _is_compiled(module: Module) -> bool:
    """Compiled modules are not intercepted: `torch.compile` would trace the runner into them."""
    return any(hasattr(each, "_orig_mod") or each._compiled_call_impl for each in module.modules())


class Recording:
    """A full pass that records each layer's inputs and output."""

    def __init__(self) -> None:
        self.record: Record = {}

    def __call__(self, step: Step, call: Call, features: Features) -> Any:
        with suppress(Exception):  # A subclass of `Tensor` may refuse to be read.
            if call.is_on_nodes():
                self.record[step] = Recorded(call, features)
        output = call.whole()
        if step in self.record:
            self.record[step].keep(output)
        return output


class Replay:
    """A pass in which the trusted steps recompute only the rows that differ from the record."""

    def __init__(self, record: Record, trusted: Set[Step]) -> None:
        self._record, self._trusted = record, trusted
        self.recomputed: dict[Step, Tensor] = {}
        self.reached: Tensor | None = None
        """Rows that may round differently: those recomputed on a subgraph, and their dependants.

        None if there are none. In a batch, edited rows count too, since the tensor shapes differ.
        """

    def __call__(self, step: Step, call: Call, features: Features) -> Any:
        recorded, patched = self._record.get(step), None
        if recorded and call.nodes > recorded.graph.nodes:
            recorded = recorded.tiled(call.nodes // recorded.graph.nodes)
            if self.reached is None:
                self.reached = features.edited
        if recorded and self.reached is not None:
            self.reached = recorded.graph.reached_from(self.reached)
        if recorded and step in self._trusted:
            with suppress(Exception):  # A real error in the layer recurs in the full call below.
                patched = recorded.repeat(call, features)
        if patched is None:
            return call.whole()
        if patched.recomputed.any():
            self.recomputed[step] = patched.recomputed
            self.reached = patched.recomputed | (False if self.reached is None else self.reached)
        return patched.output


class Control(Replay):
    """Recomputes the same subgraphs as a replay of skill edits, but on the unedited network.

    Summation order depends on shapes, not values. So if this matches the record bit for bit, the
    replay summed in the same order as a full pass.
    """

    def __init__(self, replay: Replay) -> None:
        super().__init__(replay._record, replay._trusted)
        self._waiting = dict(replay.recomputed)

    @property
    def passed(self) -> bool:
        return not self._waiting

    def __call__(self, step: Step, call: Call, features: Features) -> Any:
        rows = self._waiting.get(step)
        if (
            rows is not None
            and rounds_by_shape(call.layer)
            and self._record[step].reproduces(call, rows)
        ):
            del self._waiting[step]
        return super().__call__(step, call, features)


class Trial:
    """A full pass that notes which steps give the same output when run incrementally."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._agreed: set[Step] = set()
        self._failed: set[Step] = set()

    @property
    def trusted(self) -> frozenset[Step]:
        return frozenset(self._agreed - self._failed)

    def __call__(self, step: Step, call: Call, features: Features) -> Any:
        patched = None
        if step in self._record:
            try:
                patched = self._record[step].repeat(call, features)
            except Exception:
                self._failed.add(step)
        output = call.whole()
        if patched is not None:
            if not within_rounding(patched.output, output):
                self._failed.add(step)
            elif patched.recomputed.any():
                self._agreed.add(step)
        return output
