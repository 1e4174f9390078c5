"""A throwaway cluster that serves a small generated network and the tests' rankers."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from deploy.local.cluster import LocalCluster
from tests.support.serving import stock, systems_setting


@contextmanager
def small_cluster(
    replicas: Mapping[str, int], settings: Mapping[str, str] | None = None
) -> Iterator[LocalCluster]:
    variables = {"EXES_SYSTEMS": systems_setting(), "EXES_WARM": "0", "EXES_THREADS": "1"}
    with TemporaryDirectory(prefix="exes-cluster-") as folder:
        home, logs = Path(folder, "home"), Path(folder, "logs")
        stock(home)
        with LocalCluster(home, logs, variables | {**(settings or {})}, replicas) as cluster:
            yield cluster
