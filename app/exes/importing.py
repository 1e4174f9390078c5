"""Import a network, or change one, and store the result as its current version."""

from typing import Any

import numpy as np

from exes_client.schemas.imports import Counts, ImportOptions, ImportResult, UpdateRequest
from exes_connectors.opensearch.reading import endpoint_of, read_people
from exes_core.name_patterns import pattern_of
from exes_core.network import Network
from exes_core.progress import Progress
from exes_ingest.building.report import Report
from exes_ingest.building.updating import updated
from exes_ingest.readers import Source, read_sources
from exes_ingest.readers.documents import Documents
from exes_platform.privacy.redacting import REDACTED, is_empty, redacted
from exes_platform.profiles import sample_of
from exes_platform.publishing import Published, publish, saved_before
from exes_platform.storage.catalogue import Catalogue
from exes_platform.systems import check_reach
from exes_platform.tenants import Tenant

_BUILDING = 0.9
_LEFT_OUT = "Data about erased people was left out. `exes readmit` lets one back in."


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
    if saved := saved_before(store, name, store.recorded(name), job):
        return _result(name, saved, Report())
    if options.opensearch:
        check_reach(tenant, endpoint_of(options))
        sources = (Documents(f"Index {options.index!r}", read_people(options)), *sources)
    protected = store.recorded(name).protected
    network, report = read_sources(sources, options, progress.part(0, _BUILDING), protected)

    def without_erased(catalogue: Catalogue) -> Network:
        if not catalogue.erased:
            return network
        read = report.left_out | dict(zip(network.person_ids, network.person_names, strict=True))
        gone = list(filter(catalogue.is_erased, read))
        named = pattern_of(labels := [*gone, *map(read.__getitem__, gone)])
        for each in report.dropped:
            each.examples = [
                text
                for text in each.examples
                if not (catalogue.is_erased(text) or named.search(text))
            ]
        if not gone:
            return network
        report.plan = [table.without_samples() for table in report.plan]
        report.notes = [*(note for note in report.notes if note != _LEFT_OUT), _LEFT_OUT]
        held = [person for person in gone if person not in report.left_out]
        return updated(network, UpdateRequest(remove_people=held), labels)[0]

    if options.dry_run:
        catalogue = store.recorded(name)
        read = without_erased(catalogue)
        shown = read.protecting(catalogue.protected)
        result = _summary(name, read.to_bundle().content_hash(), shown, report, _lacks(shown))
        return result.model_copy(update={"sample": sample_of(shown), "plan": report.plan})
    published = publish(store, name, without_erased, progress.part(_BUILDING, 1), job)
    return _result(name, published, report)


def update_network(
    tenant: Tenant, name: str, request: UpdateRequest, progress: Progress
) -> ImportResult:
    return apply_update(tenant, name, request.model_dump(exclude_unset=True), progress)


def apply_update(
    tenant: Tenant, name: str, changes: dict[str, Any], progress: Progress, job: str | None = None
) -> ImportResult:
    """Apply an update's JSON, parts of which an erasure may have redacted."""
    report = Report()

    def changed(catalogue: Catalogue) -> Network:
        nonlocal report
        progress.report("building the network", 0)
        network, rest = tenant.store.read_network(name), changes
        if catalogue.erased:
            rest = _without_lost_works(redacted(changes, catalogue.is_erased), network)
        if is_empty(rest) and (REDACTED in rest or rest != changes):
            report = Report()
        else:
            request = UpdateRequest(**{key: each for key, each in rest.items() if key != REDACTED})
            network, report = updated(network, request)
        report.notes += [_LEFT_OUT] * (REDACTED in rest)
        if lost := len(changes.get("remove_works", [])) - len(rest.get("remove_works", [])):
            report.notes.append(
                f"Of the works to remove, {lost} could not be found. An erasure takes a person's "
                "sole works, and renames those that are named after them."
            )
        return network

    published = publish(tenant.store, name, changed, progress.part(_BUILDING, 1), job)
    return _result(name, published, report)


def _without_lost_works(changes: dict[str, Any], network: Network) -> dict[str, Any]:
    """Ignore removals of unknown works: the source may still list works that an erasure deleted."""
    if not (asked := changes.get("remove_works")):
        return changes
    known = set(network.works.ids if network.works else ())
    return changes | {"remove_works": [work for work in asked if work in known]}


def _result(name: str, published: Published, report: Report) -> ImportResult:
    network = published.network.protecting(published.protected)
    notes = published.notes + _lacks(network)
    if stale := sorted(model for model, entry in published.entry.models.items() if entry.stale):
        notes.append(
            f"Carried over from an earlier version, and now stale: {', '.join(stale)}. "
            f"They still work; `exes train {name}` renews them."
        )
    return _summary(name, published.entry.version, network, report, notes)


def _summary(
    name: str, version: str, network: Network, report: Report, notes: list[str]
) -> ImportResult:
    return ImportResult(
        name=name,
        version=version,
        counts=counts_of(network),
        dropped=report.dropped,
        levels=network.levels,
        attributes=[each.name for each in network.attributes or () if not each.protected],
        protected=[each.name for each in network.attributes or () if each.protected],
        notes=report.notes + notes,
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
