"""Compile a function with numba, free of the GIL and cached on disk."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(*, fastmath: set[str] | bool = False) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        # numba checks only the kernel's own file, so after an upgrade it would go on using old
        # copies of the kernels that this one calls. It names the cache after the function.
        function.__qualname__ += f"_{_digest(Path(inspect.getfile(function)).parent)}"
        jit = njit(cache=True, nogil=True, error_model="numpy", fastmath=fastmath)
        return cast(Function, jit(function))

    return decorate


@cache
def _digest(folder: Path) -> str:
    sources = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(sources).hexdigest()[:8]


kernel = compiled()
