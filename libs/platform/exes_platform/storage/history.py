"""Versions as snapshots and deltas. Reading one takes one snapshot and at most one delta."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from exes_client.errors import Damaged
from exes_core.arrays import Texts
from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_platform.storage.blobs import Blobs
from exes_platform.storage.catalogue import Catalogue, VersionEntry
from exes_platform.storage.deltas import difference, is_same, patched

TRAINED_ON = "trained_on."
"""A stored model holds, under this prefix, the ids and skills that its rows stand for."""
_LABELS = ("person_ids", "person_names", "skill_names")


def write_version(
    catalogue: Catalogue, blobs: Blobs, network: Network, like: VersionEntry | None
) -> VersionEntry:
    """Store a version, as a delta on `like`'s snapshot if worthwhile. Returns its new entry."""
    bundle = network.to_bundle()
    version = bundle.content_hash()
    entry = VersionEntry(
        version=version,
        created=datetime.now(UTC),
        people=network.n_people,
        skills=network.n_skills,
        collaborations=network.n_collaborations,
        works=len(network.works or ()),
        snapshot=version,
    )
    with suppress(Damaged):  # If a snapshot is damaged, fall through and write a new one.
        if version in catalogue.snapshots:
            blobs.checked(catalogue.snapshots[version])
            return entry
        if like is not None:
            snapshot = catalogue.snapshots[like.snapshot]
            base = blobs.read(snapshot)
            delta = difference(base, bundle)
            # Verify the delta now: a bug here would lose data, unnoticed until the cache is
            # cleared.
            if not is_same(patched(base, delta), bundle):
                raise AssertionError("A delta does not give back its version.")
            blob = blobs.write("delta", delta)
            others = (e.delta for e in catalogue.versions if e.snapshot == like.snapshot)
            # Deltas grow over time. Write a new snapshot once they total more than the old one.
            if sum(each.size for each in (blob, *others) if each) < snapshot.size:
                return entry.model_copy(update={"snapshot": like.snapshot, "delta": blob})
    catalogue.snapshots[version] = blobs.write("snapshot", bundle)
    return entry


def read_version(catalogue: Catalogue, blobs: Blobs, entry: VersionEntry) -> Bundle:
    snapshot = blobs.read(catalogue.snapshots[entry.snapshot])
    return patched(snapshot, blobs.read(entry.delta)) if entry.delta else snapshot


def with_labels(model: Bundle, network: Network) -> Bundle:
    labelled = Bundle(dict(model.arrays), model.meta)
    labelled.put(TRAINED_ON, network, ("person_ids", "skill_names"))
    return labelled


def labels_in_versions(catalogue: Catalogue, blobs: Blobs) -> Iterator[dict[str, Texts]]:
    """The ids, names and skills of each snapshot and version that can be read."""
    snapshot = lru_cache(1)(lambda key: blobs.read(catalogue.snapshots[key]))
    for key in catalogue.snapshots:
        with suppress(Damaged):
            yield snapshot(key).get("", _LABELS)
            for entry in catalogue.versions:
                if entry.snapshot == key and entry.delta:
                    with suppress(Damaged):
                        yield patched(snapshot(key), blobs.read(entry.delta), _LABELS).get(
                            "", _LABELS
                        )
