"""Look at what is stored, beneath the product's own interfaces."""

import json
import shutil
import subprocess
import tarfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from exes_platform.models import read_model
from exes_platform.storage.packing import packed, unpacked
from exes_platform.tenants import Tenant
from exes_platform.training import trainers


def current_model(store, network, model):
    """As the current version's systems get it."""
    entry = store.catalogue(network).entry()
    wanted = entry.models[model].version
    return read_model(Tenant(store), network, entry.version, trainers()[model], wanted)


def saved_and_read(bundle):
    return unpacked(np.frombuffer(bytearray(b"".join(packed(bundle))), np.uint8))


def stored_bytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def zero_4_kb(path):
    """In the middle, or all of a smaller file."""
    size = path.stat().st_size
    with path.open("r+b") as file:
        file.seek(max(size - 4096, 0) // 2)
        file.write(bytes(min(size, 4096)))


def format_1_home(folder):
    """A home that the release at 992e409 made, and what that release answered."""
    with tarfile.open(Path(__file__).parents[1] / "storage/format_1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "home", json.loads((folder / "answers.json").read_text())


@contextmanager
def mounted(command, folder):
    folder.mkdir()
    if not shutil.which(command[0]) or subprocess.run([*command, folder]).returncode:
        pytest.skip(f"This machine cannot run {command[0]}.")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def as_released(now, before):
    """An answer without the fields that were added since."""
    if isinstance(before, dict):
        return {name: as_released(now[name], value) for name, value in before.items()}
    if isinstance(before, list):
        return [as_released(*pair) for pair in zip(now, before, strict=True)]
    return now
