"""Raise on an out-of-range index before the device sees it.

A module that looks up rows by node number overruns its table when run on a batch or a subgraph. On
a CPU that raises, but CUDA fails an assertion and is unusable for the rest of the process.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding
from torch.overrides import TorchFunctionMode

_ALONG_A_DIMENSION = (torch.index_select, Tensor.index_select, torch.gather, Tensor.gather)


class CheckedBounds(TorchFunctionMode):
    """Each check waits for the device, so this is for parity checks only."""

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        for index, size in _lookups(func, args, kwargs):
            if _holds_numbers(index) and index.numel() and index.max() >= size:
                raise IndexError(f"An index is beyond the {size} rows that it looks up.")
        return func(*args, **kwargs)


def _lookups(
    func: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]
) -> Iterator[tuple[Any, int]]:
    """Each index, with the length of what it indexes."""
    if func is embedding:
        yield args[0], len(args[1])
    elif func in _ALONG_A_DIMENSION:
        given = dict(zip(("input", "dim", "index"), args, strict=False)) | kwargs
        yield given["index"], given["input"].size(given["dim"])
    elif func is Tensor.__getitem__:
        keys = args[1] if isinstance(args[1], tuple) else (args[1],)
        leading = takewhile(lambda key: isinstance(key, int | slice) or _holds_numbers(key), keys)
        yield from zip(leading, args[0].shape, strict=False)


def _holds_numbers(index: object) -> bool:
    return isinstance(index, Tensor) and index.dtype in (torch.int32, torch.int64)
