import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg
import pytest
from alembic import command, config

import exes
from exes_platform.database.engine import Database
from exes_platform.jobs.board import Board, Lane, NewJob, Submission
from exes_platform.jobs.leases import Leases
from exes_platform.storage.catalogue_table import CatalogueTable
from tests.support.erasing import ID, about, upload
from tests.support.servers import Api, problem
from tests.support.storing import as_released


def test_a_released_home_is_moved_into_s3_and_answers_as_before(cluster, api):
    for before in cluster.released_answers["searches"]:
        asked = {"query": ["t1", "t2"], "system": before["system"], "versions": before["versions"]}
        found = api.post("/v1/networks/released/search", json=asked).json()
        assert as_released(found["results"], before["results"]) == before["results"]
        assert found["versions"] == before["versions"]
    assert not list(cluster.home.glob("tenants/*/*/*"))


def test_an_upload_is_refused_while_the_storage_is_down(cluster, api):
    cluster.kill("storage")
    reply = api.post("/v1/networks/hr/imports", files=[("files", ("s.csv", "person,skill\na,b"))])
    assert "Object storage" in problem(reply, 503)


@contextmanager
def make_cluster(home):
    """Yields an admin's client, the database's URL and its folder."""
    words, root = [sys.executable, "-u", "-m", "deploy.local"], Path(__file__).parents[2]
    settings = os.environ | {"EXES_HOME": str(home), "EXES_WARM": "0"}
    with subprocess.Popen(words, env=settings, cwd=root, stdout=subprocess.PIPE, text=True) as run:
        try:
            address, key, database, kept = (run.stdout.readline().split() for _ in range(4))
            with Api(address[4].rstrip(","), key[-1]) as api:
                yield api, database[-1].partition("=")[2], Path(kept[-1].rstrip("."))
        finally:
            run.send_signal(signal.SIGINT)


def test_make_cluster_keeps_its_database_and_an_erasure_beside_it_must_reach_that(
    shared_cluster, tmp_path, monkeypatch, request
):
    with make_cluster(tmp_path) as (api, _, state):
        request.addfinalizer(lambda: shutil.rmtree(state))
        api.result(upload(api, "staff"))
        job = api.submit("/v1/explanations", about(ID))
        result, key = api.result(job), api.post("/v1/keys", json={"label": "kept"}).json()["key"]
    with make_cluster(tmp_path) as (api, database, _), Api(api.url, key) as analyst:
        assert analyst.result(job) == result
        assert ID in [entry["person"] for entry in api.get("/v1/audit").json()["entries"]]
        another = shared_cluster.services["gateway"].environment["EXES_DATABASE_URL"]
        for wrong in ("", another):
            monkeypatch.setenv("EXES_DATABASE_URL", wrong)
            with pytest.raises(exes.BadInput, match="Set EXES_DATABASE_URL"):
                exes.Workspace(tmp_path).erase("staff", ID)
        monkeypatch.setenv("EXES_DATABASE_URL", database)
        assert exes.Workspace(tmp_path).erase("staff", ID).jobs_erased == 1
        assert api.job(job)["error"]["code"] == "erased"


def test_a_postgresql_database_of_the_release_keeps_its_rows(shared_cluster):
    url = shared_cluster.services["gateway"].environment["EXES_DATABASE_URL"]
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute("CREATE DATABASE released")
    with closing(Database.on_server(f"{url.rpartition('/')[0]}/released")) as database:
        setup = config.Config()
        setup.set_main_option("script_location", "exes_platform.database:migrations")
        with database.transaction() as connection:
            setup.attributes["connection"] = connection
            command.upgrade(setup, "1")
        board = Board(database, 10, lambda job_id: None)
        update = NewJob("update", "staff", {"add_people": [{"id": "ana"}]})
        with database.statements() as bare:  # So that today's board can write the release's row.
            bare.exec_driver_sql("ALTER TABLE jobs ADD caller text")
            (job,) = board.add(Submission("default", [update], Lane.BULK, "request"))
            bare.exec_driver_sql("ALTER TABLE jobs DROP caller")
        database.migrate()
        assert board.get("default", job.id) == job
        assert Leases(database, 5, lambda job_id: None).claim(Lane.BULK).request == update.request
        assert list(CatalogueTable(database).places()) == []
