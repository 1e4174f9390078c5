"""Erase people from a network: its files first, then the database.

Every step can be repeated, so an erasure that was cut short is finished by running it again.
"""

import shutil
import time
from collections.abc import Sequence
from contextlib import closing

from exes_client.schemas.erasure import ErasureRequest, ErasureResult
from exes_client.schemas.imports import UpdateRequest
from exes_core.progress import Progress
from exes_platform.database.engine import Database
from exes_platform.directory import Directory
from exes_platform.jobs.runner import REPORT_SECONDS
from exes_platform.privacy.audit import Actor, Audit, Event
from exes_platform.privacy.erasures import Erasure, Erasures
from exes_platform.storage.store import Store
from exes_platform.storage.uploads import Uploads
from exes_platform.tenants import Tenant


def erase(
    tenant: Tenant, network: str, request: ErasureRequest, progress: Progress
) -> ErasureResult:
    """Without a server, though one may be running on the same files and database."""
    tenant.store.folder(network)
    with closing(Database.of_installation(tenant.store.home)) as database:
        erasures = Erasures(database, changed=lambda job_id: None)
        labels = erasures.labels_of(Directory(tenant), tenant.name, network, request.person)
        with database.transaction() as connection:
            erasures.add(connection, tenant.name, network, labels)
            event = Event("erasure", network, person=request.person)
            Audit(database).record(connection, Actor.local(tenant.name), [event])
        return carry_out(tenant, erasures, network, progress)


def carry_out(tenant: Tenant, erasures: Erasures, name: str, progress: Progress) -> ErasureResult:
    """Finish every erasure that the network is owed."""
    store = tenant.store
    with store.lock(name):
        pending = erasures.unfinished(tenant.name, name)
        people = _people(pending)
        notes, deleted, erased = [], 0, 0
        if people:
            before = _versions(store, name)
            notes = _remove(tenant, name, pending, progress.part(0, 0.7))
            left = _keep_only_current(store, name)
            deleted = len(set(before) - {left})
            progress.report("erasing jobs", 0.7)
            erasures.close(tenant.name, name, pending, left)
            for upload in erasures.uploads_of(tenant.name, name):
                shutil.rmtree(Uploads(store.home).folder(tenant.name, upload), ignore_errors=True)
            erased = erasures.purge(tenant.name, name, pending)
        if pending:
            # A cancelled import or update may be waiting for the lock. After this long, its next
            # progress report is sure to tell it so, and that comes before it saves anything.
            time.sleep(2 * REPORT_SECONDS)
            progress.report("compacting the database", 0.9)
            erasures.finish(pending)
        version = next(reversed(_versions(store, name)), None)
    tenant.forget_deleted()
    return ErasureResult(
        network=name,
        version=version,
        versions_deleted=deleted,
        jobs_erased=erased,
        notes=notes + _elsewhere(store, people),
    )


def _people(pending: Sequence[Erasure]) -> list[str]:
    return sorted({each.labels[0] for each in pending if each.labels})


def _versions(store: Store, name: str) -> list[str]:
    known = store.catalogue(name).versions if name in store.names() else []
    return [entry.version for entry in known]


def _held(store: Store, name: str, people: Sequence[str]) -> list[str]:
    current = store.read_network(name, store.catalogue(name).entry().version)
    return [person for person in people if current.find_person(person) is not None]


def _remove(tenant: Tenant, name: str, pending: Sequence[Erasure], progress: Progress) -> list[str]:
    """Make a current version without them. Its works may name someone who has left it already."""
    from exes.importing import update_network

    store = tenant.store
    if name not in store.names():
        return []
    held = _held(store, name, _people(pending))
    if len(held) < store.catalogue(name).entry().people:
        request = UpdateRequest(remove_people=held)
        labels = [label for each in pending for label in each.labels]
        return update_network(tenant, name, request, progress, scrub=labels).notes
    store.delete(name)
    return ["Nobody else was in the network, so all of it was deleted."]


def _keep_only_current(store: Store, name: str) -> str | None:
    left = None
    if name in store.names():
        with store.changing(name) as catalogue:
            del catalogue.versions[:-1]
            left = catalogue.entry().version
    store.sweep(name)
    return left


def _elsewhere(store: Store, people: Sequence[str]) -> list[str]:
    return [
        f"The network {other!r} has someone with the same id. If it is the same person, erase "
        "them there too."
        for other in store.names()
        if _held(store, other, people)
    ]
