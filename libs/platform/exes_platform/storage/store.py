"""One tenant's networks.

Files never change, and a catalogue is swapped only after they are stored, and only if nobody else
has swapped it meanwhile. So neither readers nor writers hold a lock, and a crash leaves the last
good state.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from exes_client.errors import Conflict, Damaged, NotFound, Unavailable, did_you_mean
from exes_core.bundle import Bundle
from exes_core.computed import COMPUTED
from exes_core.network import Network
from exes_platform.storage.blobs import Blobs
from exes_platform.storage.catalogue import FORMAT, Catalogue, VersionEntry
from exes_platform.storage.catalogue_files import COPIES, TURN
from exes_platform.storage.format_one import converted
from exes_platform.storage.history import read_version
from exes_platform.storage.installation import Storage, storage_at
from exes_platform.storage.names import DEFAULT_TENANT, check_name, network_prefix

type Step[T] = Callable[[Catalogue, Blobs], T]
"""A function of the catalogue. It is retried if another process changes the network first."""

NETWORK = "network"
"""The cache name of a version's network. Its models are cached under their own keys."""


class Store:
    def __init__(
        self, home: Path, tenant: str = DEFAULT_TENANT, storage: Storage | None = None
    ) -> None:
        self.home, self.tenant = home, check_name(tenant, "tenant")
        self.storage = storage or storage_at(home)
        self._known: dict[str, tuple[str, Catalogue]] = {}

    def catalogues(self) -> dict[str, Catalogue]:
        """Every network's catalogue, by name. Damaged catalogues are skipped."""
        found = {}
        for _, name in sorted(self.storage.catalogues.places(self.tenant)):
            with suppress(Damaged):
                found[name] = self.recorded(name)
        return {name: each for name, each in found.items() if each.versions}

    def catalogue(self, name: str) -> Catalogue:
        """The catalogue is cached and shared, so modify it only through `change`."""
        if not (catalogue := self.recorded(name)).versions:
            # Suggest `exes import` only to `default`, the tenant that it imports into by default.
            how = " with `exes import`" if self.tenant == DEFAULT_TENANT else ""
            hint = did_you_mean(name, self.catalogues()) or f" Import one{how}."
            raise NotFound(f"No network is named {name!r}.{hint}")
        return catalogue

    def recorded(self, name: str) -> Catalogue:
        """Like `catalogue`, but empty if there is no such network."""
        stamp = self._stamp(name)
        if not stamp:
            self._known.pop(name, None)
            return Catalogue()
        if (known := self._known.get(name)) is None or known[0] != stamp:
            known = self._known[name] = self._load(name)
        return known[1]

    def last_seen(self, name: str) -> Catalogue:
        """The cached catalogue, without checking storage for a newer one."""
        known = self._known.get(name)
        return known[1] if known else self.recorded(name)

    def read[T](self, name: str, step: Step[T]) -> T:
        while True:
            catalogue = self.recorded(name)
            try:
                return step(catalogue, self._blobs(name))
            except Damaged:
                if self.recorded(name).nonce == catalogue.nonce:
                    raise

    def change[T](self, name: str, step: Step[T]) -> T:
        """Save what `step` makes of the catalogue, which is empty for a new network."""
        while True:
            (stamp, catalogue), blobs = self._load(name), self._blobs(name)
            try:
                result = step(catalogue, blobs)
            except BaseException as error:
                blobs.discard()
                if isinstance(error, Damaged | FileNotFoundError) and self._stamp(name) != stamp:
                    continue
                raise
            if self._commit(name, stamp, catalogue, blobs):
                return result

    def read_network(self, name: str, version: str | None = None) -> Network:
        """By default the current version."""
        return Network.from_bundle(self.part(name, version, NETWORK, read_version))

    def part(
        self,
        name: str,
        version: str | None,
        part: str,
        make: Callable[[Catalogue, Blobs, VersionEntry], Bundle],
    ) -> Bundle:
        """Load a part of a version, building it with `make`. Only the current version is cached."""

        def step(catalogue: Catalogue, blobs: Blobs) -> Bundle:
            entry = (catalogue if catalogue.versions else self.catalogue(name)).entry(version)
            if version not in (None, entry.version):
                raise Unavailable("Someone was erased from this version just now. Try again.")
            key = self.tenant, name, _item(catalogue, entry, part)
            if found := self.storage.cache.get(key):
                return found
            made = make(catalogue, blobs, entry)
            if key[2] not in _cached_items(catalogue):
                return made
            self.cache_part(name, catalogue, part, made)
            return self.storage.cache.get(key) or made

        return self.read(name, step)

    def cache_part(self, name: str, catalogue: Catalogue, part: str, bundle: Bundle) -> None:
        """Cache a part of this catalogue's current version."""
        self.storage.cache.put(
            (self.tenant, name, _item(catalogue, catalogue.entry(), part)), bundle
        )
        self.trim_cache(name)  # An erasure may have invalidated it meanwhile.

    def trim_cache(self, name: str) -> None:
        self.storage.cache.keep_only(self.tenant, name, _cached_items(self.recorded(name)))

    def delete(self, name: str, version: str | None = None) -> None:
        """Delete one version, or all. The record of erased people is kept."""

        def step(catalogue: Catalogue, blobs: Blobs) -> None:
            if version is None:
                catalogue.versions, catalogue.connections = [], {}
            else:
                catalogue.versions.remove(entry := catalogue.entry(version))
                if entry.version != version:  # A former id: the entry may merge several versions.
                    raise Conflict(
                        f"An erasure made {version} part of version {entry.version}. To delete "
                        "that, name it."
                    )
                if not catalogue.versions:
                    raise Conflict(f"That is the only version of {name!r}. Delete the network.")
            catalogue.void_caches()

        try:
            self.catalogue(name)
        except Damaged:
            if version is not None:
                raise
            self._commit(name, self._stamp(name), Catalogue(), self._blobs(name))
        self.change(name, step)

    def reserve_room(self, name: str) -> None:
        """Reserve enough disk to rewrite the home's largest file and a snapshot's deltas."""
        if (reserve := self.storage.reserve) is None:
            return
        kept = []
        with suppress(Damaged):
            kept.append(self.recorded(name))
        if not reserve.exists():
            for tenant in {tenant for tenant, _ in self.storage.catalogues.places()}:
                kept += Store(self.home, tenant, self.storage).catalogues().values()
        if sizes := [blob.size for each in kept for blob in each.blobs()]:
            reserve.keep(2 * max(sizes))

    @contextmanager
    def using_reserve(self, name: str) -> Iterator[None]:
        """Release the reserve during an erasure or deletion, which must work on a full disk."""
        self.storage.make_room()
        try:
            yield
        finally:
            self.reserve_room(name)

    def _blobs(self, name: str) -> Blobs:
        return Blobs(self.storage.objects, network_prefix(self.tenant, name))

    def _stamp(self, name: str) -> str:
        return self.storage.catalogues.stamp(self.tenant, check_name(name, "network"))

    def _load(self, name: str) -> tuple[str, Catalogue]:
        if not self._stamp(name):
            return "", Catalogue()
        stamp, body = self.storage.catalogues.read(self.tenant, name)
        fields = json.loads(body)
        if fields["format"] > FORMAT:
            raise Conflict(
                f"{name!r} has format {fields['format']}, and this ExES reads up to {FORMAT}. "
                "Upgrade ExES."
            )
        if fields["format"] == FORMAT:
            return stamp, Catalogue.model_validate(fields)
        blobs = self._blobs(name)
        try:
            catalogue = converted(fields, self.home / network_prefix(self.tenant, name), blobs)
        except BaseException:
            blobs.discard()
            raise
        if self._commit(name, stamp, catalogue, blobs):
            self.reserve_room(name)
        return self._load(name)

    def _commit(self, name: str, stamp: str, catalogue: Catalogue, blobs: Blobs) -> bool:
        """Swap in the catalogue and delete unused files. False if another writer swapped first.

        Only files listed before the swap are deleted. Anyone still writing those started from an
        older catalogue, and will have to retry.
        """
        prefix, objects = network_prefix(self.tenant, name), self.storage.objects
        catalogue.settle()
        before = objects.listed(prefix)
        body = catalogue.model_dump_json().encode()
        if not self.storage.catalogues.swap(self.tenant, name, stamp, body):
            blobs.discard()
            return False
        used = {*COPIES, TURN, *(blob.name.partition("/")[0] for blob in catalogue.blobs())}
        objects.delete([k for k in before if k.removeprefix(prefix).partition("/")[0] not in used])
        self.trim_cache(name)
        return True


def _item(catalogue: Catalogue, entry: VersionEntry, part: str) -> str:
    return f"{catalogue.epoch[:12]}.{entry.version}.{part}"


def _cached_items(catalogue: Catalogue) -> set[str]:
    current = catalogue.versions[-1:]
    return {
        _item(catalogue, e, part) for e in current for part in (NETWORK, *COMPUTED, *e.model_keys())
    }
