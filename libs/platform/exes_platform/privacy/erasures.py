"""Records of requested erasures.

A record keeps the person's id and names until they are gone from everywhere else. That lets an
erasure resume after a crash, and keeps them out of the erasure's own job.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, Double, bindparam, select
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_fixed

from exes_client.errors import Conflict, NotFound, Overtaken
from exes_platform.database.engine import Database
from exes_platform.database.tables import erasures, jobs, pseudonyms
from exes_platform.directory import Directory
from exes_platform.jobs.board import Board, new_id
from exes_platform.jobs.upkeep import uploads_in_use
from exes_platform.privacy.purging import Purge, requeued
from exes_platform.storage.blobs import Blobs
from exes_platform.storage.catalogue import Catalogue
from exes_platform.tenants import Tenant

_CLOCK_SLACK_SECONDS = 0.01

again_if_overtaken = retry(
    retry=retry_if_exception_type(Overtaken),
    wait=wait_fixed(2 * _CLOCK_SLACK_SECONDS),
    stop=stop_after_attempt(3),
    reraise=True,
)
"""Retries a check-and-store function if an erasure ran between the check and the store."""


@dataclass(frozen=True)
class Erasure:
    id: str
    labels: list[str]
    """The person's id, then every name that they have had. Cleared once the purge is done."""


class Erasures:
    def __init__(self, database: Database, changed: Callable[[str], None]) -> None:
        self._database, self._changed, self.url = database, changed, database.url
        self._closed_since = select(erasures.c.id).where(
            erasures.c.tenant == bindparam("tenant"),
            erasures.c.network.in_(bindparam("networks", expanding=True)),
            erasures.c.closed > database.now - bindparam("seconds", type_=Double),
        )

    def add(self, connection: Connection, tenant: str, network: str, labels: list[str]) -> None:
        row = {"id": new_id(), "tenant": tenant, "network": network, "labels": labels}
        connection.execute(erasures.insert(), row)

    def unfinished(self, tenant: str, network: str) -> list[Erasure]:
        query = select(erasures.c.id, erasures.c.labels).where(
            erasures.c.tenant == tenant,
            erasures.c.network == network,
            erasures.c.finished.is_(None),
        )
        with self._database.transaction() as connection:
            return [Erasure(*row) for row in connection.execute(query)]

    def labels_of(self, tenant: Tenant, network: str, person: str) -> list[str]:
        """The person's id and names. An unknown id raises, so a typo cannot look like success."""
        names = Directory(tenant).names_of(network, person)
        if not names and not self._may_hold(tenant.name, network, person):
            if tenant.store.recorded(network).is_erased(person):
                raise NotFound(f"The person with this id has already been erased from {network!r}.")
            Directory(tenant).person(network, person)
        return [person, *names]

    def _may_hold(self, tenant: str, network: str, person: str) -> bool:
        if any(each.labels[:1] in ([], [person]) for each in self.unfinished(tenant, network)):
            return True
        known = select(pseudonyms.c.person).where(
            pseudonyms.c.tenant == tenant, pseudonyms.c.network == network
        )
        with self._database.transaction() as connection:
            if person in connection.scalars(known).all():
                return True
        return bool(Board(self._database, 0, self._changed).mentioning(tenant, network, person))

    def refuse_if_overtaken(
        self, connection: Connection, tenant: str, networks: Sequence[str], began: float
    ) -> None:
        """Raise `Overtaken` if an erasure closed after the monotonic time `began`.

        Call it after adding a job or a token, in the same transaction. `close` waits for that
        transaction, so either the purge finds the new row, or this check rejects it.
        """
        seconds = time.monotonic() - began + _CLOCK_SLACK_SECONDS
        place = {"tenant": tenant, "networks": networks, "seconds": seconds}
        if connection.scalar(self._closed_since, place):
            raise Overtaken("Someone was being erased from this network just then. Try again.")

    def close(self, tenant: str, network: str, pending: Sequence[Erasure]) -> None:
        """Requeue running jobs, which may hold old data, and reject requests checked against it."""
        running = jobs.update().filter_by(tenant=tenant, network=network)
        with self._database.transaction() as connection:
            if self._database.is_shared:
                connection.exec_driver_sql("LOCK TABLE jobs, keys IN SHARE ROW EXCLUSIVE MODE")
            self._set(connection, pending, closed=self._database.now)
            again = requeued(running.where(jobs.c.kind != "erasure")).returning(jobs.c.id)
            job_ids = connection.scalars(again).all()
        for job_id in job_ids:
            self._changed(job_id)

    def purge(self, tenant: str, network: str, pending: Sequence[Erasure]) -> Purge:
        """Remove the people from every row except the erasure records."""
        people = [each.labels for each in pending if each.labels]
        purge = Purge(self._database, tenant, network, people)
        purge.find()
        with self._database.transaction() as connection:
            purge.apply(connection)
        for job_id in purge.changed:
            self._changed(job_id)
        return purge

    def finish(self, pending: Sequence[Erasure]) -> None:
        with self._database.transaction() as connection:
            self._set(connection, pending, labels=[])
        self._database.compact()
        with self._database.transaction() as connection:
            self._set(connection, pending, finished=self._database.now)

    def uploads_of(self, tenant: str, network: str) -> dict[str, bool]:
        return uploads_in_use(self._database, tenant=tenant, network=network)

    def _set(self, connection: Connection, pending: Sequence[Erasure], **columns: object) -> None:
        chosen = erasures.c.id.in_([each.id for each in pending])
        connection.execute(erasures.update().where(chosen).values(columns))


def lift_erasure(tenant: Tenant, network: str, person: str) -> None:
    """Let imports and updates bring this id in again."""

    def lift(catalogue: Catalogue, blobs: Blobs) -> None:
        if not catalogue.is_erased(person):
            raise NotFound(f"Nobody with this id has been erased from {network!r}.")
        if any(entry.owed for entry in catalogue.versions):
            raise Conflict("An erasure from this network has yet to end. Readmit after that.")
        catalogue.erased.remove(catalogue.hashed(person))

    tenant.store.change(network, lift)
