"""Erase people from a network: from its jobs, then its files, and then from the jobs once more.

Every step can be repeated, so an erasure that was cut short is finished by running it again.
"""

from collections.abc import Sequence

from exes_client.errors import Damaged
from exes_client.schemas.erasure import ErasureRequest, ErasureResult, Readmission
from exes_connectors.opensearch.cleanup import delete_scratch
from exes_core.progress import Progress
from exes_platform.home_databases import databases_of
from exes_platform.privacy.audit import Actor, Audit, Event
from exes_platform.privacy.erasures import Erasure, Erasures, lift_erasure
from exes_platform.storage.store import Store
from exes_platform.storage.uploads import Uploads
from exes_platform.tenants import Tenant

_WAITING = "An import has yet to end. It will leave them out, and its files are deleted then."


def erase(
    tenant: Tenant, network: str, request: ErasureRequest, progress: Progress
) -> ErasureResult:
    """Erase a person without going through a server. One may be running on the same data."""
    tenant.store.recorded(network)
    with tenant.store.using_reserve(network), databases_of(tenant.store.home) as (database, *_):
        erasures = Erasures(database, changed=lambda job_id: None)
        labels = erasures.labels_of(tenant, network, request.person)
        with database.transaction() as connection:
            erasures.add(connection, tenant.name, network, labels)
            event = Event("erasure", network, person=request.person)
            Audit(database).record(connection, Actor.local(tenant.name), [event])
        return carry_out(tenant, erasures, network, progress)


def carry_out(tenant: Tenant, own: Erasures, name: str, progress: Progress) -> ErasureResult:
    """Finish all the network's pending erasures, in every database that the home uses."""
    from exes.rewriting import Rewriting

    store = tenant.store
    with store.using_reserve(name), databases_of(store.home) as databases:
        others = [Erasures(each, lambda job_id: None) for each in databases if each.url != own.url]
        every = [own, *others]
        pending = [erasure for each in every for erasure in each.unfinished(tenant.name, name)]
        rewriting = Rewriting(store, name, pending)
        rewriting.begin()
        uploads = Uploads(store.storage.objects)

        def purge(erasures: Erasures) -> int:
            done = erasures.purge(tenant.name, name, pending)
            for log in done.logs:
                uploads.delete(tenant.name, log)
            return done.emptied

        # Purge jobs first, since rewriting a long history takes a while.
        erased = sum(map(purge, every))
        rewritten = rewriting.finish(progress.part(0, 0.9))
        progress.report("erasing jobs", 0.9)
        for erasures in every:
            erasures.close(tenant.name, name, pending)
            erased += purge(erasures)
            for upload, waiting in erasures.uploads_of(tenant.name, name).items():
                if not waiting:
                    uploads.delete(tenant.name, upload)
                elif _WAITING not in rewritten.notes:
                    rewritten.notes.append(_WAITING)
        rewritten.notes += delete_scratch(tenant, name)
        for erasures in reversed(every):
            erasures.finish(pending)
    tenant.forget_deleted()
    current = store.recorded(name).find(None)
    return ErasureResult(
        network=name,
        version=current and current.version,
        versions_rewritten=rewritten.versions,
        versions_deleted=rewritten.deleted,
        jobs_erased=erased,
        notes=rewritten.notes + _elsewhere(store, name, pending),
    )


def _elsewhere(store: Store, name: str, pending: Sequence[Erasure]) -> list[str]:
    notes, people = [], [each.labels[0] for each in pending if each.labels]
    for other in sorted(store.catalogues().keys() - {name}):
        try:
            network = store.read_network(other)
        except Damaged:
            notes.append(f"The network {other!r} is damaged, so it was not checked for this id.")
            continue
        if any(network.find_person(person) is not None for person in people):
            notes.append(
                f"The network {other!r} has someone with the same id. If it is the same person, "
                "erase them there too."
            )
    return notes


def readmit(tenant: Tenant, network: str, request: Readmission, progress: Progress) -> None:
    with databases_of(tenant.store.home) as (database, *_):
        lift_erasure(tenant, network, request.person)
        event = Event("readmission", network, person=request.person)
        Audit(database).write(Actor.local(tenant.name), event)
