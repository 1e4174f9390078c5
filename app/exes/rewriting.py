"""Rewrite a network's versions and models, one at a time, without the erased people.

Each lists its pending erasures in `owed`, and a new version inherits its parent's list. So imports
and updates can continue meanwhile, and an interrupted erasure resumes where it stopped.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from exes_client.errors import Damaged
from exes_client.schemas.imports import UpdateRequest
from exes_core.arrays import Texts
from exes_core.cleaning import skill_key
from exes_core.network import Network
from exes_core.progress import Progress
from exes_ingest.building.updating import updated
from exes_platform.models import fitted, outline, trained_on
from exes_platform.privacy.erasures import Erasure
from exes_platform.storage.blobs import Blobs
from exes_platform.storage.catalogue import Catalogue, VersionEntry
from exes_platform.storage.history import (
    labels_in_versions,
    read_version,
    with_labels,
    write_version,
)
from exes_platform.storage.store import Store
from exes_platform.training import trainers


@dataclass
class Rewritten:
    versions: int = 0
    deleted: int = 0
    notes: list[str] = field(default_factory=list)


class Rewriting:
    def __init__(self, store: Store, name: str, erasures: Sequence[Erasure]) -> None:
        self._store, self._name = store, name
        self._erasures = [each for each in erasures if each.labels]
        self._ours = {each.id for each in self._erasures}
        self._people = {each.labels[0] for each in self._erasures}
        self._skills_left: set[str] | None = None

    def begin(self) -> None:
        """Mark every version and model for rewriting, and bar the people from imports and
        updates."""

        def mark(catalogue: Catalogue, blobs: Blobs) -> None:
            self._rescue_current(catalogue, blobs)
            fresh = sorted(self._ours.difference(catalogue.erasures))
            catalogue.erasures += fresh
            catalogue.erased |= set(map(catalogue.hashed, self._people))
            for entry in catalogue.versions:
                entry.owed += fresh
            for model in catalogue.models.values():
                model.owed += fresh
            catalogue.void_caches()

        self._store.change(self._name, mark)

    def finish(self, progress: Progress) -> Rewritten:
        total = Rewritten()
        while done := self._store.change(self._name, partial(self._next, progress)):
            total.versions += done.versions
            total.deleted += done.deleted
            total.notes += [note for note in done.notes if note not in total.notes]
        return total

    def _rescue_current(self, catalogue: Catalogue, blobs: Blobs) -> None:
        """Restore a damaged current version from the cache, before the erasure clears the cache."""
        for entry in catalogue.versions[-1:]:
            try:
                read_version(catalogue, blobs, entry)
            except Damaged:
                with suppress(Damaged):
                    cached = self._store.read_network(self._name)
                    if write_version(catalogue, blobs, cached, None).version == entry.version:
                        entry.snapshot, entry.delta = entry.version, None

    def _next(self, progress: Progress, catalogue: Catalogue, blobs: Blobs) -> Rewritten | None:
        """Rewrite one version (newest first, as it is in use) or one model. None when done."""
        versions = [each for each in catalogue.versions if self._ours.intersection(each.owed)]
        progress.report("rewriting versions", 1 - len(versions) / max(len(catalogue.versions), 1))
        if versions:
            if versions[-1] is catalogue.entry():
                catalogue.void_caches()
            return self._version(catalogue, blobs, versions[-1])
        for key, model in catalogue.models.items():
            if self._ours.intersection(model.owed):
                return self._model(catalogue, blobs, key)
        catalogue.void_caches()
        return None

    def _version(self, catalogue: Catalogue, blobs: Blobs, old: VersionEntry) -> Rewritten:
        place, owed = catalogue.versions.index(old), sorted(set(old.owed) - self._ours)
        try:
            network = Network.from_bundle(read_version(catalogue, blobs, old))
        except Damaged:
            del catalogue.versions[place]
            note = f"Version {old.version} was damaged, so it was deleted. Import its data again."
            return Rewritten(deleted=1, notes=[note])
        held = [person for person in self._people if network.find_person(person) is not None]
        if len(held) == network.n_people:
            del catalogue.versions[place]
            note = f"Nobody else was in version {old.version}, so it was deleted."
            return Rewritten(deleted=1, notes=[note])
        labels = [label for each in self._erasures for label in each.labels]
        network, report = updated(network, UpdateRequest(remove_people=held), labels)
        # Base the delta only on an already rewritten version, or the old snapshot would be kept.
        like = next((e for e in catalogue.versions[place + 1 :] if set(e.owed) <= set(owed)), None)
        new = write_version(catalogue, blobs, network, like)
        changed = new.version != old.version
        kept = old.model_dump(include={"created", "earlier_models", "default_ranker"})
        former = old.former + [old.version] * changed
        new = new.model_copy(update=kept | {"models": old.models, "owed": owed, "former": former})
        for model in new.models.values():
            model.stale |= changed
        catalogue.versions[place] = new
        merged = _merge_twins(catalogue, new.version)
        if any(
            each.what == "skills held" and "named after" in each.reason for each in report.dropped
        ):
            report.notes.append("A skill was named after them, so others lost it too.")
        return Rewritten(int(changed), merged, report.notes)

    def _model(self, catalogue: Catalogue, blobs: Blobs, key: str) -> Rewritten:
        model, name = catalogue.models[key], key.partition(".")[0]
        if self._skills_left is None:
            every = labels_in_versions(catalogue, blobs)
            self._skills_left = {skill_key(s) for each in every for s in each["skill_names"]}
        with suppress(Damaged):
            old = trained_on(stored := blobs.read(model.blob))
            rest = outline(
                Texts.of(person for person in old.person_ids if person not in self._people),
                Texts.of(name for name in old.skill_names if skill_key(name) in self._skills_left),
            )
            if rest.n_people and (smaller := fitted(trainers()[name], stored, rest)):
                model.blob = blobs.write("model", with_labels(smaller, rest))
                model.owed = sorted(set(model.owed) - self._ours)
                return Rewritten()
        catalogue.drop_model(key)
        return Rewritten(notes=[f"The model {name} could not be kept. Train it again."])


def _merge_twins(catalogue: Catalogue, version: str) -> int:
    """Merge versions that the erasure made identical. Returns how many were removed."""
    *earlier, last = [entry for entry in catalogue.versions if entry.version == version]
    for twin in earlier:
        last.former += twin.former
        last.earlier_models += [*twin.earlier_models, *twin.model_keys()]
        catalogue.versions.remove(twin)
    return len(earlier)
