"""Walks the app's own table of routes, so that a new route is tested without being listed."""

import re

import pytest
from fastapi.routing import iter_route_contexts

from exes_gateway.app import create_app
from tests.support.servers import Api, problem
from tests.support.serving import QUERY, question

PUBLIC = {"GET /healthz", "GET /readyz", "GET /", "POST /", "GET /welcome", "GET /card"}
ABOUT_NOTHING = PUBLIC | {
    *("GET /openapi.json", "GET /static/app.css", "GET /static/app.js"),
    *("POST /sign-out", "GET /me"),
}
OWN_LISTS = {"GET /v1/networks", "GET /v1/jobs", "GET /jobs"}
OPEN_TO_SUBJECTS = (ABOUT_NOTHING | OWN_LISTS) | {
    *("GET /v1/networks/{network}/systems", "GET /v1/networks/{network}/skills"),
    *("POST /v1/explanations", "GET /v1/jobs/{job_id}", "GET /v1/jobs/{job_id}/events"),
    *("POST /v1/jobs/{job_id}/cancel", "POST /v1/jobs/{job_id}/replay"),
    *("GET /v1/jobs/{job_id}/report", "POST /explanations", "GET /jobs/{job_id}"),
    *("POST /jobs/{job_id}/cancel", "POST /card/answer"),
}
BODIES = {
    "/v1/networks/{network}/search": {"query": QUERY},
    "/v1/networks/{network}/teams": {"query": QUERY},
    "/v1/networks/{network}/tokens": {"person": "p005"},
    "/v1/networks/{network}/erasures": {"person": "p005"},
    "/v1/networks/{network}/readmissions": {"person": "p005"},
    "/v1/networks/{network}/systems/{system}": {"url": "http://127.0.0.1:1/"},
    "/v1/explanations": question(),
    "/v1/batches": {"explanations": [question()]},
    "/v1/keys": {"label": "theirs", "tenant": "default"},
}
FORM = {"skills": ",".join(QUERY), "person": "p005", "ask": "saliency-query", "system": "plain"}
SOMEONE_ELSE = re.compile(r"\bp(?!005)\d{3}\b|Person (?!5\b)\d+")


@pytest.fixture(scope="module")
def routes(api):
    table = iter_route_contexts(create_app(api.gateway).routes)
    found = {f"{method} {route.path}" for route in table for method in route.methods}
    assert found > OPEN_TO_SUBJECTS
    return sorted(found)


@pytest.fixture
def names(api):
    """What the path parameters stand for. The job is about p005, but was not shared with them."""
    batch = api.submit("/v1/batches", {"explanations": [question()]})
    api.result(batch["jobs"][0])
    return {
        "job_id": batch["jobs"][0]["id"],
        "batch": batch["batch"],
        "network": "acme",
        "system": "own",
        "version": api.get("/v1/networks").json()["networks"][0]["version"],
        "key_id": api.post("/v1/keys", json={"label": "ours"}).json()["id"],
        "token_id": api.post("/v1/networks/acme/tokens", json={"person": "p006"}).json()["id"],
    }


@pytest.fixture
def subject(api):
    token = api.post("/v1/networks/acme/tokens", json={"person": "p005"}).json()["token"]
    with Api(api.url, token) as client:
        yield client


def call(client, route, names):
    method, path = route.split()
    if path.startswith("/v1"):
        body = BODIES.get(path, {})
        sent = {"json": body | {"network": names["network"]} if "network" in body else body}
        if path == "/v1/batches":
            sent = {"json": {"explanations": [question(network=names["network"])]}}
    else:
        sent = {"data" if method == "POST" else "params": FORM | {"network": names["network"]}}
        if path == "/card/answer":
            sent["data"]["job"] = names["job_id"]
    return client.request(method, path.format(**names), **sent)


@pytest.mark.parametrize("key", [None, "wrong"])
def test_only_health_checks_and_signing_in_answer_without_a_key(api, routes, names, key):
    with Api(api.url, key) as stranger:
        for route in [*routes, "GET /no-such-path"]:
            reply = call(stranger, route, names)
            assert not SOMEONE_ELSE.search(reply.text), route
            if route in PUBLIC:
                assert reply.is_success or route == "POST /"
            else:
                assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")


def test_to_another_tenant_what_exists_looks_the_same_as_what_does_not(api, routes, names):
    unreal = {name: value[::-1] for name, value in names.items()}

    def seen(route, used):
        reply = call(rival, route, used)
        text = re.sub("|".join(used.values()), "", reply.text) if "{" in route else reply.text
        text = re.sub(r'name="page" value="\w+"', "", text)
        return reply.status_code, text.replace(used["network"], "")

    with api.with_new_key("admin", "rival") as rival:
        for route in set(routes) - ABOUT_NOTHING:
            status, text = seen(route, names)
            assert (status, text) == seen(route, unreal), route
            assert status < 500
            assert not SOMEONE_ELSE.search(text), route
            if "{" in route and not route.endswith("/imports"):
                assert status == 404, route
            elif status == 200:
                assert not re.search(f"{names['job_id']}|{names['key_id']}|p005", text), route
        assert rival.get("/v1/networks").json() == {"networks": []}
        assert rival.get("/v1/audit").json()["entries"] == []
        problem(rival.get("/metrics"), 403)
        problem(call(rival, "POST /v1/keys", names), 403)


def test_a_subject_is_refused_wherever_they_are_not_listed(routes, names, subject):
    own = subject.submit("/v1/explanations", question())
    subject.result(own)
    for route in set(routes) - {"POST /"}:
        reply = call(subject, route, names | {"job_id": own["id"]})
        assert not SOMEONE_ELSE.search(reply.text), route
        if route in OPEN_TO_SUBJECTS:
            assert reply.status_code < 400, (route, reply.text)
        else:
            assert reply.status_code == 403, route


def test_a_subject_cannot_reach_or_detect_other_jobs_and_networks(api, routes, names, subject):
    api.post("/v1/networks/acme2/imports", files=[("files", ("s.csv", b"person,skill\np005,x\n"))])
    api.result(api.get("/v1/jobs", params={"network": "acme2"}).json()["jobs"][0])
    for route in OPEN_TO_SUBJECTS - ABOUT_NOTHING:
        for network in ("acme2", "acme3"):
            reply = call(subject, route, names | {"network": network})
            assert reply.status_code == (200 if route in OWN_LISTS else 404), route
            assert "Did you mean" not in reply.text
            if route in OWN_LISTS:
                assert not re.search(f"{names['job_id']}|acme2", reply.text)
