"""Delete the scratch indices that a crash left behind, at once and whatever their age."""

import logging

from exes_client.errors import BadInput, Damaged
from exes_client.schemas.connections import Endpoint
from exes_platform.systems import check_reach, definitions
from exes_platform.tenants import Tenant

log = logging.getLogger(__name__)


def delete_scratch(tenant: Tenant, network: str, only: str | None = None) -> list[str]:
    """Sweep for all the network's systems, or the one in `only`. Returns a note on each failure."""
    try:
        catalogue, notes = tenant.store.recorded(network), []
    except Damaged:  # A damaged network must still be deletable.
        log.warning(note := f"{network!r} is damaged, so no scratch indices were looked for.")
        return [note]
    for name, definition in definitions(tenant, network, catalogue).items():
        endpoint = definition.connection
        if only not in (None, name) or not (isinstance(endpoint, Endpoint) and endpoint.opensearch):
            continue
        if cause := _sweep(tenant, endpoint, stored=name in catalogue.connections):
            notes.append(
                f"{name!r} {cause}, so its scratch indices were not checked. Delete any "
                "that are named exes-scratch-* there: they hold copies of documents."
            )
            log.warning(notes[-1])
    return notes


def _sweep(tenant: Tenant, endpoint: Endpoint, stored: bool) -> str | None:
    # Imported here, since most networks have no such system.
    from exes_connectors.opensearch.cluster import Cluster
    from exes_connectors.opensearch.errors import Failure
    from exes_connectors.opensearch.scratch import sweep

    try:
        if stored:
            check_reach(tenant, endpoint)
        sweep(Cluster(endpoint), endpoint.index or "")
    except BadInput:
        return "is on a host that is no longer allowed"
    except Failure as failure:
        return str(failure)
    return None
