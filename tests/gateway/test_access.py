import re

import pytest

from tests.support.servers import Api, problem
from tests.support.serving import QUERY, question, stock

BODIES = {
    "/v1/networks/{network}/search": {"query": QUERY},
    "/v1/networks/{network}/teams": {"query": QUERY},
    "/v1/explanations": question(),
    "/v1/batches": {"explanations": [question()]},
    "/v1/networks/{network}/systems/{system}": {"url": "http://127.0.0.1:1/"},
}


@pytest.fixture(scope="module")
def operations(api):
    paths = api.get("/openapi.json").json()["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]


def test_nothing_but_health_checks_answers_without_a_key(api, operations):
    for key in (None, "wrong"):
        with Api(api.url, key) as stranger:
            answered = set()
            for method, path in [*operations, ("GET", "/openapi.json"), ("GET", "/no-such-path")]:
                reply = stranger.request(method, re.sub(r"\{\w+\}", "acme", path))
                if reply.is_success:
                    answered.add(path)
                else:
                    problem(reply, 401)
                    assert reply.headers["www-authenticate"] == "Bearer"
        assert answered == {"/healthz", "/readyz"}


def test_another_tenant_finds_no_trace_of_a_network_or_a_job(api, operations):
    batch = api.submit("/v1/batches", {"explanations": [question()]})
    names = {"job_id": batch["jobs"][0]["id"], "batch": batch["batch"], "network": "acme"}
    names |= {
        "system": "own",
        "version": api.get("/v1/networks").json()["networks"][0]["version"],
    }
    names["key_id"] = api.post("/v1/keys", json={"label": "ours"}).json()["id"]
    api.result(batch["jobs"][0])
    with api.with_new_key("admin", "rival") as rival:
        for method, path in operations:
            if ("{" in path or path in BODIES) and not path.endswith("/imports"):
                reply = rival.request(method, path.format(**names), json=BODIES.get(path, {}))
                assert "Did you mean" not in problem(reply, 404), path
        assert rival.get("/v1/networks").json() == {"networks": []}
        assert rival.get("/v1/jobs").json()["jobs"] == []
        assert {key["tenant"] for key in rival.get("/v1/keys").json()["keys"]} == {"rival"}
        problem(rival.get("/metrics"), 403)
        problem(rival.post("/v1/keys", json={"label": "x", "tenant": "default"}), 403)


def test_tenants_may_use_the_same_names_and_idempotency_keys(api):
    theirs = stock(api.gateway.settings.home, tenant="twin", seed=2)
    same = {"json": question(), "headers": {"idempotency-key": "shared"}}
    ours = api.result(api.post("/v1/explanations", **same).json())
    with api.with_new_key(tenant="twin") as twin:
        result = twin.result(twin.post("/v1/explanations", **same).json())
    assert result["versions"]["network"] == theirs != ours["versions"]["network"]


def test_an_analyst_asks_questions_and_changes_nothing(api):
    with api.with_new_key("analyst") as analyst:
        assert analyst.explain(question())["person"] == "p005"
        for path in ("trainings", "updates", "imports"):
            problem(analyst.post(f"/v1/networks/acme/{path}", json={}), 403)
        problem(analyst.post("/v1/keys", json={"label": "more", "role": "admin"}), 403)
        problem(analyst.get("/v1/keys"), 403)
        update = api.submit("/v1/networks/acme/updates", {})
        problem(analyst.post(f"/v1/jobs/{update['id']}/cancel"), 403)


def test_a_revoked_key_stops_working_at_once(api):
    issued = api.post("/v1/keys", json={"label": "brief"}).json()
    with Api(api.url, issued["key"]) as holder:
        assert holder.get("/v1/networks").is_success
        assert api.delete(f"/v1/keys/{issued['id']}").status_code == 204
        assert "revoked" in problem(holder.get("/v1/networks"), 401)


def test_no_key_is_written_to_disk(api):
    issued = api.post("/v1/keys", json={"label": "a label to find"}).json()
    stored = b"".join(path.read_bytes() for path in api.gateway.settings.home.glob("exes.sqlite*"))
    assert b"a label to find" in stored
    assert issued["key"].encode() not in stored
    assert api.key.encode() not in stored
