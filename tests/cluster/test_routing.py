"""Systems that only probe workers can run."""

import pytest

import exes
from tests.support.serving import QUERY


def use_in_every_way(cluster, system):
    with exes.Client(cluster.url, cluster.key) as client:
        found = client.search("acme", QUERY, system=system, k=3)
        assert client.check("acme", system).passed
        assert client.team("acme", QUERY, ranker=system).members
        person = found.results[0].person
        answer = client.explain(
            "acme", QUERY, person, "counterfactual", "skills", system=system, k=3
        )
        after = client.search(
            "acme", QUERY, system=system, k=3, edits=answer.counterfactuals[0].edits
        )
        assert person not in [each.person for each in after.results]


def test_a_model_that_only_probe_workers_can_load(cluster):
    use_in_every_way(cluster, "fussy")
    with exes.Client(cluster.url, cluster.key) as client, pytest.raises(exes.SystemFault):
        client.search("acme", QUERY, system="faulty")


def test_a_system_with_a_device_runs_on_gpu_workers(cluster):
    cluster.scale("gpu-probe-worker", 1)
    try:
        use_in_every_way(cluster, "on_device")
        assert "probes answered" in cluster.log_of("gpu-probe-worker")
    finally:
        cluster.scale("gpu-probe-worker", 0)
