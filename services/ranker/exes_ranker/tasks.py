"""The probe worker's task."""

from exes_platform.transport.broker import RUN_PROBES, Broker
from exes_platform.transport.chunks import Chunks
from exes_platform.transport.systems import OpenSystem


def add_tasks(broker: Broker, open_system: OpenSystem) -> None:
    @broker.celery.task(name=RUN_PROBES, shared=False)
    def run_probes(name: str) -> None:
        Chunks(broker.redis, name).answer_all(open_system)
