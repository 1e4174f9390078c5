"""The record of one network: its versions, their models and the systems connected to it."""

from pydantic import BaseModel

from exes_client.errors import NotFound
from exes_client.schemas.catalogue import VersionInfo
from exes_client.schemas.connections import Connection
from exes_platform.storage.bundles import FORMAT

UNTRAINED_RANKER = "match"


class ModelEntry(BaseModel):
    version: str
    stale: bool = False
    """Carried over from an earlier version of the network."""


class VersionEntry(VersionInfo):
    models: dict[str, ModelEntry] = {}
    """The newest model of each name. Older ones stay on disk for replays."""
    default_ranker: str = UNTRAINED_RANKER
    jobs: list[str] = []
    """The jobs that made it, so that one whose worker died after saving is not repeated."""


class Catalogue(BaseModel):
    format: int = FORMAT
    versions: list[VersionEntry] = []
    """Oldest first; the last is current."""
    connections: dict[str, Connection] = {}

    def entry(self, version: str | None = None) -> VersionEntry:
        for entry in reversed(self.versions):
            if version in (None, entry.version):
                return entry
        raise NotFound(
            f"The network has no version {version!r}. The current one is "
            f"{self.versions[-1].version!r}."
        )
