"""The probe worker's task."""

from exes_platform.systems import open_system
from exes_platform.tenants import keep_ready, open_tenants
from exes_platform.transport.broker import GPU_PROBES, RUN_PROBES
from exes_platform.transport.chunks import Chunks
from exes_platform.transport.worker import Worker, WorkerOptions
from exes_ranker.service import warm_search


def run_worker(options: WorkerOptions) -> int:
    worker = Worker(options)
    on_device = options.queue == GPU_PROBES
    tenants = open_tenants(worker.settings, worker.settings.device if on_device else None)

    @worker.broker.celery.task(name=RUN_PROBES, shared=False)
    def run_probes(name: str) -> None:
        chunks = Chunks(worker.broker.redis, name)
        chunks.answer_all(lambda ref: open_system(tenants(ref.tenant), ref))

    return worker.run([options.queue], lambda: keep_ready(worker.settings, tenants, warm_search))
