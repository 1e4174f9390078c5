"""Changes apply in the order accepted, once, and none waits for a process that is stuck."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import exes
from exes_client.errors import Unavailable
from tests.support.erasing import ID, QUERY, about, files_with_traces
from tests.support.servers import embedded_server, eventually, problem
from tests.support.serving import closed_gate


class Meanwhile(exes.Progress):
    """Does something at the first report of progress."""

    def __init__(self, action):
        self.waiting = [action]

    def report(self, stage, fraction):
        if self.waiting:
            self.waiting.pop()()


def level(workspace, version=None):
    people = workspace.export("staff", version).people
    return next(each for each in people if each.id == "p3").skills["Go"]


def test_updates_apply_in_the_order_accepted_even_if_the_first_is_slow(staff_home, monkeypatch):
    from exes import importing

    def dawdling(tenant, name, changes, *rest):
        time.sleep(0.3 * (changes["add_skills"][0]["level"] == 1))
        return real(tenant, name, changes, *rest)

    real, workspace = importing.apply_update, exes.Workspace(staff_home)
    monkeypatch.setattr(importing, "apply_update", dawdling)
    with embedded_server(staff_home, job_threads=4) as api:
        changes = [{"add_skills": [{"person": "p3", "skill": "Go", "level": n}]} for n in (1, 2, 3)]
        jobs = [api.submit("/v1/networks/staff/updates", each) for each in changes]
        training = api.submit(
            "/v1/networks/staff/trainings", {"system": "links", "options": {"steps": 1}}
        )
        versions = [api.result(job)["version"] for job in jobs]
        assert api.result(training)["version"] == versions[-1]
    assert [each.version for each in workspace.versions("staff")[1:]] == versions
    assert level(workspace) == 3


def test_a_model_trained_during_an_update_reaches_the_new_version(staff_home):
    other = exes.Workspace(staff_home)
    updating = Meanwhile(lambda: other.update("staff", add_people=[{"id": "a"}]))
    result = exes.Workspace(staff_home, progress=updating).train("staff", "gcn", steps=1, hidden=4)
    assert "changed during training" in result.notes[0]
    used = other.search("staff", QUERY, system="gcn")
    assert used.versions.system == result.models[0].version
    assert used.versions.network != result.version
    assert "stale" in used.notes[0]


def test_a_model_trained_during_an_erasure_is_not_kept(staff_home):
    erasing = Meanwhile(lambda: exes.Workspace(staff_home).erase("staff", ID))
    with pytest.raises(Unavailable, match="erased during training"):
        exes.Workspace(staff_home, progress=erasing).train("staff", "links", steps=1)
    assert files_with_traces(staff_home) == []


def test_a_reused_key_with_another_file_of_the_same_size_is_refused(tmp_path):
    def send(skill):
        files = [("files", ("skills.csv", f"person,skill\nana,{skill}\n"))]
        return api.post("/v1/networks/hr/imports", files=files, headers={"idempotency-key": "k"})

    with embedded_server(tmp_path) as api:
        first = send("SQL").json()
        assert send("SQL").json()["id"] == first["id"]
        assert "another request" in problem(send("CSS"), 409)


@pytest.mark.parametrize("frozen_in", ["os.fsync", "pathlib.Path.replace"])
def test_a_frozen_writer_holds_nobody_up_and_overwrites_nothing(staff_home, frozen_in):
    """While it writes its files, or in the middle of its turn at the catalogue."""
    program = f"""
import os, pathlib, signal, exes
real = {frozen_in}
def freeze(*arguments):
    {frozen_in} = real
    os.kill(os.getpid(), signal.SIGSTOP)
    return real(*arguments)
workspace = exes.Workspace()
workspace.people("staff")
{frozen_in} = freeze
workspace.update("staff", add_people=[{{"id": "late"}}])
"""
    workspace, environment = exes.Workspace(staff_home), os.environ | {"EXES_HOME": str(staff_home)}
    with subprocess.Popen([sys.executable, "-c", program], env=environment) as frozen:
        try:
            eventually(lambda: psutil.Process(frozen.pid).status() == psutil.STATUS_STOPPED)
            workspace.update("staff", add_people=[{"id": "early"}])
        finally:
            frozen.send_signal(signal.SIGCONT)
    assert frozen.returncode == 0
    assert {"early", "late"} <= {each.person for each in workspace.people("staff").people}


def test_a_second_server_leaves_the_first_ones_job_alone(staff_home, tmp_path):
    with embedded_server(staff_home) as first:
        with closed_gate(tmp_path) as gate:
            asked = about("p3", system="gated", context=gate["context"])
            job = first.running(first.submit("/v1/explanations", asked))
            with embedded_server(staff_home) as second:
                second.explain(about("p3"))
        first.result(job)
        assert first.job(job)["attempts"] == 1


def test_what_is_accepted_has_been_synced_to_disk(tmp_path, monkeypatch):
    synced, real = set(), os.fsync

    def watched(descriptor):
        synced.add(Path(f"/proc/self/fd/{descriptor}").readlink())
        real(descriptor)

    monkeypatch.setattr(os, "fsync", watched)
    with embedded_server(tmp_path) as api:
        files = [("files", ("skills.csv", "person,skill\nana,SQL\n"))]
        job = api.post("/v1/networks/hr/imports", files=files).json()
        (upload,) = (path for path in synced.copy() if path.name == "skills.csv")
        assert set(upload.parents[:4]) <= synced
        api.result(job)
        with api.gateway.database.transaction() as connection:
            assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2  # FULL
    (snapshot,) = tmp_path.rglob("*.zst")
    assert {snapshot, *snapshot.parents[:4]} <= synced
