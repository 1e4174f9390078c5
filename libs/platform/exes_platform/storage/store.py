"""One tenant's networks and models, as files.

    HOME/tenants/TENANT/NETWORK/catalogue.json
                               /VERSION/network/            a bundle
                               /VERSION/NAME.MODEL_VERSION/ a bundle

Bundles never change, and the catalogue is replaced in one rename after they are on disk. So a
reader needs no lock, and a crash leaves the last good state.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from exes_client.errors import BadInput, NotFound, did_you_mean
from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_platform.storage.bundles import check_format, read_bundle, write_bundle
from exes_platform.storage.catalogue import Catalogue

DEFAULT_TENANT = "default"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")


def default_home() -> Path:
    return Path(os.environ.get("EXES_HOME") or "~/.exes").expanduser()


def check_name(name: str, what: str) -> str:
    """Names become folder names, so they must not be able to point elsewhere."""
    if not _NAME.fullmatch(name):
        raise BadInput(
            f"{name[:80]!r} cannot name a {what}. Use up to 64 letters, digits, '.', '_' and '-', "
            "starting with a letter or a digit."
        )
    return name


class Store:
    def __init__(self, home: Path, tenant: str = DEFAULT_TENANT) -> None:
        self.home = home
        self.tenant = tenant
        self._root = home / "tenants" / check_name(tenant, "tenant")

    def folder(self, name: str) -> Path:
        return self._root / check_name(name, "network")

    def names(self) -> list[str]:
        found = self._root.glob("[!.]*/catalogue.json")
        return sorted(path.parent.name for path in found)

    def catalogue(self, name: str) -> Catalogue:
        path = self.folder(name) / "catalogue.json"
        if not path.exists():
            hint = did_you_mean(name, self.names()) or " Import one with `exes import`."
            raise NotFound(f"No network is named {name!r}.{hint}")
        catalogue = Catalogue.model_validate_json(path.read_bytes())
        check_format(catalogue.format, path)
        return catalogue

    @contextmanager
    def changing(self, name: str) -> Iterator[Catalogue]:
        """The catalogue (empty for a new network), locked, and saved if the block succeeds."""
        with self.lock(name):
            catalogue = self.catalogue(name) if name in self.names() else Catalogue()
            yield catalogue
            with self._staged(self.folder(name) / "catalogue.json") as path:
                path.write_text(catalogue.model_dump_json(indent=1), encoding="utf-8")

    def lock(self, name: str) -> FileLock:
        """Held around any change to a network, across processes. A thread may nest it."""
        self._make_root()
        return FileLock(self._root / f".{self.folder(name).name}.lock", is_singleton=True)

    def read_network(self, name: str, version: str) -> Network:
        return Network.from_bundle(self._read(name, version, "network"))

    def read_model(self, name: str, version: str, model: str, model_version: str) -> Bundle:
        return self._read(name, version, f"{model}.{model_version}")

    def write_network(self, name: str, network: Network) -> str:
        bundle = network.to_bundle()
        version = bundle.content_hash()
        self._write(self.folder(name) / version / "network", bundle)
        return version

    def write_model(self, name: str, version: str, model: str, bundle: Bundle) -> str:
        model_version = bundle.content_hash()
        self._write(self.folder(name) / version / f"{model}.{model_version}", bundle)
        return model_version

    def has_version(self, name: str, version: str) -> bool:
        return (self.folder(name) / check_name(version, "version")).is_dir()

    def delete(self, name: str) -> None:
        with self.lock(name):
            (self.folder(name) / "catalogue.json").unlink()
            self.sweep(name)

    def sweep(self, name: str) -> None:
        """Delete the files of every version that the catalogue does not list."""
        with self.lock(name):
            if name not in self.names():
                shutil.rmtree(self.folder(name), ignore_errors=True)
                return
            listed = {entry.version for entry in self.catalogue(name).versions}
            for path in self.folder(name).iterdir():
                if path.is_dir() and path.name not in listed:
                    shutil.rmtree(path)

    def _read(self, name: str, version: str, part: str) -> Bundle:
        folder = self.folder(name) / check_name(version, "version") / check_name(part, "version")
        if not folder.is_dir():
            raise NotFound(f"Version {version!r} of {name!r} holds no {part!r}.")
        return read_bundle(folder)

    def _write(self, folder: Path, bundle: Bundle) -> None:
        if not folder.exists():
            with self._staged(folder) as path:
                write_bundle(bundle, path)

    def _make_root(self) -> None:
        # Personal data and endpoints' credentials are for the owner's eyes only.
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)

    @contextmanager
    def _staged(self, final: Path) -> Iterator[Path]:
        """A path to write a file or folder at, which then moves to `final`. Hold the lock."""
        final.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=final.parent, prefix=".staged-") as staging:
            path = Path(staging) / final.name
            yield path
            for written in Path(staging).rglob("*"):
                if written.is_file():
                    with written.open("r+b") as file:
                        os.fsync(file.fileno())
            path.replace(final)
