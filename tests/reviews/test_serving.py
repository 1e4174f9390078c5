"""Reviews as jobs: who sees groups, resuming, cancelling, erasure, and the pages."""

import json
import re

import pytest
from sqlalchemy import select

import exes
from exes_platform.database.tables import jobs
from tests.support.servers import embedded_server, eventually, problem


@pytest.fixture
def home(workspace, small):
    workspace.connect(
        "org", "unfair", scorer="tests.support.organisations:unfair", reads=["gender"]
    )
    workspace.connect("org", "waiting", scorer="tests.support.serving:waiting")
    return workspace.tenant.store.home


@pytest.fixture
def api(home):
    with embedded_server(home) as served:
        yield served


def submit(api, log, **options):
    files = {"files": ("log.jsonl", "\n".join(map(json.dumps, log)).encode())}
    return api.post("/v1/networks/org/reviews", files=files, data={"options": json.dumps(options)})


def parts(api, state=None):
    with api.gateway.database.transaction() as connection:
        rows = connection.execute(select(jobs).filter_by(kind="part")).all()
    return [row for row in rows if state in (None, row.state)]


def uploads(home):
    return list(home.rglob("log.jsonl"))


def test_a_server_gives_the_same_review_and_shows_groups_only_to_admins(api, workspace, small):
    options = {"by": "gender", "system": "unfair", "versus": "match"}
    with exes.Client(api.url, api.key) as client:
        review = client.review("org", small.log, **options)
        (job,) = client.jobs().jobs
        (entry,) = client.audit(action="review").entries
    assert review == workspace.review("org", small.log, **options) and review.findings
    assert (entry.job, entry.details["by"], entry.versus) == (job.id, ["gender"], None)
    with api.with_new_key() as analyst:
        paths = ["", "/events", "/report", "/report?format=csv", "/report?format=svg"]
        replies = [analyst.get(f"/v1/jobs/{job.id}{path}") for path in paths]
        replies.append(analyst.get(f"/jobs/{job.id}"))
        assert all(each.status_code == 200 for each in replies)
        assert not any(re.search(r"gender|Generated person", each.text) for each in replies)
        assert replies[0].json()["result"]["drivers"] == review.model_dump()["drivers"]
        assert analyst.post(f"/jobs/{job.id}/examples", data={"example": "0-0"}).status_code == 404
        assert "admin" in problem(submit(analyst, small.log, by="gender"), 403)
        assert analyst.result(submit(analyst, small.log, system="unfair").json())["drivers"]
    assert "gender" in api.get(f"/v1/jobs/{job.id}/report").text


@pytest.mark.parametrize(
    ("options", "status"), [({"by": "age"}, 422), ({"system": "nope"}, 404), ({"budget": 3}, 422)]
)
def test_a_bad_request_gets_no_job_and_stores_nothing(api, home, small, options, status):
    problem(submit(api, small.log, **options), status)
    assert not api.get("/v1/jobs").json()["jobs"] and not uploads(home)


def test_a_review_resumes_after_a_restart_without_redoing_its_parts(home, workspace, small):
    with embedded_server(home) as api:
        job = submit(api, small.log, by="gender", system="waiting").json()
        done = {each.id: each.finished for each in eventually(lambda: parts(api, "succeeded")[3:])}
        assert api.job(job)["state"] == "running"
        problem(api.get(f"/v1/jobs/{next(iter(done))}"), 404)
    with embedded_server(home) as api:
        eventually(lambda: len(parts(api)) > 7)
        assert done.items() <= {each.id: each.finished for each in parts(api)}.items()
        resumed = exes.Review(**api.result(job))
        assert api.job(job)["attempts"] == 2
        eventually(lambda: not parts(api) and not uploads(home))
    assert resumed == workspace.review("org", small.log, by="gender", system="waiting")


def test_cancelling_stops_the_parts_and_explanations_run_meanwhile(api, home, small):
    log = [each | {"context": number} for number in range(50) for each in small.log]
    job = submit(api, log, by="gender", system="waiting").json()
    eventually(lambda: parts(api, "succeeded")[2:])
    asked = {"network": "org", "query": ["skill 01"], "person": "e00001", "kind": "why"}
    assert api.explain(asked)["decision"]
    assert api.job(job)["state"] == "running" and api.job(job)["progress"] > 0
    with api.with_new_key() as analyst:
        problem(analyst.post(f"/v1/jobs/{job['id']}/cancel"), 403)
    assert api.post(f"/v1/jobs/{job['id']}/cancel").json()["state"] == "cancelled"
    eventually(lambda: not parts(api) and not uploads(home))


def test_an_erasure_takes_the_reviews_that_may_name_the_person(api, home, small):
    naming = submit(api, small.log, by="gender", system="unfair").json()
    person = api.result(naming)["people"][0]["person"]
    quoting = submit(api, [*small.log, {"query": ["golf"], "filters": {"site": person}}]).json()
    silent = submit(api, small.log, system="unfair").json()
    assert person in str(api.result(quoting)) and person not in str(api.result(silent))
    log = [each | {"context": n, "exclude": [person]} for n in range(50) for each in small.log]
    running = submit(api, log, system="waiting").json()
    eventually(lambda: parts(api, "succeeded")[2:])
    api.result(api.submit("/v1/networks/org/erasures", {"person": person}))
    assert not parts(api) and not uploads(home)
    assert [api.job(job)["error"]["code"] for job in (naming, quoting, running)] == ["erased"] * 3
    assert api.result(silent)["drivers"]
    assert not any(person.encode() in path.read_bytes() for path in home.glob("exes.sqlite*"))


def test_the_page_estimates_then_runs_and_opens_an_example(api, small):
    hostile = "<script>alert(1)</script>"
    log = [*small.log, {"query": ["golf"], "filters": {"site": hostile}}]
    assert 'value="gender" checked' in api.get("/review").text
    files = {"files": ("log.jsonl", "\n".join(map(json.dumps, log)).encode())}

    def ended(reply):
        assert reply.status_code == 303, reply.text
        job = {"id": reply.headers["location"].rpartition("/")[2]}
        api.result(job)
        return f"/jobs/{job['id']}"

    form = {"network": "org", "by": "gender", "system": "unfair"}
    estimate = ended(api.post("/review", data=form, files=files))
    assert "This review would make 24 replays" in api.get(estimate).text
    with api.with_new_key() as analyst:
        assert "gender" not in analyst.get("/review").text
        assert analyst.post(f"{estimate}/review").status_code == 403
    review = ended(api.post(f"{estimate}/review"))
    page = api.get(review).text
    assert "depend on gender itself" in page and "<svg" in page
    assert hostile not in page and "&lt;script&gt;" in page
    example = re.search(r'name="example" value="([\d-]+)"', page)[1]
    why = ended(api.post(f"{review}/examples", data={"example": example}))
    assert "Generated person" in api.get(why).text
