"""The record of one network: its versions, their files and models, and its connected systems."""

import secrets
from hashlib import blake2b

from pydantic import BaseModel, Field

from exes_client.errors import NotFound
from exes_client.schemas.catalogue import VersionInfo
from exes_client.schemas.connections import Connection

FORMAT = 2
UNTRAINED_RANKER = "match"
_JOBS_REMEMBERED = 1000


def _random() -> str:
    return secrets.token_hex(16)


class Blob(BaseModel):
    name: str
    size: int = 0
    checksum: str = ""
    """Empty if the file is known to be damaged."""


class StoredModel(BaseModel):
    blob: Blob
    owed: list[str] = []
    """Ids of the pending erasures that must still rewrite this model."""


class ModelEntry(BaseModel):
    version: str
    stale: bool = False
    """Trained on an earlier version of the network."""


class VersionEntry(VersionInfo):
    snapshot: str
    delta: Blob | None = None
    """This version's difference from its snapshot."""
    models: dict[str, ModelEntry] = {}
    """The newest model of each name."""
    earlier_models: list[str] = []
    """Keys of replaced models, which are kept for replays."""
    default_ranker: str = UNTRAINED_RANKER
    owed: list[str] = []
    """Ids of the pending erasures that must still rewrite this version."""

    def model_keys(self) -> list[str]:
        return [model_key(name, each.version) for name, each in self.models.items()]


class Catalogue(BaseModel):
    format: int = FORMAT
    nonce: str = ""
    """A random value, renewed at each save, so that no two saved states are equal."""
    epoch: str = Field(default_factory=_random)
    """Changes when data is removed, which invalidates every cache."""
    versions: list[VersionEntry] = []
    """Oldest first; the last is current. Empty after the network was deleted."""
    snapshots: dict[str, Blob] = {}
    """Whole versions, by their ids."""
    models: dict[str, StoredModel] = {}
    connections: dict[str, Connection] = {}
    saved_by: dict[str, str] = {}
    """The version that each recent job saved, so that a retried job does not save twice."""
    protected: set[str] = set()
    """Keys of protected attributes. Protecting one in any version protects it in all."""
    erasures: list[str] = []
    """Ids of the erasures that have begun."""
    erased: set[str] = set()
    """Keyed hashes of the ids that imports and updates leave out."""
    erased_key: str = Field(default_factory=_random)

    def find(self, version: str | None) -> VersionEntry | None:
        """Find a version by its id, or an id it had before an erasure. None finds the newest."""
        exact = (each for each in reversed(self.versions) if version in (None, each.version))
        return next(exact, None) or next((e for e in self.versions if version in e.former), None)

    def entry(self, version: str | None = None) -> VersionEntry:
        if entry := self.find(version):
            return entry
        if not self.versions:
            raise NotFound("The network has been deleted. Import it again.")
        raise NotFound(
            f"The network has no version {version!r}. The current one is "
            f"{self.versions[-1].version!r}."
        )

    def notes_on(self, version: str | None) -> list[str]:
        """A warning if the requested version was rewritten by an erasure."""
        entry = self.entry(version)
        if version == entry.version == self.entry().version or not (version and entry.former):
            return []
        return [
            "Someone has been erased from this version since it was made, so answers may differ "
            f"from those given then. Without them, its id is {entry.version}."
        ]

    def hashed(self, person: str) -> str:
        return blake2b(person.encode(), key=self.erased_key.encode(), digest_size=16).hexdigest()

    def is_erased(self, person: str) -> bool:
        return bool(self.erased) and self.hashed(person) in self.erased

    def void_caches(self) -> None:
        self.epoch = _random()

    def drop_model(self, key: str) -> None:
        del self.models[key]
        for entry in self.versions:
            entry.models = {n: m for n, m in entry.models.items() if model_key(n, m.version) != key}
            if entry.default_ranker not in entry.models:
                entry.default_ranker = UNTRAINED_RANKER

    def blobs(self) -> list[Blob]:
        deltas = [entry.delta for entry in self.versions if entry.delta]
        return [*self.snapshots.values(), *deltas, *(each.blob for each in self.models.values())]

    def settle(self) -> None:
        """Before saving: drop the snapshots and models that no version uses."""
        self.nonce = _random()
        snapshots = {entry.snapshot for entry in self.versions}
        models = {key for e in self.versions for key in (*e.model_keys(), *e.earlier_models)}
        self.snapshots = {key: each for key, each in self.snapshots.items() if key in snapshots}
        self.models = {key: each for key, each in self.models.items() if key in models}
        self.saved_by = dict(list(self.saved_by.items())[-_JOBS_REMEMBERED:])


def model_key(model: str, version: str) -> str:
    return f"{model}.{version}"
