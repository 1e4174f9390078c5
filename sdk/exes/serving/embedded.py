"""Everything in one process: the gateway, SQLite and a pool of threads."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from exes.loading import Loader
from exes.serving.tenants import ServedOperations, by_tenant
from exes_core.database.engine import Database
from exes_core.jobs.kinds import KINDS
from exes_core.jobs.leases import Leases
from exes_core.jobs.pool import ThreadPool
from exes_core.jobs.runner import Runner
from exes_core.settings import Settings
from exes_gateway.jobs.watching import Watcher
from exes_gateway.parts import Gateway


@contextmanager
def embedded_gateway(settings: Settings) -> Iterator[Gateway]:
    with ExitStack() as stack:
        database = stack.enter_context(closing(Database.in_folder(settings.home)))
        database.migrate()
        backends = by_tenant(settings, lambda store: ServedOperations(Loader(store)))
        watcher = Watcher()
        runner = Runner(Leases(database, settings.lease_seconds, watcher.changed), KINDS, backends)
        pool = stack.enter_context(closing(ThreadPool(runner, settings.job_threads)))
        gateway = Gateway(settings, database, backends, pool, watcher)
        gateway.upkeep.reclaim_all()
        yield gateway
