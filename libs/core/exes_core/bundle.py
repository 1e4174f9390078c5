"""A bundle is the stored form of a network or a model: named arrays and a little JSON."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from exes_client.errors import Conflict
from exes_core.arrays import Array, Texts

FORMAT = 1


def check_format(found: int, path: Path) -> None:
    if found > FORMAT:
        raise Conflict(
            f"{path} has format {found}, and this ExES reads up to {FORMAT}. Upgrade ExES."
        )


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

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, array in self.arrays.items():
            np.save(folder / f"{name}.npy", np.ascontiguousarray(array), allow_pickle=False)
        header = {"format": FORMAT, "arrays": sorted(self.arrays), "meta": self.meta}
        (folder / "bundle.json").write_text(json.dumps(header), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        header = json.loads((folder / "bundle.json").read_bytes())
        check_format(header["format"], folder)
        # Copy-on-write maps share pages between workers, yet look writable to numba, which
        # would otherwise compile each kernel a second time for read-only arrays.
        arrays = {
            name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c", allow_pickle=False))
            for name in header["arrays"]
        }
        return cls(arrays, header["meta"])
