import json
from itertools import product

import pytest

from benchmarks.cluster.setting import stocked
from exes_gateway.cluster import cluster_gateway
from exes_platform.settings import Settings
from tests.support.servers import Api, embedded_server, eventually, problem, served
from tests.support.serving import QUERY, closed_gate, question

SERVICES = ("ranker", "teamformer", "pruning", "explainer")
# Someone who is picked and someone who is not, since their counterfactuals differ in kind.
SUBJECTS = [
    {"system": system, "person": person}
    for system, person in product(("match", "plain"), ("p002", "p005"))
] + [{"system": "bfs", "leader": "p001", "k": None, "person": p} for p in ("p000", "p005")]
QUESTIONS = [
    question(**subject, kind=kind, over=over, budget=64)
    for subject in SUBJECTS
    for kind in ("saliency", "counterfactual")
    for over in ("skills", "query", "collaborations")
] + [
    question(kind="counterfactual", over="skills", method="beam", budget=64),
    question(kind="saliency", over="skills", method="exhaustive", radius=0),
    question(kind="data_errors", person=None, over=None, budget=64),
    question(kind="advice", person="p005", over=None, queries=[QUERY[:1]], budget=64),
    question(kind="stability", person=None, over=None, budget=64),
]


@pytest.fixture
def embedded(cluster, monkeypatch, tmp_path):
    monkeypatch.setenv("EXES_SYSTEMS", cluster.variables["EXES_SYSTEMS"])
    with embedded_server(stocked(tmp_path)) as server:
        yield server


def answers(api):
    return [
        api.result(job) for job in api.submit("/v1/batches", {"explanations": QUESTIONS})["jobs"]
    ]


def test_explanations_equal_the_embedded_ones_with_one_probe_worker_or_four(cluster, api, embedded):
    expected = answers(embedded)
    assert sum(bool(e.get("counterfactuals") or e.get("attributions")) for e in expected) > 24
    for workers in (1, 4):
        cluster.scale("probe-worker", workers)
        before = cluster.log_of("probe-worker").count("probes answered")
        assert answers(api) == expected
        assert cluster.log_of("probe-worker").count("probes answered") > before


def test_searches_teams_and_errors_equal_the_embedded_ones(api, embedded):
    edits = [{"op": "add_skill", "person": "p001", "skill": QUERY[0]}]
    bodies = [{"edits": edits, "exclude": ["p018"]}, {"system": "faulty"}, {"system": "nobody's"}]
    for what, body in product(("search", "teams"), bodies):
        path, asked = f"/v1/networks/acme/{what}", {"query": QUERY, **body}
        assert api.post(path, json=asked).json() == embedded.post(path, json=asked).json()
    assert "p005" in problem(api.post("/v1/explanations", json=question(person="p0055")), 404)


def test_a_second_gateway_shares_the_keys_and_is_told_of_the_first_ones_jobs(
    cluster, api, tmp_path, monkeypatch
):
    monkeypatch.setattr("exes_gateway.job_watcher._TRUSTED_SECONDS", (3600, 3600))
    for name, value in cluster.services["gateway"].environment.items():
        monkeypatch.setenv(name, value)
    with cluster_gateway(Settings(home=cluster.home)) as gateway, served(gateway) as second:
        with second.with_new_key() as issued, Api(api.url, issued.key) as analyst:
            assert analyst.get("/v1/jobs").is_success
        with closed_gate(tmp_path) as held:
            job = second.running(api.submit("/v1/explanations", held))
        assert second.job(job, wait=30)["state"] == "succeeded"


def test_text_that_postgresql_dislikes_is_stored_all_the_same(api):
    assert api.explain(question(query=[*QUERY, "a\0b"]))["unknown_skills"] == ["a\0b"]
    problem(api.get("/v1/jobs/%00"), 404)


def test_services_answer_only_to_the_service_token(cluster):
    for name, path in product(SERVICES, ("/openapi.json", "/metrics")):
        with Api(cluster.url_of(name), cluster.key) as outsider:
            assert outsider.get("/healthz").is_success
            problem(outsider.get(path), 401)
        with Api(cluster.url_of(name), cluster.variables["EXES_SERVICE_TOKEN"]) as insider:
            assert insider.get(path).is_success


def test_a_request_id_follows_its_job_through_every_process(cluster, api):
    asked = question(system="slow", kind="counterfactual", over="skills", method="beam", budget=32)
    api.result(api.post("/v1/explanations", json=asked, headers={"x-request-id": "tracer"}).json())

    def mentions(name):
        lines = [line for line in cluster.log_of(name).splitlines() if "tracer" in line]
        return any(json.loads(line)["request_id"] == "tracer" for line in lines)

    assert mentions("job-worker") or mentions("interactive-worker")
    eventually(lambda: all(map(mentions, ("gateway", "explainer", "pruning", "probe-worker"))))
