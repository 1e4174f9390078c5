import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import psutil
import pytest
from click.testing import CliRunner

import exes
from exes.cli import main
from exes.rewriting import Rewriting
from exes_client.errors import Unavailable
from exes_platform.directory import Directory
from exes_platform.isolation.system import IsolatedSystem
from exes_platform.privacy.erasures import Erasures
from tests.support.erasing import (
    ID,
    NAME,
    QUERY,
    TRACE,
    about,
    deleted_but_mapped,
    erase,
    files_with_traces,
    leave_traces,
    upload,
    works_file,
)
from tests.support.fixtures import staff_api  # noqa: F401
from tests.support.servers import eventually, problem
from tests.support.serving import closed_gate

STEPS = [
    (Rewriting, "begin"),
    (Rewriting, "_version"),
    (Rewriting, "_model"),
    (Erasures, "close"),
    (Erasures, "purge"),
    (Erasures, "finish"),
]


def fail_once(monkeypatch, owner, step, error):
    def fail(*arguments):
        monkeypatch.undo()
        raise error

    monkeypatch.setattr(owner, step, fail)


def test_nothing_of_the_person_is_left_and_the_rest_still_works(api, staff_home):
    api.result(upload(api, "staff"))
    unrelated = api.submit("/v1/explanations", about("p3", candidates=["p3", "p4", "p5"]))
    kept = api.result(unrelated)
    (*jobs, mistyped), subject = leave_traces(api)
    found = " ".join(files_with_traces(staff_home))
    assert "exes.sqlite-wal" in found
    assert ".zst" in found

    result = erase(api, headers={"idempotency-key": f"erase-{ID}", "x-request-id": f"erase-{ID}"})

    assert files_with_traces(staff_home) == []
    assert (result["versions_rewritten"], result["jobs_erased"]) == (2, len(jobs))
    (version,) = api.get("/v1/networks/staff/versions").json()["versions"]
    assert (version["version"], version["people"]) == (result["version"], 20)
    for job in jobs:
        assert (api.job(job)["error"]["code"], api.job(job)["result"]) == ("erased", None)
    for job in jobs:
        problem(api.post(f"/v1/jobs/{job['id']}/replay"), 410)
    again = api.result(api.submit(f"/v1/jobs/{unrelated['id']}/replay", None))
    assert "has been erased from this version" in again["notes"][0]
    problem(api.post("/v1/explanations", json=about(ID), headers={"idempotency-key": ID}), 410)
    assert api.result(unrelated) == kept
    assert "named someone who has been erased" in api.job(mistyped)["error"]["detail"]
    for system in ("gcn", "vbnn"):
        assert api.explain(about("p3", system=system))["versions"]["network"] == result["version"]
    eventually(lambda: subject.get("/v1/jobs").status_code == 401)
    eventually(lambda: not deleted_but_mapped(psutil.Process(), staff_home))
    subject.close()


def test_running_and_waiting_jobs_write_nothing_afterwards(api, staff_home, tmp_path, monkeypatch):
    # A job that is still loading is retried by itself, and frees its place for the import.
    api.explain(about("p3", system="gated", context=str(tmp_path / "open")))
    asking, probe = [], IsolatedSystem.probe
    monkeypatch.setattr(IsolatedSystem, "probe", lambda *call: asking.append(1) or probe(*call))
    with closed_gate(tmp_path) as gate:
        stuck = about("p3", k=21, system="gated", context=gate["context"])
        jobs = [api.submit("/v1/explanations", stuck) for _ in range(3)]
        eventually(lambda: len(asking) == 3)
        jobs.append(upload(api, "staff"))
        jobs.append(api.submit("/v1/networks/staff/updates", {"add_people": [{"id": ID}]}))
        other = api.submit("/v1/networks/staff/updates", {"add_people": [{"id": "new"}]})
        assert "An import has yet to end" in exes.Workspace(staff_home).erase("staff", ID).notes[0]
        assert all("uploads/" in path for path in files_with_traces(staff_home))
    assert api.result(other)["counts"]["people"] == 21
    assert [api.job(job, wait=60)["state"] for job in jobs[3:]] == ["succeeded", "cancelled"]
    for job in jobs[:3]:
        assert "from 1 to 20" in api.job(job, wait=60)["error"]["detail"]
    eventually(lambda: not files_with_traces(staff_home))


def test_an_erasure_does_not_wait_behind_the_persons_own_jobs(api):
    long = about(ID, system="slow", kind="counterfactual", over="skills", method="exhaustive")
    jobs = [api.running(api.submit("/v1/explanations", long)) for _ in range(3)]
    erasure = api.submit("/v1/networks/staff/erasures", {"person": ID})
    assert {api.job(job)["state"] for job in jobs} == {"cancelled"}
    assert api.result(erasure)["jobs_erased"] == 3


def test_an_update_that_read_the_network_earlier_does_not_bring_the_person_back(staff_home):
    class Overtaken(exes.Progress):
        erased = False

        def report(self, stage, fraction):
            if stage == "saving" and not self.erased:
                self.erased = True
                exes.Workspace(staff_home).erase("staff", ID)

    slow = exes.Workspace(staff_home, progress=Overtaken())
    result = slow.update("staff", add_people=[{"id": ID, "name": NAME}, {"id": "new"}])
    assert result.counts.people == 21
    assert files_with_traces(staff_home) == []


@pytest.mark.parametrize(
    ("check", "path", "body"),
    [
        ("pin", "/v1/explanations", about(ID)),
        ("person", "/v1/networks/staff/tokens", {"person": ID}),
    ],
)
def test_a_request_checked_before_the_erasure_is_not_stored_after_it(
    api, staff_home, monkeypatch, check, path, body
):
    owner = api.gateway.services if check == "pin" else Directory
    checked, erased, real = Event(), Event(), getattr(owner, check)

    def dawdle(*arguments):
        answer = real(*arguments)
        checked.set()
        erased.wait(60)
        return answer

    if check == "pin":
        monkeypatch.setattr(api.gateway, "services", replace(owner, pin=dawdle))
    else:
        monkeypatch.setattr(owner, check, dawdle)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(api.post, path, json=body)
        checked.wait(60)
        erase(api)
        erased.set()
        assert "No person" in problem(reply.result(), 404)
    assert files_with_traces(staff_home) == []


@pytest.mark.parametrize(("owner", "step"), STEPS)
def test_an_interrupted_erasure_is_finished_by_running_it_again(
    api, staff_home, monkeypatch, owner, step
):
    leave_traces(api)[1].close()
    fail_once(monkeypatch, owner, step, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        exes.Workspace(staff_home).erase("staff", ID)
    assert files_with_traces(staff_home)
    exes.Workspace(staff_home).erase("staff", ID)
    assert files_with_traces(staff_home) == []


def test_an_erasure_job_resumes_by_itself_and_cannot_be_cancelled(api, staff_home, monkeypatch):
    leave_traces(api)[1].close()
    fail_once(monkeypatch, Erasures, "purge", Unavailable("The database is away."))
    job = api.submit("/v1/networks/staff/erasures", {"person": ID})
    problem(api.post(f"/v1/jobs/{job['id']}/cancel"), 409)
    api.result(job)
    assert api.job(job)["attempts"] == 2
    assert files_with_traces(staff_home) == []


def test_the_command_clears_what_a_killed_process_left_half_written(staff_home):
    dying = (
        "import os, exes; os.fsync = lambda file: os._exit(9); "
        "exes.Workspace().update('staff', add_people=[{'id': 'zq-8841-vx', 'name': 'Zorblax'}])"
    )
    environment = {"EXES_HOME": str(staff_home)}
    assert subprocess.run([sys.executable, "-c", dying], env=os.environ | environment).returncode
    assert list(staff_home.rglob("delta-*"))

    words = ["erase", "staff", "--person", ID]
    assert CliRunner().invoke(main, words, env=environment, input="n\n").exit_code == 1
    assert files_with_traces(staff_home)
    ran = CliRunner().invoke(main, [*words, "--yes"], env=environment)
    assert "Erased from 1 version" in ran.stdout
    assert files_with_traces(staff_home) == []


def test_a_typo_deletes_nothing_and_someone_removed_earlier_can_be_erased(api, staff_home):
    with exes.Client(api.url, api.key) as client:
        client.update("staff", remove_people=[ID])
        with pytest.raises(exes.NotFound):
            client.erase("staff", "zq-8841")
        assert len(client.versions("staff")) == 2
        assert client.erase("staff", ID).versions_rewritten == 1
        assert files_with_traces(staff_home) == []
        assert client.search("staff", QUERY, system="gcn").results


def test_other_networks_and_tenants_are_left_alone(staff_home, tmp_path):
    (tmp_path / "works.jsonl").write_bytes(works_file())
    ours, theirs = exes.Workspace(staff_home), exes.Workspace(staff_home, tenant="rival")
    ours.import_network("alumni", tmp_path / "works.jsonl")
    theirs.import_network("staff", tmp_path / "works.jsonl")
    assert "'alumni'" in ours.erase("staff", ID).notes[-1]
    for workspace, network in ((ours, "alumni"), (theirs, "staff")):
        assert TRACE.search(workspace.people(network).to_json().encode())


def test_a_short_id_erases_only_the_jobs_that_name_it(api):
    only = {"candidates": ["p3", "p4", "p13"], "text": "p2 or p20"}
    named, other = (api.submit("/v1/explanations", about(p, **only)) for p in ("p2", "p3"))
    api.result(named), api.result(other)
    assert erase(api, person="p2")["jobs_erased"] == 1
    assert api.result(other)


def test_a_job_that_names_them_surname_first_is_erased(api, staff_home):
    api.explain(about("p3", candidates=["p3", "p4"], text="As Quenneville, Zorblax did it"))
    assert erase(api)["jobs_erased"] == 1
    assert files_with_traces(staff_home) == []


def test_erasing_the_last_person_deletes_the_network(tmp_path):
    (tmp_path / "skills.csv").write_text(f"person,skill\n{ID},sql\n")
    workspace = exes.Workspace(tmp_path / "home")
    workspace.import_network("solo", tmp_path / "skills.csv")
    assert workspace.erase("solo", ID).version is None
    assert (workspace.networks(), files_with_traces(tmp_path / "home")) == ([], [])
