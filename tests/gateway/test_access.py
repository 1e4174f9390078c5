from tests.support.servers import Api, problem
from tests.support.serving import question, stock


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
