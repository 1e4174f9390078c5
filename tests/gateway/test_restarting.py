import logging

import exes
from exes_platform.jobs.leases import Leases
from tests.support.servers import embedded_server, eventually


def test_an_update_whose_worker_dies_after_saving_is_applied_once(home, monkeypatch):
    unrecorded = []
    with monkeypatch.context() as patch, embedded_server(home) as api:
        patch.setattr(Leases, "succeed", lambda self, claim, result: unrecorded.append(result))
        job = api.submit("/v1/networks/acme/updates", {"remove_people": ["p001"]})
        eventually(lambda: unrecorded)
    later = exes.Workspace(home).update("acme", add_people=[{"id": "p001"}])
    with embedded_server(home) as api:
        result = api.result(job)
        assert all(result[field] == unrecorded[0][field] for field in ("version", "counts"))
        assert api.job(job)["attempts"] == 2
        assert api.get("/v1/networks").json()["networks"][0]["version"] == later.version


def test_warming_up_runs_to_its_end(home, caplog):
    with caplog.at_level(logging.DEBUG, "exes_platform.tenants"), embedded_server(home, warm=True):
        eventually(lambda: "warm" in caplog.messages, seconds=200)
    assert "Skipped" not in caplog.text
