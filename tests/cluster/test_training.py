import json

import numpy as np

from benchmarks.cluster.setting import beside
from exes_core.probes import Probes
from exes_platform.transport.broker import RUN_PROBES, Broker
from exes_platform.transport.chunks import Chunks
from exes_platform.transport.wire import ProbeCall
from tests.support.networks import random_edit_sets
from tests.support.servers import eventually
from tests.support.serving import opened


def has_torch(cluster, name):
    processes = cluster.processes_of(name) if cluster.services[name].command[0] == "exes" else []
    # A connected module, which runs in a process of its own, has need of it.
    own = [each for each in processes if "exes_platform.isolation.process" not in each.cmdline()]
    return any("libtorch" in mapped.path for p in own for mapped in p.memory_maps())


def import_and_train(api):
    works = [
        {"id": n, "title": "", "tags": [f"t{n % 7}"], "members": [{"id": n % 21}, {"id": n % 5}]}
        for n in range(60)
    ]
    files = [("files", ("works.jsonl", "\n".join(map(json.dumps, works)).encode()))]
    api.result(api.post("/v1/networks/hr/imports", files=files).json())
    api.result(api.submit("/v1/networks/hr/updates", {"add_people": [{"id": "new"}]}))
    training = {"system": "gcn", "options": {"steps": 2, "hidden": 16, "embedding": 8}}
    api.result(api.submit("/v1/networks/hr/trainings", training))


def test_a_gcn_trained_by_a_job_worker_answers_alike_through_torch_on_the_gpu_queue(cluster, api):
    import_and_train(api)
    with beside(cluster):
        bound, ref = opened(cluster.home, "hr", query=["t1", "t2"], system="gcn")
    probes = Probes.about([3], random_edit_sets(0, bound.network, bound.inquiry.query, 40), top=4)

    cluster.scale("gpu-probe-worker", 1)
    broker = Broker(cluster.services["gpu-probe-worker"].environment["EXES_REDIS_URL"])
    chunks = Chunks.new(broker.redis, "default")
    chunks.offer({0: ProbeCall(ref, bound.inquiry, probes)})
    broker.send(RUN_PROBES, "gpu-probes", chunks.name, times=1)
    _, outcomes = eventually(lambda: chunks.next_answer(1), seconds=120)

    np.testing.assert_equal(vars(outcomes), vars(bound.system.probe(bound.inquiry, probes)))
    # This also shows that torch stays out of every process that has no need of it.
    assert {name for name in cluster.services if has_torch(cluster, name)} == {
        "job-worker",
        "gpu-probe-worker",
    }
    cluster.scale("gpu-probe-worker", 0)
