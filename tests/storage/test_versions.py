"""What versions cost, and deleting them."""

import gc

import psutil
import pytest
from click.testing import CliRunner

import exes
from exes.cli import main
from exes_core.network import Network
from exes_platform.publishing import publish
from tests.support.erasing import QUERY, about, upload
from tests.support.networks import random_network
from tests.support.servers import Api, embedded_server, problem
from tests.support.serving import closed_gate, stock
from tests.support.storing import stored_bytes


def add(workspace, network, person):
    skills = [{"person": person, "skill": "s001"}]
    return workspace.update(network, add_people=[{"id": person}], add_skills=skills).version


def test_updates_store_only_what_changed_and_every_version_reads_back(tmp_path):
    workspace = exes.Workspace(tmp_path)
    publish(workspace.tenant.store, "big", random_network(0, people=1000, skills=200))
    workspace.train("big", "links", steps=1)
    before, cached = stored_bytes(tmp_path / "tenants"), stored_bytes(tmp_path / "cache")
    versions = [add(workspace, "big", f"a{n:02}") for n in range(20)]
    assert stored_bytes(tmp_path / "tenants") < 1.15 * before
    assert stored_bytes(tmp_path / "cache") < 1.1 * cached
    for added, version in enumerate(versions, 1):
        assert workspace.tenant.store.read_network("big", version).n_people == 1000 + added


def test_the_cache_keeps_within_its_limit(tmp_path, monkeypatch):
    monkeypatch.setenv("EXES_CACHE_BYTES", "10000")
    for tenant in "abcdef":
        stock(tmp_path, tenant)
    assert 0 < stored_bytes(tmp_path / "cache") <= 10_000
    assert exes.Workspace(tmp_path, tenant="a").search("acme", ["s001"]).results


def test_updates_and_tenants_hold_a_bounded_number_of_descriptors_and_networks(staff_home):
    def held():
        gc.collect()
        networks = sum(type(each) is Network for each in gc.get_objects())
        return psutil.Process().num_fds(), networks

    workspace, (descriptors, networks) = exes.Workspace(staff_home), held()
    for number in range(25):
        add(workspace, "staff", f"new{number}")
        workspace.search("staff", QUERY, system="gcn")
    assert held()[0] - descriptors <= 8
    assert held()[1] - networks <= 3
    tenants = [exes.Workspace(staff_home, tenant=f"t{number}") for number in range(80)]
    for each in tenants:
        stock(staff_home, each.tenant.name)
        each.search("acme", ["s001"])
    assert held()[0] - descriptors <= 50


def test_deleting_a_version_keeps_the_others_and_their_models(staff_home):
    workspace = exes.Workspace(staff_home)
    first, second, third = (
        workspace.versions("staff")[0].version,
        *(add(workspace, "staff", p) for p in "ab"),
    )
    expected = workspace.search("staff", QUERY, system="gcn", versions={"network": second})
    workspace.delete("staff", first)
    words = ["delete", "staff", "--version", third]
    run = CliRunner(env={"EXES_HOME": str(staff_home)}).invoke
    assert run(main, words, input="n\n").exit_code == 1
    assert f"staff is at version {second}" in run(main, [*words, "--yes"]).stdout
    assert workspace.search("staff", QUERY, system="gcn") == expected
    with pytest.raises(exes.NotFound, match="no version"):
        workspace.search("staff", QUERY, versions={"network": first})
    with pytest.raises(exes.ExesError, match="only version"):
        workspace.delete("staff", second)


def test_deleting_a_network_frees_its_files_and_cancels_its_jobs(staff_home, tmp_path):
    with embedded_server(staff_home) as api, closed_gate(tmp_path) as gate:
        done = api.submit("/v1/explanations", about("p3"))
        api.result(done)
        stuck = api.submit("/v1/explanations", about("p3", system="gated", context=gate["context"]))
        with api.with_new_key() as analyst:
            problem(analyst.delete("/v1/networks/staff"), 403)
        assert api.delete("/v1/networks/staff").status_code == 204
        assert api.job(stuck)["state"] == "cancelled"
        assert api.get("/v1/networks").json() == {"networks": []}
        problem(api.post(f"/v1/jobs/{done['id']}/replay"), 410)
        problem(api.delete("/v1/networks/staff"), 404)
        assert api.get("/v1/audit").json()["entries"][0]["action"] == "deletion"
    assert not [*staff_home.rglob("*.zst"), *(staff_home / "cache").iterdir()]


def test_a_token_does_not_outlive_its_network(staff_home):
    with embedded_server(staff_home) as api:
        token = api.post("/v1/networks/staff/tokens", json={"person": "p3"}).json()["token"]
        exes.Workspace(staff_home).delete("staff")
        api.result(upload(api, "staff"))
        with Api(api.url, token) as subject:
            problem(subject.post("/v1/explanations", json=about("p3")), 401)
