import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from exes_client.errors import BadInput, Cancelled, Conflict, NotFound
from exes_core.progress import Progress
from exes_platform.publishing import publish
from exes_platform.storage.store import Store
from tests.support.networks import random_network


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


def published(store, network):
    return publish(store, "acme", network).entry.version


def test_a_version_is_named_by_its_content_and_reads_back_whole(store):
    network = random_network(0)
    version = published(store, network)
    assert published(store, random_network(1)) != version
    assert published(store, random_network(0)) == version
    assert len(store.catalogue("acme").versions) == 2
    assert store.catalogue("acme").entry().version == version
    read = store.read_network("acme", version)
    assert list(read.person_ids) == list(network.person_ids)
    assert np.array_equal(read.skills.toarray(), network.skills.toarray())


def test_an_interrupted_publication_leaves_nothing(store):
    class Cancelling(Progress):
        def report(self, stage, fraction):
            raise Cancelled("stop")

    with pytest.raises(Cancelled):
        publish(store, "acme", random_network(0), Cancelling())
    assert not (store.home / "tenants/default/acme").exists()


def test_concurrent_publications_are_all_kept(store):
    with ThreadPoolExecutor(4) as pool:
        versions = set(pool.map(lambda seed: published(store, random_network(seed)), range(8)))
    assert {entry.version for entry in store.catalogue("acme").versions} == versions


@pytest.mark.parametrize("name", ["../other", "a/b", ".hidden", "", "x" * 65])
def test_a_name_cannot_point_outside_the_store(store, name):
    with pytest.raises(BadInput, match="cannot name a network"):
        store.catalogue(name)


def test_tenants_see_nothing_of_each_other(store):
    publish(store, "acme", random_network(0))
    with pytest.raises(NotFound, match="Did you mean 'acme'"):
        store.catalogue("acne")
    with pytest.raises(NotFound, match="Import one"):
        Store(store.home, "rival").catalogue("acme")


def test_a_newer_format_is_refused(store):
    publish(store, "acme", random_network(0))
    path = (store.home / "tenants/default/acme") / "catalogue.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    with pytest.raises(Conflict, match="Upgrade ExES"):
        store.catalogue("acme")
