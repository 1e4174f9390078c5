"""Everything in one process: the gateway, SQLite and a pool of threads."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from exes.erasing import kinds_with_erasure
from exes.serving.tenants import local_operations
from exes.serving.warming import warm_everything
from exes_gateway.jobs.watching import Watcher
from exes_gateway.parts import Gateway
from exes_platform.database.engine import Database
from exes_platform.jobs.leases import Leases
from exes_platform.jobs.pool import ThreadPool
from exes_platform.jobs.runner import Runner
from exes_platform.privacy.erasures import Erasures
from exes_platform.settings import Settings


@contextmanager
def embedded_gateway(settings: Settings) -> Iterator[Gateway]:
    with ExitStack() as stack:
        database = stack.enter_context(closing(Database.in_folder(settings.home)))
        database.migrate()
        backends = local_operations(settings)
        watcher = Watcher()
        kinds = kinds_with_erasure(Erasures(database, watcher.changed), backends)
        runner = Runner(Leases(database, settings.lease_seconds, watcher.changed), kinds, backends)
        pool = stack.enter_context(closing(ThreadPool(runner, settings.job_threads)))
        gateway = Gateway(settings, database, backends, pool, watcher)
        gateway.upkeep.reclaim_all()
        warm_everything(settings, backends)
        yield gateway
