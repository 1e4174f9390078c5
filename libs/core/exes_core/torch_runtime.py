"""Where and how torch code runs. Import this only where torch is needed."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from exes_client.errors import BadInput


def device_named(name: str) -> torch.device:
    """`cpu`, `cuda` or `cuda:N`, if this machine has it."""
    gpus = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    if name != "cpu" and ("cuda:0" if name == "cuda" else name) not in gpus:
        raise BadInput(f"torch finds no device {name!r} here. Use {' or '.join(['cpu', *gpus])}.")
    return torch.device(name)


@contextmanager
def steady_torch() -> Iterator[None]:
    """One thread, since torch splits sums by thread count and a seed must give one model."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "CSR is in beta"
            yield
    finally:
        torch.set_num_threads(threads)
