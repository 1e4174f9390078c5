"""Where torch code runs."""

import torch

from exes_core.errors import BadInput


def device_named(name: str) -> torch.device:
    """`cpu`, `cuda` or `cuda:N`, if this machine has it."""
    gpus = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    if name != "cpu" and ("cuda:0" if name == "cuda" else name) not in gpus:
        raise BadInput(f"torch finds no device {name!r} here. Use {' or '.join(['cpu', *gpus])}.")
    return torch.device(name)
