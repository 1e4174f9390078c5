"""List what a tenant has stored. Each process reads storage directly."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np

from exes_client.errors import Damaged
from exes_client.schemas.catalogue import (
    ExportRequest,
    NetworkExport,
    NetworkInfo,
    PageRequest,
    PeoplePage,
    SkillInfo,
    SkillPage,
    SystemInfo,
    VersionInfo,
)
from exes_client.schemas.common import Person
from exes_core.cleaning import skill_key
from exes_core.edits import ATTRIBUTES, FAMILIES, WORKS
from exes_core.exporting import exported
from exes_core.resolving import describe_person
from exes_platform.models import trained_on
from exes_platform.name_search import NameIndex, name_key, namesakes_among
from exes_platform.storage.blobs import Blobs
from exes_platform.storage.catalogue import Catalogue
from exes_platform.storage.history import labels_in_versions
from exes_platform.systems import default_former, definition_named, definitions, version_of
from exes_platform.tenants import Tenant


class Directory:
    def __init__(self, tenant: Tenant) -> None:
        self._tenant, self._store = tenant, tenant.store

    def networks(self) -> list[NetworkInfo]:
        stored = self._store.catalogues().items()
        return [NetworkInfo(name=name, **dict(each.entry())) for name, each in stored]

    def versions(self, network: str) -> list[VersionInfo]:
        return [VersionInfo(**dict(entry)) for entry in self._store.catalogue(network).versions]

    def systems(self, network: str) -> list[SystemInfo]:
        catalogue = self._store.catalogue(network)
        entry, offered = catalogue.entry(), definitions(self._tenant, network, catalogue)
        defaults = {entry.default_ranker, default_former(self._tenant.network(network))}
        versions = {name: model.version for name, model in entry.models.items()}
        versions |= {name: version_of(d.connection) for name, d in offered.items() if d.connection}
        return [
            SystemInfo(
                name=name,
                kind="team_former" if definition.forms_teams else "ranker",
                ready=name in entry.models
                if definition.trainer
                else bool(entry.works or not definition.needs_works),
                default=name in defaults,
                version=versions.get(name),
                stale=name in entry.models and entry.models[name].stale,
            )
            for name, definition in offered.items()
        ]

    def skills(self, network: str, page: PageRequest) -> SkillPage:
        stored = self._tenant.network(network)
        names, holders = stored.skill_names, np.diff(stored.holders.indptr)
        start = bisect_right(names, skill_key(page.after), key=skill_key) if page.after else 0
        wanted = [skill_key(page.contains)] if page.contains else []
        rows, more = _rows(page, start, len(names), wanted, lambda: map(skill_key, names))
        skills = [SkillInfo(name=names[row], people=holders[row]) for row in rows]
        return SkillPage(skills=skills, next=skills[-1].name if more else None)

    def people(self, network: str, page: PageRequest) -> PeoplePage:
        stored = self._tenant.network(network)
        start = bisect_right(stored.person_ids, page.after) if page.after else 0
        wanted = (name_key(page.contains) or page.contains).split() if page.contains else []
        rows, more = _rows(
            page, start, stored.n_people, wanted, lambda: NameIndex.of(stored).labels
        )
        people = [describe_person(stored, row) for row in rows]
        return PeoplePage(
            people=people,
            namesakes=(namesakes_among(stored, rows) or None) if wanted else None,
            next=people[-1].person if more else None,
        )

    def namesakes(self, network: str, ids: Iterable[str]) -> dict[str, str]:
        """Map the id of each of these people who shares a name to their strongest skills."""
        current = self._tenant.network(network)
        found = (current.find_person(each) for each in ids)
        return namesakes_among(current, (row for row in found if row is not None))

    def person(self, network: str, person: str) -> Person:
        """Look up a person in the current version."""
        current = self._tenant.network(network)
        return describe_person(current, current.person(person))

    def names_of(self, network: str, person: str) -> list[str]:
        """This id's names in every stored version. Empty only if no file can contain the id."""

        def find(catalogue: Catalogue, blobs: Blobs) -> list[str]:
            names = set()
            for labels in labels_in_versions(catalogue, blobs):
                ids = labels["person_ids"]
                if (row := bisect_left(ids, person)) < len(ids) and ids[row] == person:
                    names.add(labels["person_names"][row])
            return sorted(names) or [person] * _may_hold(catalogue, blobs, person)

        return self._store.read(network, find)

    def export(self, network: str, version: str, request: ExportRequest) -> NetworkExport:
        """`current` names the newest version."""
        catalogue, asked = self._store.catalogue(network), None if version == "current" else version
        entry, reads = catalogue.entry(asked), list[str]()
        if request.system is not None:
            system = definition_named(definitions(self._tenant, network, catalogue), request.system)
            reads = system.connection.reads if system.connection else []
        fields = exported(self._tenant.network(network, entry.version), reads)
        return NetworkExport(
            network=network, version=entry.version, notes=catalogue.notes_on(asked), **fields
        )

    def families(self, network: str) -> set[str]:
        """The edit families that apply to the current version's data."""
        current = self._tenant.network(network)
        lacking = {WORKS.name: not current.works, ATTRIBUTES.name: not current.attributes}
        return {name for name in FAMILIES if not lacking.get(name)}


def _may_hold(catalogue: Catalogue, blobs: Blobs, person: str) -> bool:
    """Whether a model or a damaged file may hold the person. Models outlive their versions."""
    try:
        for blob in catalogue.blobs():
            blobs.checked(blob)
        trained = (trained_on(blobs.read(model.blob)) for model in catalogue.models.values())
        return any(each.find_person(person) is not None for each in trained)
    except Damaged:
        return True


def _rows(
    page: PageRequest, start: int, count: int, words: list[str], labels: Callable[[], Iterable[str]]
) -> tuple[list[int], bool]:
    """One page of the rows whose label contains every word, and whether more follow."""
    matching: Iterable[int] = range(start, count)
    if words:
        later = islice(enumerate(labels()), start, None)
        matching = (row for row, label in later if all(map(label.__contains__, words)))
    rows = list(islice(matching, page.limit + 1))
    return rows[: page.limit], len(rows) > page.limit
