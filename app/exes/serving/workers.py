"""The worker that runs every kind of job."""

from functools import cache, partial

from exes.tasks import changing_jobs
from exes_explainer.loading import in_cluster
from exes_explainer.service import warm_explanations
from exes_explainer.tasks import explanation_jobs
from exes_platform.database.engine import Database
from exes_platform.jobs.board import Lane
from exes_platform.jobs.leases import Leases
from exes_platform.jobs.parts import Parts
from exes_platform.jobs.runner import Runner
from exes_platform.privacy.erasures import Erasures
from exes_platform.tenants import keep_ready, open_tenants
from exes_platform.transport.broker import LANE_QUEUES, CeleryWaker
from exes_platform.transport.routing import Routing
from exes_platform.transport.worker import Worker, WorkerOptions
from exes_reviewer.tasks import review_jobs
from exes_teamformer.service import warm_team


def run_worker(options: WorkerOptions) -> int:
    worker = Worker(options)
    settings = worker.settings
    tenants, sources = (
        open_tenants(settings, routing=Routing(settings)),
        in_cluster(settings, worker.broker),
    )
    database = Database.on_server(settings.required("database_url"))
    # No callback is needed: a PostgreSQL trigger announces each change.
    leases = Leases(database, settings.lease_seconds, changed=lambda job_id: None)
    erasures = Erasures(database, changed=lambda job_id: None)
    handlers = explanation_jobs(tenants, sources) | changing_jobs(tenants, erasures)
    last_lane = Lane.BULK if options.queue == "jobs" else Lane.INTERACTIVE
    # Created lazily, since connections and threads do not survive the fork.
    runner, waker = (
        cache(lambda: Runner(leases, handlers)),
        cache(lambda: CeleryWaker(worker.broker)),
    )
    handlers |= review_jobs(tenants, Parts(database, runner, lambda *args: waker().wake(*args)))
    worker.add_jobs(runner, last_lane)
    queues = list(LANE_QUEUES.values()) if options.queue == "jobs" else [options.queue]
    warm_ups = partial(warm_explanations, sources=sources), warm_team
    return worker.run(queues, lambda: keep_ready(settings, tenants, *warm_ups))
