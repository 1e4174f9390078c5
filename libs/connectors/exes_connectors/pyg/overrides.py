"""Temporarily override attributes of a user's module for one pass."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from torch.nn import Module
from torch_geometric.nn import MessagePassing


@contextmanager
def overridden(layer: Module, **attributes: object) -> Iterator[None]:
    own = vars(layer)
    saved = {name: own[name] for name in attributes if name in own}
    try:
        own.update(attributes)
        yield
    finally:
        for name in attributes.keys() - saved.keys():
            own.pop(name, None)
        own.update(saved)


@contextmanager
def uncached(module: Module) -> Iterator[None]:
    """Disable `cached=True` on layers, which would reuse the first graph and miss edits."""
    with ExitStack() as stack:
        for layer in layers_of(module):
            if getattr(layer, "cached", False) is True:
                caches = dict.fromkeys(name for name in vars(layer) if name.startswith("_cached"))
                stack.enter_context(overridden(layer, cached=False, **caches))
        yield


def layers_of(module: Module) -> list[Module]:
    return [layer for layer in module.modules() if isinstance(layer, MessagePassing)]
