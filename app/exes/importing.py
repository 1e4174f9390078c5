"""Import a network, or change one, and store the result as its current version."""

from collections.abc import Sequence

import numpy as np

from exes_client.schemas.imports import Counts, ImportOptions, ImportResult, UpdateRequest
from exes_core.network import Network
from exes_core.progress import Progress
from exes_ingest.building.report import Report
from exes_ingest.building.updating import updated
from exes_ingest.readers import Source, read_sources
from exes_platform.publishing import publish
from exes_platform.storage.store import Store
from exes_platform.tenants import Tenant

_BUILDING = 0.9


def import_network(
    tenant: Tenant,
    name: str,
    options: ImportOptions,
    progress: Progress,
    *sources: Source,
    job: str | None = None,
) -> ImportResult:
    """Nothing is written until every source has been read."""
    store = tenant.store
    store.folder(name)
    if saved := _saved_before(store, name, job):
        return saved
    network, report = read_sources(sources, options, progress.part(0, _BUILDING))
    version = publish(store, name, network, progress.part(_BUILDING, 1), job)
    return _result(store, name, version, network, report)


def update_network(
    tenant: Tenant,
    name: str,
    request: UpdateRequest,
    progress: Progress,
    *,
    scrub: Sequence[str] = (),
    job: str | None = None,
) -> ImportResult:
    store = tenant.store
    with store.lock(name):
        progress.report("building the network", 0)
        if saved := _saved_before(store, name, job):
            return saved
        current = store.read_network(name, store.catalogue(name).entry().version)
        network, report = updated(current, request, scrub)
        version = publish(store, name, network, progress.part(_BUILDING, 1), job)
        return _result(store, name, version, network, report)


def _saved_before(store: Store, name: str, job: str | None) -> ImportResult | None:
    """A job whose worker died after saving must not save again, over whatever came since."""
    for entry in store.catalogue(name).versions if name in store.names() else []:
        if job in entry.jobs:
            report = Report()
            report.notes.append("An earlier attempt saved this. What it left out is not listed.")
            network = store.read_network(name, entry.version)
            return _result(store, name, entry.version, network, report)
    return None


def _result(
    store: Store, name: str, version: str, network: Network, report: Report
) -> ImportResult:
    notes = report.notes + _lacks(network)
    models = store.catalogue(name).entry(version).models
    if stale := sorted(model for model, entry in models.items() if entry.stale):
        notes.append(
            f"Carried over from an earlier version, and now stale: {', '.join(stale)}. "
            f"They still work; `exes train {name}` renews them."
        )
    return ImportResult(
        name=name,
        version=version,
        counts=counts_of(network),
        dropped=report.dropped,
        levels=network.levels,
        notes=notes,
    )


def counts_of(network: Network) -> Counts:
    return Counts(
        people=network.n_people,
        skills=network.n_skills,
        skills_held=network.skills.nnz,
        collaborations=network.n_collaborations,
        works=len(network.works or ()),
        people_without_skills=int(np.sum(np.diff(network.skills.indptr) == 0)),
        people_without_collaborators=int(np.sum(np.diff(network.collaborations.indptr) == 0)),
    )


def _lacks(network: Network) -> list[str]:
    notes = []
    if not network.n_skills:
        notes.append(
            "The data has no skills, so nobody can be searched for yet. Import it together with a "
            "`person,skill` table, or name the column that has them: --column skill=HEADER."
        )
    if not network.n_collaborations:
        notes.append("The data has no collaborations, so explanations cover skills and queries.")
    return notes
