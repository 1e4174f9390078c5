import json
from concurrent.futures import ThreadPoolExecutor

from prometheus_client.parser import text_string_to_metric_families

from tests.support.servers import embedded_server, eventually, problem
from tests.support.serving import closed_gate, question

LONG = question(system="slow", kind="counterfactual", over="skills", method="exhaustive", k=1)


def test_a_job_is_accepted_then_answered(api):
    reply = api.post("/v1/explanations", json=question(), headers={"x-request-id": "trace-1"})
    assert (reply.status_code, reply.headers["x-request-id"]) == (202, "trace-1")
    assert (reply.json()["state"], reply.json()["result"]) == ("queued", None)
    job = api.get(reply.headers["location"], params={"wait": 60}).json()
    assert (job["state"], job["progress"], job["error"]) == ("succeeded", 1, None)
    assert job["request_id"] == "trace-1"
    assert len(job["result"]["attributions"]) == 2


def test_waiters_are_told_of_changes_and_do_not_rely_on_looking_again(api, tmp_path, monkeypatch):
    monkeypatch.setattr("exes_gateway.job_watcher._TRUSTED_SECONDS", (3600, 3600))
    with closed_gate(tmp_path) as held:
        job = api.running(api.submit("/v1/explanations", held))
        assert api.job(job, wait=0.05)["state"] == "running"
    assert api.job(job, wait=30)["state"] == "succeeded"


def test_a_faulty_system_fails_its_job_and_is_blamed(api):
    job = api.job(api.submit("/v1/explanations", question(system="faulty")), wait=60)
    assert (job["state"], job["result"], job["error"]["code"]) == ("failed", None, "system_fault")
    assert "'faulty'" in job["error"]["detail"]


def test_repeats_under_one_idempotency_key_make_one_job(api):
    def send(body):
        return api.post("/v1/explanations", json=body, headers={"idempotency-key": "once"})

    with ThreadPoolExecutor(8) as pool:
        assert len({reply.json()["id"] for reply in pool.map(send, [question()] * 8)}) == 1
    assert "another request" in problem(send(question(person="p006")), 409)


def test_events_show_progress_and_end_with_the_result(api):
    job = api.submit("/v1/explanations", question(system="slow", over="skills", budget=32))
    lines = api.get(f"/v1/jobs/{job['id']}/events").text.splitlines()
    seen = [json.loads(line[6:]) for line in lines if line.startswith("data: ")]
    assert seen[0]["state"] in ("queued", "running")
    assert [event["progress"] for event in seen] == sorted(event["progress"] for event in seen)
    assert seen[-1] == api.job(job)
    assert "event: succeeded" in lines


def test_a_cancelled_job_stays_cancelled_and_frees_its_worker(home, tmp_path):
    with embedded_server(home, job_threads=1) as api:
        with closed_gate(tmp_path) as held:
            first, second = api.submit("/v1/batches", {"explanations": [held, question()]})["jobs"]
            api.running(first)
            assert api.post(f"/v1/jobs/{first['id']}/cancel").json()["state"] == "cancelled"
        api.result(second)
        assert (api.job(first)["state"], api.job(first)["result"]) == ("cancelled", None)
        assert api.post(f"/v1/jobs/{second['id']}/cancel").json()["state"] == "succeeded"


def test_a_deadline_returns_the_best_so_far_marked_as_partial(api):
    result = api.explain(LONG | {"deadline": 0.001})
    assert (result["partial"], result["reason"]) == (True, "deadline")
    assert not api.explain(question(deadline=600))["partial"]


def test_a_full_queue_of_batches_says_when_to_retry_and_starves_nobody(home, tmp_path):
    with embedded_server(home, job_threads=1, queue_limit=3) as api, closed_gate(tmp_path) as held:
        batch = api.submit("/v1/batches", {"explanations": [held] * 3})
        api.running(batch["jobs"][0])
        refused = api.post("/v1/batches", json={"explanations": [held] * 2})
        assert "Try again" in problem(refused, 429)
        assert int(refused.headers["retry-after"]) > 0
        problem(api.post("/v1/batches", json={"explanations": [held] * 4}), 413)

        assert api.explain(question())["probes"] == 4

        families = text_string_to_metric_families(api.get("/metrics").text)
        depth = next(family for family in families if family.name == "exes_queue_jobs")
        assert {s.labels["lane"]: s.value for s in depth.samples} == {"interactive": 0, "bulk": 2}
        cancelled = api.post(f"/v1/batches/{batch['batch']}/cancel").json()["jobs"]
        assert [job["state"] for job in cancelled] == ["cancelled"] * 3


def test_jobs_are_listed_newest_first_in_pages(api):
    people = [f"p{number:03}" for number in range(5)]
    batch = api.submit("/v1/batches", {"explanations": [question(person=p) for p in people]})
    assert [api.result(job)["person"] for job in batch["jobs"]] == people
    wanted = {"batch": batch["batch"], "state": "succeeded", "limit": 3}
    first = api.get("/v1/jobs", params=wanted).json()
    second = api.get("/v1/jobs", params=wanted | {"after": first["next"]}).json()
    listed = [job["id"] for job in first["jobs"] + second["jobs"]]
    assert (listed, second["next"]) == ([job["id"] for job in reversed(batch["jobs"])], None)


def test_a_job_records_everyone_whom_its_request_or_result_names(api):
    constraints = {"forbidden_people": ["p021"], "costs": {"people": {"p022": 2}}}
    asked = question(kind="counterfactual", over="collaborations", budget=50, exclude=["p020"])
    job = api.submit("/v1/explanations", asked | {"constraints": constraints})
    written = json.dumps([asked, constraints, api.result(job)])
    for person in (f"p{number:03}" for number in range(30)):
        recorded = job["id"] in api.gateway.board.mentioning("default", "acme", person)
        assert recorded == (f'"{person}"' in written), person


def test_old_jobs_are_deleted(home):
    with embedded_server(home, retention_days=1e-6) as api:
        job = api.submit("/v1/explanations", question())
        eventually(lambda: api.get(f"/v1/jobs/{job['id']}").status_code == 404)
