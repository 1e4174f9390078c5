"""A bundle is the stored form of a network or a model: named arrays and a little JSON."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import Array, Texts


@dataclass
class Bundle:
    arrays: dict[str, Array] = field(default_factory=dict)
    meta: dict[str, Any] = field(default_factory=dict)

    def put_sparse(self, name: str, matrix: csr_array) -> None:
        self.arrays[f"{name}.data"] = matrix.data
        self.arrays[f"{name}.indices"] = matrix.indices
        self.arrays[f"{name}.indptr"] = matrix.indptr
        self.meta[f"{name}.shape"] = [int(size) for size in matrix.shape]

    def sparse(self, name: str) -> csr_array:
        parts = tuple(self.arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr"))
        return csr_array(parts, shape=tuple(self.meta[f"{name}.shape"]), copy=False)

    def put_texts(self, name: str, texts: Texts) -> None:
        self.arrays[f"{name}.utf8"] = texts.utf8
        self.arrays[f"{name}.offsets"] = texts.offsets

    def texts(self, name: str) -> Texts:
        return Texts(self.arrays[f"{name}.utf8"], self.arrays[f"{name}.offsets"])

    def content_hash(self) -> str:
        digest = hashlib.sha256(json.dumps(self.meta, sort_keys=True).encode())
        for name, array in sorted(self.arrays.items()):
            digest.update(f"{name}{array.dtype}{array.shape}".encode())
            digest.update(np.ascontiguousarray(array).ravel().view(np.uint8).data)
        return digest.hexdigest()[:16]
