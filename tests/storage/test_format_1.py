"""What the release at 992e409 stored. `make_format_1.py` made the archive."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import exes
from exes_client.errors import Damaged
from exes_platform.storage.catalogue_files import CatalogueFiles
from tests.support.servers import embedded_server
from tests.support.storing import as_released, format_1_home

QUERY = ["t1", "t2"]


@pytest.fixture
def old(tmp_path):
    return format_1_home(tmp_path)


def assert_answers_as_before(home, said):
    for before in said["searches"]:
        asked = {"system": before["system"], "versions": before["versions"]}
        now = exes.Workspace(home).search("staff", QUERY, **asked).model_dump()
        assert as_released(now, before) == before


def test_every_version_model_and_connection_opens_under_its_old_id(old):
    home, said = old
    with ThreadPoolExecutor(3) as pool:  # Several processes may come upon it at once.
        list(pool.map(assert_answers_as_before, [home] * 3, [said] * 3))
    assert "mine" in [each.name for each in exes.Workspace(home).systems("staff")]
    assert exes.Workspace(home, tenant="rival").search("staff", QUERY).results
    assert not list(home.rglob("*.npy"))


def test_jobs_keys_and_the_audit_log_open_and_a_job_replays_alike(old):
    home, said = old
    with embedded_server(home) as api, exes.Client(api.url, said["key"]) as reader:
        (job,) = reader.jobs().jobs
        assert api.result({"id": job.id}) == said["explained"]
        assert "p3" in [entry["person"] for entry in api.get("/v1/audit").json()["entries"]]
        replayed = api.result(api.submit(f"/v1/jobs/{job.id}/replay", None))
        # A summary's codes are promised to stay, and its wording is not.
        replayed["summary"]["text"] = said["explained"]["summary"]["text"]
        assert as_released(replayed, said["explained"]) == said["explained"]
        assert exes.Workspace(home).search("staff", text="t1").system == "votes"


def test_an_interrupted_migration_loses_nothing(old, monkeypatch):
    def die(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(CatalogueFiles, "swap", die)
        exes.Workspace(old[0]).networks()
    assert_answers_as_before(*old)


def test_damage_from_before_the_migration_is_found_and_can_be_repaired(old):
    home, said = old
    first = said["searches"][1]
    folder = home / "tenants/default/staff" / first["versions"]["network"]
    with (folder / "network/skills.data.npy").open("r+b") as file:
        file.seek(128)
        file.write(bytes(64))
    workspace = exes.Workspace(home)
    with pytest.raises(Damaged, match=folder.name):
        workspace.search("staff", QUERY, versions={"network": folder.name})
    assert (
        as_released(
            workspace.search("staff", QUERY, system="gcn").model_dump(), said["searches"][2]
        )
        == said["searches"][2]
    )
    assert workspace.import_network("staff", home.parent / "works.jsonl").version == folder.name
    assert workspace.search("staff", QUERY, system="gcn").results
