"""Everything in one process: the gateway, SQLite and a pool of threads."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from exes.tasks import changing_jobs
from exes_client.errors import BadInput
from exes_connectors.service import check_system
from exes_explainer.loading import IN_PROCESS
from exes_explainer.service import pin, warm_explanations
from exes_explainer.tasks import explanation_jobs
from exes_gateway.gateway import Gateway, Services
from exes_gateway.housekeeping import sweep_uploads
from exes_gateway.job_watcher import Watcher
from exes_platform.database.engine import Database
from exes_platform.jobs.board import Lane
from exes_platform.jobs.leases import Leases
from exes_platform.jobs.parts import Parts
from exes_platform.jobs.pool import ThreadPool
from exes_platform.jobs.runner import Runner
from exes_platform.jobs.shares import Shares
from exes_platform.privacy.erasures import Erasures
from exes_platform.settings import Settings
from exes_platform.storage.installation import storage_at
from exes_platform.tenants import keep_ready, open_tenants
from exes_ranker.service import search, warm_search
from exes_reviewer.tasks import review_jobs
from exes_teamformer.service import form_team, warm_team


@contextmanager
def embedded_gateway(settings: Settings) -> Iterator[Gateway]:
    if storage_at(settings.home).is_remote:
        raise BadInput("EXES_STORAGE_URL is for a cluster. Unset it, or run `exes serve gateway`.")
    with ExitStack() as stack:
        database = stack.enter_context(closing(Database.in_folder(settings.home)))
        database.migrate()
        tenants, watcher = open_tenants(settings), Watcher()
        handlers = changing_jobs(tenants, Erasures(database, watcher.changed))
        handlers |= explanation_jobs(tenants, IN_PROCESS)
        runner = Runner(Leases(database, settings.lease_seconds, watcher.changed), handlers)
        # Keep an extra slot for single explanations, so they never wait behind the key's own batch.
        shares = Shares(settings.job_threads + 1, settings.job_threads)
        pool = stack.enter_context(closing(ThreadPool(partial(runner.claim, Lane.BULK, shares))))
        stack.callback(runner.close)
        handlers |= review_jobs(tenants, Parts(database, lambda: runner, pool.wake))
        services = Services(search, form_team, check_system, pin)
        gateway = Gateway(settings, database, tenants, services, pool, watcher)
        # An upload may hold credentials, and no other replica would delete it.
        stack.callback(sweep_uploads, gateway)
        keep_ready(settings, tenants, warm_search, warm_explanations, warm_team)
        yield gateway
