"""A throwaway cluster that serves two generated networks and the tests' rankers."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from deploy.local.cluster import LocalCluster
from exes_platform.publishing import publish
from exes_platform.storage.store import Store
from tests.support.networks import random_network
from tests.support.serving import stock, systems_setting


def stocked(home: Path) -> Path:
    stock(home)
    publish(Store(home), "wide", random_network(1, people=200, skills=120))
    return home


@contextmanager
def small_cluster(
    replicas: Mapping[str, int], settings: Mapping[str, str] | None = None, home: Path | None = None
) -> Iterator[LocalCluster]:
    """It stores in S3, into which its gateway moves the networks of the home."""
    variables = {"EXES_SYSTEMS": systems_setting(), "EXES_WARM": "0", "EXES_THREADS": "1"}
    with TemporaryDirectory(prefix="exes-cluster-") as folder:
        home, logs = stocked(home or Path(folder, "home")), Path(folder, "logs")
        with LocalCluster(home, logs, variables | {**(settings or {})}, replicas) as cluster:
            yield cluster


def beside(cluster: LocalCluster) -> AbstractContextManager[Any]:
    """Within this, a workspace reads and writes the cluster's storage and database."""
    settings = cluster.services["ranker"].environment
    kept = ("EXES_DATABASE_URL", "EXES_STORAGE_URL", "EXES_SYSTEMS", "AWS_")
    return patch.dict(os.environ, {k: v for k, v in settings.items() if k.startswith(kept)})
