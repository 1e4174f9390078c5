"""Bundles as folders of files."""

import json
from pathlib import Path

import numpy as np

from exes_client.errors import Conflict
from exes_core.bundle import Bundle

FORMAT = 1


def check_format(found: int, path: Path) -> None:
    if found > FORMAT:
        raise Conflict(
            f"{path} has format {found}, and this ExES reads up to {FORMAT}. Upgrade ExES."
        )


def write_bundle(bundle: Bundle, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in bundle.arrays.items():
        np.save(folder / f"{name}.npy", np.ascontiguousarray(array), allow_pickle=False)
    header = {"format": FORMAT, "arrays": sorted(bundle.arrays), "meta": bundle.meta}
    (folder / "bundle.json").write_text(json.dumps(header), encoding="utf-8")


def read_bundle(folder: Path) -> Bundle:
    header = json.loads((folder / "bundle.json").read_bytes())
    check_format(header["format"], folder)
    # Copy-on-write maps share pages between workers, yet look writable to numba, which
    # would otherwise compile each kernel a second time for read-only arrays.
    arrays = {
        name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c", allow_pickle=False))
        for name in header["arrays"]
    }
    return Bundle(arrays, header["meta"])
