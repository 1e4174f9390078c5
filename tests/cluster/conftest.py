import os

import pytest

from benchmarks.cluster.faults import SETTINGS
from benchmarks.cluster.setting import small_cluster
from deploy.local.servers import INSTALL_ADVICE, missing_programs
from tests.support.servers import Api
from tests.support.storing import format_1_home


@pytest.fixture(scope="package")
def shared_cluster(tmp_path_factory):
    if missing := missing_programs("weed"):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"The cluster's tests need {', '.join(missing)}. {INSTALL_ADVICE}")
    settings = SETTINGS | {"EXES_MAX_CRASHES": "3", "EXES_DEVICE": "cpu"}
    home, said = format_1_home(tmp_path_factory.mktemp("released"))
    (home / "tenants/default/staff").rename(home / "tenants/default/released")
    for path in home.glob("exes.sqlite*"):
        path.unlink()
    with small_cluster({"probe-worker": 1}, settings, home) as cluster:
        cluster.released_answers = said
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    shared_cluster.scale("probe-worker", 1)
    return shared_cluster


@pytest.fixture
def api(cluster):
    with Api(cluster.url, cluster.key) as client:
        yield client
