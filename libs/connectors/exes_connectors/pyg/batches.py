"""How many variants share one call of the module."""

from collections.abc import Callable, Iterator, Sequence

import torch

_LARGEST = {"cpu": 1, "cuda": 64}
"""The largest batch by device type. A CPU gains nothing; other devices report no free memory."""
_LARGEST_ELSEWHERE = 4
_HEADROOM = 6
"""A memory safety factor: a pass makes unrecorded tensors, and workers may share the device."""


class Batches:
    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._largest = self._limit = _LARGEST.get(device.type, _LARGEST_ELSEWHERE)

    @property
    def enabled(self) -> bool:
        return self._largest > 1

    def run[T, R](
        self, variants: Sequence[T], attempt: Callable[[Sequence[T]], list[R] | None], nbytes: int
    ) -> Iterator[R | None]:
        """A result for each variant, or None for one that is left to run alone.

        `nbytes` is the size of one variant's inputs and record. An attempt gives None if it fails,
        as it does when memory runs out, and is then repeated on half as many.
        """
        # Let the limit grow back, since a memory shortage may have been temporary.
        self._limit = min(self._limit + 1, self._largest)
        fitting, done = _free_bytes(self._device) / (_HEADROOM * nbytes), 0
        while (size := int(min(self._limit, fitting, len(variants) - done))) > 1:
            if (results := attempt(variants[done : done + size])) is None:
                self._limit = size // 2
            else:
                done += size
                yield from results
        yield from [None] * (len(variants) - done)


def _free_bytes(device: torch.device) -> float:
    """Free device memory, including torch's unused cache, which the driver counts as taken."""
    if device.type != "cuda":
        return float("inf")
    spare = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + spare
