"""Compile a function with numba, free of the GIL and cached on disk."""

import hashlib
import inspect
import sys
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
        function.__qualname__ += f"_{_digest(function.__module__.partition('.')[0])}"
        jit = njit(cache=True, nogil=True, error_model="numpy", fastmath=fastmath)
        return cast(Function, jit(function))

    return decorate


@cache
def _digest(package: str) -> str:
    """Of every file whose kernels, or whose operations' codes, this package's kernels can use."""
    roots = (
        Path(inspect.getfile(sys.modules[name])).parent for name in sorted({package, "exes_core"})
    )
    sources = (path.read_bytes() for root in roots for path in sorted(root.rglob("*.py")))
    used = (text for text in sources if b"exes_core.kernels" in text or b" Operation(" in text)
    return hashlib.sha256(b"".join(used)).hexdigest()[:8]


kernel = compiled()
