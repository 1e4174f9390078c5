"""Compile a function with numba, free of the GIL and cached on disk."""

import hashlib
import inspect
import logging
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile

log = logging.getLogger(__name__)


def compiled[Function: Callable[..., Any]](
    *, fastmath: set[str] | bool = False
) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        # numba checks only the kernel's own file, so after an upgrade it would go on using old
        # copies of the kernels that this one calls. It names the cache after the function.
        function.__qualname__ += f"_{_digest(function.__module__.partition('.')[0])}"
        jit = njit(cache=True, nogil=True, error_model="numpy", fastmath=fastmath)
        dispatcher: Any = jit(function)
        if folder := os.environ.get("EXES_KERNELS"):
            dispatcher._cache = _PrebuiltFirst(function, Path(folder))
        return cast(Function, dispatcher)

    return decorate


class _PrebuiltFirst(FunctionCache):
    """Looks in a read-only copy of a cache before its own. numba reads only where it can write."""

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        super().__init__(function)
        self._prebuilt = FunctionCache(function)
        self._prebuilt._cache_file = IndexDataCacheFile(
            folder / Path(self.cache_path).name,
            self._impl.filename_base,
            self._impl.locator.get_source_stamp(),
        )

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        found = self._prebuilt.load_overload(sig, target_context)
        return found or super().load_overload(sig, target_context)


class _Announcer(event.Listener):
    """Compiling takes seconds, so whoever shows progress listens to this log."""

    def on_start(self, started: event.Event) -> None:
        log.debug("compiling %s", started.data["dispatcher"].py_func.__name__)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())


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
