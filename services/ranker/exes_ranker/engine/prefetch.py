"""Ask the processor for a row ahead of need: hidden rows are read in no order it can guess."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from exes_core.arrays import Array
from exes_core.kernels import kernel

_CACHE_LINE = 64


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        for_reading, keep_close, is_data = number(0), number(3), number(1)
        target = builder.inttoptr(arguments[0], pointer)
        builder.call(function, [target, for_reading, keep_close, is_data])

    return types.void(address), generate


@kernel
def prefetch_rows(rows: Array, start: int, stop: int) -> None:
    base, size = np.int64(rows.ctypes.data), rows.strides[0]
    first = base + start * size
    for address in range(first - first % _CACHE_LINE, base + stop * size, _CACHE_LINE):
        _prefetch(address)  # type: ignore[call-arg]  # numba supplies the first argument
