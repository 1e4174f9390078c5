"""Delete a version, or a network with the jobs and tokens that would outlive it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress

from exes_client.errors import Damaged
from exes_platform.database.engine import Database
from exes_platform.database.tables import keys
from exes_platform.home_databases import databases_of
from exes_platform.jobs.board import Board
from exes_platform.privacy.audit import Actor, Audit, Event
from exes_platform.tenants import Tenant


def delete(
    tenant: Tenant,
    name: str,
    version: str | None,
    actor: Actor,
    opening: AbstractContextManager[Sequence[Database]],
    changed: Callable[[str], None] = lambda job_id: None,
) -> None:
    """Delete a version, or the whole network. The audit entry goes in the first database."""
    with suppress(Damaged):
        tenant.store.catalogue(name).entry(version)
    with tenant.store.using_reserve(name), opening as databases:
        for database in databases if version is None else ():
            Board(database, 0, changed).cancel_network(tenant.name, name)
            with database.transaction() as connection:
                # Otherwise the tokens would work for the same ids in a later network of this name.
                connection.execute(keys.delete().filter_by(tenant=tenant.name, network=name))
        tenant.store.delete(name, version)
        details = {"versions": {"network": version}} if version else {}
        Audit(databases[0]).write(actor, Event("deletion", name, details=details))
    tenant.forget_deleted()


def delete_locally(tenant: Tenant, name: str, version: str | None = None) -> None:
    """Delete without going through a server. One may be running on the same data."""
    delete(tenant, name, version, Actor.local(tenant.name), databases_of(tenant.store.home))
