"""What `exes worker` does."""

import gc
import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from celery import signals

from exes.erasing import kinds_with_erasure
from exes.loading import Loader, SystemRef
from exes.operations import Operations
from exes.serving.targets import opener, target_of
from exes.serving.tenants import ServedOperations, by_tenant
from exes.serving.warming import warm_everything, warm_searches
from exes_core.network import Network
from exes_core.protocols import Pruner, System
from exes_explainer import tasks as job_tasks
from exes_platform.database.engine import Database
from exes_platform.jobs.board import Lane
from exes_platform.jobs.leases import Leases
from exes_platform.jobs.runner import Runner
from exes_platform.logs import log_as_json
from exes_platform.privacy.erasures import Erasures
from exes_platform.settings import Settings
from exes_platform.storage.store import Store
from exes_platform.transport.broker import LANE_QUEUES, Broker
from exes_platform.transport.client import ServiceClient
from exes_platform.transport.fanout import FannedOutSystem, FanOut
from exes_platform.transport.pruners import PrunerRef, RemotePruner
from exes_ranker import tasks as probe_tasks

_JOB_QUEUES = {"jobs": list(LANE_QUEUES.values()), "interactive": [LANE_QUEUES[Lane.INTERACTIVE]]}
_ALIVE_SECONDS = 5
_NICENESS = 15


class _JobLoader(Loader):
    def __init__(self, store: Store, pruning: ServiceClient, fan_out: FanOut) -> None:
        super().__init__(store)
        self._pruning, self._fan_out = pruning, fan_out
        # Its own loader, so that a team former gets the plain ranker, not one that fans out.
        self._local = Loader(store)

    def network(self, name: str, version: str) -> Network:
        return self._local.network(name, version)

    def forget(self) -> None:
        super().forget()
        self._local.forget()

    def build_system(self, ref: SystemRef) -> System:
        local = self._local.system(ref)
        # An endpoint has its owner's limits on concurrency and rate, which workers would multiply.
        if any(self.blueprint(ref.network, part.name).reach for part in (ref, ref.ranker) if part):
            return local
        return FannedOutSystem(local, target_of(self.store.tenant, ref), self._fan_out)

    def build_pruner(self, name: str, network_version: str, version: str) -> Pruner:
        ref = PrunerRef(self.store.tenant, name, network_version, version)
        return RemotePruner(self._pruning, ref)


class _DeviceLoader(Loader):
    """Runs `gcn` through torch, also where a team former consults it."""

    def __init__(self, store: Store, device: str) -> None:
        super().__init__(store)
        self._device = device

    def build_system(self, ref: SystemRef) -> System:
        if ref.name != "gcn" or (model := self.model(ref)) is None:
            return super().build_system(ref)
        from exes_ranker.engine.batched import batched_ranker

        return batched_ranker(self.network(ref.network, ref.network_version), model, self._device)


def work(queue: str, processes: int, alive_file: Path | None) -> int:
    """Serve a queue until stopped, and return the exit status."""
    settings = Settings.from_environment()
    log_as_json(settings.log_level)
    # Where they share cores, a poll should never wait behind a job.
    os.nice(_NICENESS)
    broker = Broker(settings.required("redis_url"))
    if queue in _JOB_QUEUES:
        after_fork = _add_job_tasks(broker, settings)
    else:
        after_fork = _add_probe_tasks(broker, settings, on_device=queue == "gpu-probes")
    # With any receiver for this signal, Celery leaves logging as it is.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_process_init.connect(lambda **_: after_fork(), weak=False)
    if alive_file is not None:
        signals.worker_ready.connect(partial(_keep_touching, alive_file), weak=False)
    gc.freeze()
    worker = broker.celery.Worker(
        queues=_JOB_QUEUES.get(queue, [queue]),
        concurrency=processes,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    return int(worker.exitcode or 0)


def _add_job_tasks(broker: Broker, settings: Settings) -> Callable[[], None]:
    """Nothing here connects or starts a thread until after the fork."""
    pruning = ServiceClient("pruning", settings)
    fan_out = FanOut(broker, settings.probe_queue, settings.fan_out_seconds)
    tenants = by_tenant(settings, lambda s: ServedOperations(_JobLoader(s, pruning, fan_out)))
    database = Database.on_server(settings.required("database_url"))
    # PostgreSQL itself announces each change.
    leases = Leases(database, settings.lease_seconds, changed=lambda job_id: None)
    kinds = kinds_with_erasure(Erasures(database, changed=lambda job_id: None), tenants)
    job_tasks.add_tasks(broker, cache(lambda: Runner(leases, kinds, tenants)))
    return partial(warm_everything, settings, tenants)


def _add_probe_tasks(broker: Broker, settings: Settings, on_device: bool) -> Callable[[], None]:
    loader = partial(_DeviceLoader, device=settings.device) if on_device else Loader
    tenants = by_tenant(settings, lambda store: Operations(loader(store)))
    probe_tasks.add_tasks(broker, opener(tenants))
    return partial(warm_searches, settings, tenants)


def _keep_touching(path: Path, sender: Any, **_: object) -> None:
    """The timer runs in the loop that takes messages, so it stops when that does."""
    path.touch()
    sender.timer.call_repeatedly(_ALIVE_SECONDS, path.touch)
