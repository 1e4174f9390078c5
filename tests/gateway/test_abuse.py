import json

import exes
from benchmarks.abuse.abuser import NETWORK, SYSTEMS, abuse
from deploy.local.topology import free_ports
from exes_platform.publishing import publish
from exes_platform.storage.store import Store
from tests.support.networks import random_network
from tests.support.servers import embedded_server
from tests.support.serving import QUERY, question


def test_one_tenant_works_and_both_erase_while_the_other_abuses_the_server(home, monkeypatch):
    monkeypatch.setenv("EXES_SYSTEMS", json.dumps(SYSTEMS))
    for name in (NETWORK, "small"):
        publish(Store(home, "abuser"), name, random_network(1, people=600, skills=200))
    (port,) = free_ports(1)
    with embedded_server(home, system_hosts=[f"127.0.0.1:{port}"]) as api:
        key = api.with_new_key("admin", "abuser").key
        with (
            abuse(api.url, key, port),
            exes.Client(api.url, api.key, retries=0) as victim,
            exes.Client(api.url, key) as abuser,
        ):
            for _ in range(5):
                assert victim.search("acme", QUERY).results
                assert not victim.explain(**question(system="match", over="skills")).partial
            assert victim.erase("acme", "p009").versions_rewritten
            assert abuser.erase("small", "p009").versions_rewritten
            assert len(api.get("/v1/jobs?state=running").json()["jobs"]) == 0
            assert len(abuser.jobs(state="running").jobs) == 6
