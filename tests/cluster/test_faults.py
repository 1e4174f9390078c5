import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

import psutil
import psycopg

from benchmarks.cluster.faults import fault_run
from benchmarks.cluster.restarts import restart_run
from tests.support.servers import eventually, problem
from tests.support.serving import QUERY, closed_gate, question

FANNED_OUT = question(system="slow", over="skills", budget=32)


@contextmanager
def frozen(cluster, name):
    """Worse than dead: connections are accepted, and never answered."""
    processes = cluster.processes_of(name)

    def send(number):
        for process in processes:
            with suppress(psutil.NoSuchProcess):  # PostgreSQL's come and go with connections.
                process.send_signal(number)

    send(signal.SIGSTOP)
    try:
        yield
    finally:
        send(signal.SIGCONT)


def test_every_job_ends_once_and_correctly_though_each_part_is_killed(cluster):
    account = fault_run(cluster, jobs=40)
    assert account.balances, account
    assert account.accepted == 40


def test_a_job_whose_worker_is_killed_is_run_again(cluster, api, tmp_path):
    with closed_gate(tmp_path) as held:
        (job,) = api.submit("/v1/batches", {"explanations": [held]})["jobs"]
        api.running(job)
        cluster.kill("job-worker")
    cluster.restore()
    assert api.result(job)["probes"] == 4
    assert api.job(job)["attempts"] == 2


def test_a_job_that_keeps_killing_its_worker_fails_with_the_reason(api):
    job = api.job(api.submit("/v1/explanations", question(system="fatal")), wait=90)
    assert (job["state"], job["attempts"], job["error"]["code"]) == ("failed", 3, "worker_lost")
    assert api.explain(question())["probes"] == 4


def test_a_job_takes_back_the_probes_that_no_worker_answers(cluster, api):
    expected = api.explain(FANNED_OUT)
    before = cluster.log_of("probe-worker").count("probes answered")
    job = api.submit("/v1/explanations", FANNED_OUT)
    eventually(lambda: cluster.log_of("probe-worker").count("probes answered") > before)
    cluster.kill("probe-worker")
    assert api.result(job) == expected
    assert api.job(job)["attempts"] == 1


def test_a_frozen_redis_delays_no_submission(cluster, api):
    api.timeout = 1.5  # Less than the timeout of a call to Redis.
    with frozen(cluster, "redis"):
        job = api.submit("/v1/explanations", question())
    api.timeout = 150
    api.result(job)


def test_workers_that_were_busy_when_redis_died_take_the_jobs_accepted_meanwhile(
    cluster, api, tmp_path
):
    with closed_gate(tmp_path) as held:
        busy = [api.running(api.submit("/v1/explanations", held)) for _ in range(2)]
        cluster.kill("redis")
    expected = api.result(busy[0])
    assert api.result(busy[1]) == expected
    time.sleep(0.5)  # For the workers to acknowledge their tasks while Redis is still down.
    later = api.submit("/v1/batches", {"explanations": [held]})["jobs"][0]
    cluster.restore()
    assert api.job(later, wait=30)["result"] == expected


def test_the_gateway_answers_503_while_the_database_is_down(cluster, api):
    api.timeout = 10
    with frozen(cluster, "postgres"):
        problem(api.get("/v1/jobs"), 503)
    cluster.kill("postgres")
    refused = api.post("/v1/explanations", json=question())
    assert "database" in problem(refused, 503)
    assert "retry-after" in refused.headers
    problem(api.get("/readyz"), 503)
    assert api.get("/healthz").is_success


def test_a_service_that_is_down_is_named(cluster, api):
    cluster.kill("ranker")
    assert "ranker" in problem(api.post("/v1/networks/acme/search", json={"query": QUERY}), 503)


def test_nothing_is_answered_that_the_audit_log_lacks(cluster, api):
    requests = {
        "export": ("GET", "versions/current/export", None),
        "search": ("POST", "search", {"query": QUERY}),
        "team": ("POST", "teams", {"query": QUERY}),
    }
    database = cluster.services["gateway"].environment["EXES_DATABASE_URL"]

    def ask(action):
        method, path, body = requests[action]
        return api.request(method, f"/v1/networks/acme/{path}", json=body)

    # Only the log is held, so that the catalogue can still be read.
    with psycopg.connect(database) as holder, ThreadPoolExecutor() as pool:
        holder.execute("LOCK TABLE audit IN EXCLUSIVE MODE")
        for reply in pool.map(ask, requests):
            problem(reply, 503)
    with frozen(cluster, "postgres"), ThreadPoolExecutor() as pool:
        for reply in pool.map(ask, requests):
            problem(reply, 503)
    for action in requests:
        entries = partial(api.get, "/v1/audit", params={"action": action})
        before = {entry["id"] for entry in entries().json()["entries"]}
        ask(action).raise_for_status()
        assert {entry["id"] for entry in entries().json()["entries"]} > before


def test_a_rolling_restart_shows_a_client_no_error(cluster):
    assert restart_run(cluster, 60, ("gateway", "explainer", "job-worker")) == []


def test_a_job_starts_while_another_key_holds_every_worker(cluster, api, tmp_path):
    with closed_gate(tmp_path) as held:
        jobs = [api.submit("/v1/explanations", held) for _ in range(3)]
        for job in jobs[:2]:
            api.running(job)
        assert api.with_new_key().explain(question())["probes"] == 4
        assert api.job(jobs[2])["state"] == "queued"
    for job in jobs:
        api.result(job)


def test_the_backlog_of_probes_is_a_metric(cluster, api):
    idle = 'exes_queue_probes{queue="probes"} 0.0'
    eventually(lambda: idle in api.get("/metrics").text)
    cluster.scale("probe-worker", 0)
    api.explain(FANNED_OUT)
    assert float(re.search(r'queue="probes"} (.*)', api.get("/metrics").text)[1]) > 0
