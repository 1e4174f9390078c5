"""Make a network the current version of its name."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from exes_client.errors import Damaged
from exes_core.cleaning import skill_key
from exes_core.network import Network
from exes_core.progress import SILENT, Progress
from exes_platform.models import fitted
from exes_platform.storage.blobs import Blobs
from exes_platform.storage.catalogue import (
    UNTRAINED_RANKER,
    Catalogue,
    ModelEntry,
    VersionEntry,
    model_key,
)
from exes_platform.storage.history import write_version
from exes_platform.storage.store import NETWORK, Store
from exes_platform.training import trainers


@dataclass(frozen=True)
class Published:
    entry: VersionEntry
    network: Network
    notes: list[str]
    repeated: bool = False
    """True if an earlier attempt of the same job already saved this version."""
    protected: Collection[str] = ()


def publish(
    store: Store,
    name: str,
    source: Network | Callable[[Catalogue], Network],
    progress: Progress = SILENT,
    job: str | None = None,
) -> Published:
    """Save a new current version. A callable `source` is called again if the catalogue changes."""

    def step(catalogue: Catalogue, blobs: Blobs) -> tuple[Catalogue, Published]:
        if saved := saved_before(store, name, catalogue, job):
            return catalogue, saved
        network = source(catalogue) if callable(source) else source
        progress.report("saving", 0)
        current = catalogue.find(None)
        entry = write_version(catalogue, blobs, network, current)
        for old in catalogue.versions:
            old.former = [each for each in old.former if each != entry.version]
            if old.version == entry.version:
                entry = old.model_copy(update={"snapshot": entry.snapshot, "delta": entry.delta})
        notes = _keep_protected(catalogue, network)
        if current:
            entry.owed = sorted({*entry.owed, *current.owed})
            notes += _carry_models(catalogue, blobs, current, entry, network)
        catalogue.versions = [e for e in catalogue.versions if e.version != entry.version] + [entry]
        if job:
            catalogue.saved_by[job] = entry.version
        progress.report("saving", 1)  # The last chance to hear of a cancellation.
        return catalogue, Published(entry, network, notes, protected=catalogue.protected)

    catalogue, published = store.change(name, step)
    if not published.repeated:
        store.reserve_room(name)
        store.cache_part(name, catalogue, NETWORK, published.network.to_bundle())
    return published


def saved_before(
    store: Store, name: str, catalogue: Catalogue, job: str | None
) -> Published | None:
    """What this job already saved, if anything. A retry must not overwrite later versions."""
    if job not in catalogue.saved_by:
        return None
    entry = catalogue.entry(catalogue.saved_by[job])
    note = "An earlier attempt saved this. What it left out is not listed."
    return Published(
        entry, store.read_network(name, entry.version), [note], True, catalogue.protected
    )


def _keep_protected(catalogue: Catalogue, network: Network) -> list[str]:
    before = catalogue.protected if catalogue.versions else set()
    attributes = {skill_key(each.name): each for each in network.attributes or ()}
    catalogue.protected = before | {key for key, each in attributes.items() if each.protected}
    if catalogue.versions and catalogue.protected != before:
        catalogue.void_caches()  # Earlier versions may be loaded without the protection.
    return [
        f"{each.name!r} stays protected. To lift that, delete the network and import it again."
        for key, each in attributes.items()
        if key in before and not each.protected
    ]


def _carry_models(
    catalogue: Catalogue, blobs: Blobs, old: VersionEntry, new: VersionEntry, network: Network
) -> list[str]:
    """Give `new` the models of `old` that it lacks, and keep only those that fit it."""
    stale = {name: ModelEntry(version=m.version, stale=True) for name, m in old.models.items()}
    if old.default_ranker not in new.models and old.default_ranker in stale:
        new.default_ranker = old.default_ranker
    offered, new.models, notes = [*stale.items(), *new.models.items()], {}, {}
    for name, model in offered:
        try:
            stored = blobs.read(catalogue.models[model_key(name, model.version)].blob)
        except Damaged:
            notes[name] = f"The model {name} was damaged, and is left out. Train it again."
            continue
        if fitted(trainers()[name], stored, network) is not None:
            new.models[name] = model
    if new.default_ranker not in new.models:
        new.default_ranker = UNTRAINED_RANKER
    return [note for name, note in notes.items() if name not in new.models]
