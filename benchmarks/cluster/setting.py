"""A throwaway cluster that serves two generated networks and the tests' rankers."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from deploy.local.cluster import LocalCluster
from exes_platform.publishing import publish
from exes_platform.storage.store import Store
from tests.support.networks import random_network
from tests.support.serving import stock, systems_setting


@contextmanager
def small_cluster(
    replicas: Mapping[str, int], settings: Mapping[str, str] | None = None
) -> Iterator[LocalCluster]:
    variables = {"EXES_SYSTEMS": systems_setting(), "EXES_WARM": "0", "EXES_THREADS": "1"}
    with TemporaryDirectory(prefix="exes-cluster-") as folder:
        home, logs = Path(folder, "home"), Path(folder, "logs")
        stock(home)
        publish(Store(home), "wide", random_network(1, people=200, skills=120))
        with LocalCluster(home, logs, variables | {**(settings or {})}, replicas) as cluster:
            yield cluster
