"""A bundle as one run of bytes: a JSON header, then each array, aligned for mapping."""

import json
from collections.abc import Iterator
from math import prod

import numpy as np

from exes_core.arrays import Array
from exes_core.bundle import Bundle

_ALIGNMENT = 64
_LENGTH_BYTES = 8


def packed(bundle: Bundle) -> Iterator[bytes | memoryview]:
    arrays = {name: np.ascontiguousarray(array) for name, array in bundle.arrays.items()}
    layout = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    header = json.dumps({"meta": bundle.meta, "arrays": layout}).encode()
    head = len(header).to_bytes(_LENGTH_BYTES, "little") + header
    parts: list[bytes | memoryview] = [a.ravel().view(np.uint8).data for a in arrays.values()]
    parts.insert(0, head)
    for part in parts:
        yield part
        yield bytes(-len(part) % _ALIGNMENT)


def unpacked(content: Array) -> Bundle:
    """Its arrays are views of `content`, an array of bytes."""
    end = _LENGTH_BYTES + int.from_bytes(content[:_LENGTH_BYTES].tobytes(), "little")
    header = json.loads(content[_LENGTH_BYTES:end].tobytes())
    arrays = {}
    for name, dtype, shape in header["arrays"]:
        start = end + -end % _ALIGNMENT
        end = start + prod(shape) * np.dtype(dtype).itemsize
        # Use `frombuffer`, since SciPy copies an array that looks like a slice of a larger one.
        arrays[name] = np.frombuffer(content[start:end].data, dtype).reshape(shape)
    return Bundle(arrays, header["meta"])
