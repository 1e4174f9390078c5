"""A bundle is the stored form of a network or a model: named arrays and a little JSON."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import Array, Texts

_PARTS: dict[type, tuple[str, ...]] = {
    csr_array: ("data", "indices", "indptr"),
    Texts: ("utf8", "offsets"),
}


@dataclass
class Bundle:
    arrays: dict[str, Array] = field(default_factory=dict)
    meta: dict[str, Any] = field(default_factory=dict)

    def put(self, prefix: str, record: object, names: Iterable[str]) -> None:
        """Add these attributes of a record. Each is an array, a sparse matrix or `Texts`."""
        for name in names:
            key, value = prefix + name, getattr(record, name)
            parts = _PARTS.get(type(value), ())
            self.arrays |= {f"{key}.{part}": getattr(value, part) for part in parts} or {key: value}
            if isinstance(value, csr_array):
                self.meta[f"{key}.shape"] = [int(size) for size in value.shape]

    def get(self, prefix: str, names: Iterable[str]) -> dict[str, Any]:
        """The inverse of `put`."""
        return {name: self._value(prefix + name) for name in names}

    def _value(self, key: str) -> Any:
        if key in self.arrays:
            return self.arrays[key]
        shape = self.meta.get(f"{key}.shape")
        parts = tuple(
            self.arrays[f"{key}.{part}"] for part in _PARTS[csr_array if shape else Texts]
        )
        return csr_array(parts, shape=tuple(shape), copy=False) if shape else Texts(*parts)

    def content_hash(self) -> str:
        digest = hashlib.sha256(json.dumps(self.meta, sort_keys=True).encode())
        for name, array in sorted(self.arrays.items()):
            digest.update(f"{name}{array.dtype}{array.shape}".encode())
            digest.update(np.ascontiguousarray(array).ravel().view(np.uint8).data)
        return digest.hexdigest()[:16]
