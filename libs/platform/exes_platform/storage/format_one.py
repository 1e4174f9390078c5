"""Convert a network from format 1, which held each version whole, as folders of arrays."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_platform.storage.blobs import Blobs
from exes_platform.storage.catalogue import Blob, Catalogue, StoredModel, VersionEntry
from exes_platform.storage.history import with_labels, write_version

_UNREADABLE = (FileNotFoundError, EOFError, ValueError, KeyError)
_RECOMPUTED = ("levels", "hidden", "embeddings", "active_")
"""Prefixes of the network-specific arrays in a model with a `fingerprint`, which are dropped."""


def converted(old: dict[str, Any], folder: Path, blobs: Blobs) -> Catalogue:
    """A version whose content does not match its id stays listed, as damaged, with its files."""
    catalogue = Catalogue(connections=old["connections"])
    for listed in old["versions"]:
        entry = VersionEntry(**listed, snapshot=listed["version"])
        catalogue.saved_by |= dict.fromkeys(listed["jobs"], entry.version)
        if network := _network(folder / entry.version):
            stored = write_version(catalogue, blobs, network, catalogue.find(None))
            entry.snapshot, entry.delta = stored.snapshot, stored.delta
        else:
            catalogue.snapshots[entry.version] = Blob(name=entry.version)
        keys = {path.name for path in (folder / entry.version).glob("[!.]*.*")}
        entry.earlier_models = sorted(keys.difference(entry.model_keys()))
        for key in (*entry.earlier_models, *entry.model_keys()):
            blob = Blob(name=f"{entry.version}/{key}")
            with suppress(*_UNREADABLE):
                if network:
                    blob = blobs.write("model", with_labels(_model(folder / blob.name), network))
            if blob.checksum or key not in catalogue.models:
                catalogue.models[key] = StoredModel(blob=blob)
        catalogue.versions.append(entry)
    return catalogue


def _network(folder: Path) -> Network | None:
    with suppress(*_UNREADABLE):
        if (bundle := _read(folder / "network")).content_hash() == folder.name:
            return Network.from_bundle(bundle)
    return None


def _model(folder: Path) -> Bundle:
    model = _read(folder)
    if model.content_hash() != folder.suffix[1:]:
        raise ValueError("The content does not match its id.")
    if model.meta.pop("fingerprint", None) is not None:
        model.arrays = {k: a for k, a in model.arrays.items() if not k.startswith(_RECOMPUTED)}
    return model


def _read(folder: Path) -> Bundle:
    header = json.loads((folder / "bundle.json").read_bytes())
    arrays = {name: np.load(folder / f"{name}.npy") for name in header["arrays"]}
    return Bundle(arrays, header["meta"])
