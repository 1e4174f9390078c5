import json

import pytest

from tests.support.servers import embedded_server, eventually, problem
from tests.support.serving import QUERY, closed_gate, question

TABLES = {
    "people.csv": "id,name\n007,Ada\nb,Bo\nc,Cy\n",
    "skills.csv": "person,skill\n007,sql\nb,spark\nc,sql\n",
    "collaborations.csv": "source,target\n007,b\n",
}


def upload(api, network, files, **options):
    parts = [("files", (name, text.encode())) for name, text in files]
    data = {"options": json.dumps(options)} if options else {}
    return api.post(f"/v1/networks/{network}/imports", files=parts, data=data)


def uploads_left(api):
    return list(api.gateway.settings.home.glob("uploads/*/*"))


def test_uploaded_tables_become_a_network_and_are_then_deleted(api):
    summary = api.result(upload(api, "hr", TABLES.items(), drop_people=["c"]).json())
    assert (summary["counts"]["people"], summary["counts"]["collaborations"]) == (2, 1)
    found = api.post("/v1/networks/hr/search", json={"query": ["sql"], "k": 1}).json()
    assert found["results"][0]["person"] == "007"
    eventually(lambda: not uploads_left(api))


def test_a_failed_import_names_the_file_and_leaves_nothing(api):
    job = api.job(upload(api, "broken", [("works.jsonl", "{not json\n")]).json(), wait=60)
    assert (job["state"], job["error"]["status"]) == ("failed", 422)
    assert "works.jsonl" in job["error"]["detail"]
    assert "uploads" not in job["error"]["detail"]
    problem(api.get("/v1/networks/broken/versions"), 404)
    eventually(lambda: not uploads_left(api))


def test_folders_in_a_file_name_are_dropped(api):
    files = [(f"../../{name}", text) for name, text in TABLES.items()]
    assert api.result(upload(api, "nested", files).json())["counts"]["people"] == 3
    assert not list(api.gateway.settings.home.glob("uploads/*.csv"))


@pytest.mark.parametrize("names", [[".."], ["x" * 300], ["a/people.csv", "b/people.csv"], []])
def test_unusable_file_names_are_refused(api, names):
    problem(upload(api, "hr", [(name, "id\n") for name in names]), 422)


def test_a_misspelt_option_is_refused(api):
    assert "min_work" in problem(upload(api, "hr", TABLES.items(), min_work=2), 422)


def test_a_refused_upload_is_not_kept(home):
    with embedded_server(home) as api:
        problem(upload(api, "hr", TABLES.items(), webhook="http://127.0.0.1:1/"), 422)
        assert not uploads_left(api)


def test_uploads_have_a_size_limit_of_their_own(home):
    with embedded_server(home, max_body_bytes=10, max_upload_bytes=2000) as api:
        assert "2,000 bytes" in problem(upload(api, "hr", [("people.csv", "x" * 2000)]), 413)
        assert not uploads_left(api)
        assert upload(api, "hr", TABLES.items()).status_code == 202


def test_a_job_and_its_replay_keep_the_version_that_it_began_with(home, tmp_path):
    skills = [{"person": "p005", "skill": skill, "level": 50} for skill in QUERY]
    with embedded_server(home, job_threads=1) as api:
        before = api.explain(question())
        with closed_gate(tmp_path) as held:
            api.running(api.submit("/v1/batches", {"explanations": [held]})["jobs"][0])
            update = api.submit("/v1/networks/acme/updates", {"add_skills": skills})
            (waiting,) = api.submit("/v1/batches", {"explanations": [question()]})["jobs"]
        version = api.result(update)["version"]
        assert api.result(waiting) == before
        assert api.result(api.submit(f"/v1/jobs/{waiting['id']}/replay", None)) == before
        after = api.explain(question())
        assert (after["versions"]["network"], after["decision"]["rank"]) == (version, 1)
        problem(api.post(f"/v1/jobs/{update['id']}/replay"), 409)
