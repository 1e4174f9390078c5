import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import create_model

import exes
from exes_client.errors import TooManyQuestions
from exes_client.schemas.explanations import Decision, Explanation
from exes_client.schemas.keys import UNNAMED
from exes_explainer.kinds.registry import KINDS
from exes_gateway.subjects import view
from exes_platform.database.tables import jobs
from tests.support.networks import random_network
from tests.support.servers import Api, embedded_server, eventually, problem
from tests.support.serving import QUERY, closed_gate, question, stock

NETWORK = random_network(1)
ASKS = [
    (kind.name, family.name)
    for kind in KINDS.values()
    for family in kind.subject_families
    if family.name != "works"
]


def token_for(api, person, **options):
    issued = api.post("/v1/networks/acme/tokens", json={"person": person} | options)
    return Api(api.url, issued.raise_for_status().json()["token"])


def people_in(text):
    ids = {int(number) for number in re.findall(r"\bp(\d{3})\b", text)}
    return ids | {int(number) for number in re.findall(r"Person (\d+)", text)}


def ranked(api, k=30):
    asked = {"query": QUERY, "k": k, "system": "plain"}
    return [
        each["person"]
        for each in api.post("/v1/networks/acme/search", json=asked).json()["results"]
    ]


@pytest.mark.parametrize(("place", "system"), [(1, "plain"), (6, "plain"), (6, "bfs")])
def test_nobody_else_appears_in_a_result_event_page_or_report(api, place, system):
    person = ranked(api)[place]
    with token_for(api, person) as subject:
        for kind, over in ASKS:
            asked = question(person=person, kind=kind, over=over, system=system, max_edits=2)
            job = subject.submit("/v1/explanations", asked)
            subject.result(job)
            path = f"/v1/jobs/{job['id']}"
            paths = [path, f"{path}/events", f"{path}/report", f"{path}/report?format=csv"]
            texts = [subject.get(each).raise_for_status().text for each in paths]
            texts.append(subject.get(f"/jobs/{job['id']}").raise_for_status().text)
            texts.append(subject.get(f"{path}/report?format=svg").text)
            texts.append(subject.post(f"{path}/cancel").text)
            assert people_in("".join(texts)) == {int(person[1:])}, (kind, over)
            assert len(people_in(api.get(path).text)) > 1


def test_counterfactuals_are_searched_over_own_changes_and_are_true(api):
    for person in ranked(api)[:8]:
        asked = question(person=person, kind="counterfactual", over=["skills", "collaborations"])
        with token_for(api, person) as subject:
            job = subject.submit("/v1/explanations", asked | {"max_edits": 2})
            shown, whole = subject.result(job), api.result(job)
        assert bool(shown["counterfactuals"]) == bool(whole["counterfactuals"])
        edits = [edit for each in whole["counterfactuals"] for edit in each["edits"]]
        assert all(e["person"] == person and e["op"] != "remove_collaboration" for e in edits)
        for each in shown["counterfactuals"]:
            if all("other" not in edit for edit in each["edits"]):
                what_if = {"query": QUERY, "k": 30, "system": "plain", "edits": each["edits"]}
                after = api.post("/v1/networks/acme/search", json=what_if).json()["results"]
                rank = 1 + [each["person"] for each in after].index(person)
                assert each["rank"] in (rank, None)
                assert (rank <= 3) != shown["decision"]["selected"]


def test_asking_to_drop_a_colleague_finds_nothing(api):
    person = ranked(api)[0]
    limits = {"operations": ["remove_collaboration"], "people": [person]}
    asked = question(
        person=person, kind="counterfactual", over="collaborations", constraints=limits
    )
    with token_for(api, person) as subject:
        result = subject.explain(asked)
    assert (result["counterfactuals"], result["reason"]) == ([], "constraints")


def test_skill_saliency_lists_only_own_skills_and_the_query(api):
    with token_for(api, "p000") as hub:
        listed = hub.explain(question(person="p000", over="skills"))["attributions"]
    own = {NETWORK.skill_names[skill] for skill in NETWORK.skills_of(0)}
    assert {each["feature"]["skill"] for each in listed} == own | set(QUERY)


def test_colleagues_are_one_pool_and_a_small_pool_is_withheld(api):
    asked = question(over="collaborations", measure="rank", k=15)
    with token_for(api, "p000") as hub:
        result = hub.explain(asked | {"person": "p000"})
    (pool,) = result["attributions"]
    assert pool["feature"] == {"person": "p000", "other": UNNAMED}
    assert pool["value"] == pytest.approx(result["outcome"] - result["base_value"], abs=0.01)
    assert f"{len(NETWORK.collaborators(0))} colleagues" in result["summary"]["text"]

    few = next(f"p{p:03}" for p in range(30) if len(NETWORK.collaborators(p)) in (1, 2))
    with token_for(api, few) as subject:
        result = subject.explain(asked | {"person": few, "measure": "status"})
    assert (result["attributions"], result["reason"]) == ([], "too_few_colleagues")
    assert not {"base_value", "outcome"} & result.keys()


def other_ways_in(other):
    return [
        {"person": other},
        {"versus": other},
        {"leader": other},
        {"exclude": [other]},
        {"candidates": ["p005", other]},
        {"context": {"without": other}},
        *(
            {"kind": "counterfactual", "constraints": limits}
            for limits in (
                {"people": [other]},
                {"forbidden_people": [other]},
                {"costs": {"people": {other: 2}}},
                {"forbidden_edits": [{"op": "add_skill", "person": other, "skill": "s001"}]},
            )
        ),
        *({name: 9} for name in ("budget", "beam_width")),
        {"radius": 1},
        {"k": 21},
        {"measure": "score"},
        {"threshold": 1},
        {"versions": {"network": "older"}},
        {"kind": "stability", "over": "skills"},
        {"kind": "rules", "over": "skills", "person": None},
        {"kind": "rules", "over": "collaborations"},
    ]


def test_a_refusal_is_the_same_for_a_real_colleague_and_an_invented_one(api):
    with token_for(api, "p005") as subject:
        for pair in zip(other_ways_in("p006"), other_ways_in("p0066"), strict=True):
            real, invented = (
                problem(subject.post("/v1/explanations", json=question(**each)), 403)
                for each in pair
            )
            assert real == invented
            assert not people_in(real)


def test_an_analyst_can_share_a_filtered_decision_with_its_subject_alone(api):
    asked = question(over="skills", exclude=["p006"], system="bfs", leader="p000")
    shared = api.submit("/v1/explanations", asked | {"shared": True})
    with token_for(api, "p005") as subject, token_for(api, "p006") as colleague:
        assert people_in(json.dumps(subject.result(shared))) == {5}
        for page in ("/v1/jobs", "/jobs", f"/jobs/{shared['id']}"):
            assert people_in(subject.get(page).raise_for_status().text) <= {5}
        assert subject.result(shared)["decision"] == api.explain(asked)["decision"] | {
            "score": None
        }
        replayed = subject.submit(f"/v1/jobs/{shared['id']}/replay", None)
        assert subject.result(replayed) == subject.result(shared)
        problem(colleague.get(f"/v1/jobs/{shared['id']}"), 404)
    problem(api.post("/v1/explanations", json=question(versus="p006", shared=True)), 403)


def test_errors_name_nobody(tmp_path):
    stock(tmp_path)
    with embedded_server(tmp_path) as api, token_for(api, "p005") as subject:
        job = subject.job(subject.submit("/v1/explanations", question(system="faulty")), 60)
        assert job["error"]["code"] == "system_fault"
        assert job["error"]["detail"] != api.job(job)["error"]["detail"]
        api.result(api.submit("/v1/networks/acme/updates", {"remove_people": ["p005"]}))
        assert people_in(problem(api.post("/v1/explanations", json=question()), 404)) - {5}
        assert not people_in(problem(subject.post("/v1/explanations", json=question()), 404))


def test_a_token_has_idempotency_keys_of_its_own(api):
    same = {"json": question(), "headers": {"idempotency-key": "1"}}
    theirs = api.post("/v1/explanations", **same).json()
    with token_for(api, "p005") as subject:
        own = subject.post("/v1/explanations", **same).json()
        subject.result(own)
        again = subject.post("/v1/explanations", **same)
    assert again.json()["id"] == own["id"] != theirs["id"]
    assert people_in(again.text) == {5}


def test_a_subject_runs_one_job_at_a_time_and_cannot_fill_the_queue(api, tmp_path):
    with token_for(api, "p007") as subject, closed_gate(tmp_path) as stuck:
        shared = api.running(
            api.submit("/v1/explanations", stuck | {"person": "p007", "shared": True})
        )
        api.running(subject.submit(f"/v1/jobs/{shared['id']}/replay", None))
        asked = question(person="p007", system="match")
        statuses = [subject.post("/v1/explanations", json=asked).status_code for _ in range(21)]
        assert statuses == [202] * 20 + [429]
        with token_for(api, "p008") as colleague:
            colleague.explain(asked | {"person": "p008"})
        assert len(subject.get("/v1/jobs?state=queued").json()["jobs"]) == 20


def test_a_person_gets_so_many_questions_a_day_whatever_their_tokens(tmp_path):
    stock(tmp_path)
    asked = question(system="match")
    with embedded_server(tmp_path, subject_questions=6) as api, ThreadPoolExecutor(8) as pool:
        api.explain(asked | {"shared": True})
        token_for(api, "p005").explain(asked | {"kind": "advice", "over": None, "queries": [QUERY]})
        tokens = [token_for(api, "p005") for _ in range(8)]
        replies = pool.map(lambda each: each.post("/v1/explanations", json=asked), tokens)
        assert sorted(reply.status_code for reply in replies) == [202] * 4 + [429] * 4
        with (
            exes.Client(api.url, tokens[0].key, retries=99) as own,
            pytest.raises(TooManyQuestions),
        ):
            own.explain(**asked)
        token_for(api, "p006").explain(asked | {"person": "p006"})
        with api.gateway.database.transaction() as connection:
            connection.execute(jobs.update().values(created=jobs.c.created - 86_400))
        tokens[0].explain(asked)


def test_a_field_added_later_is_hidden_at_any_depth(api, monkeypatch):
    result = Explanation.model_validate(api.explain(question(shared=True)))
    wider = create_model("Wider", __base__=Decision, rival=(str | None, None))
    monkeypatch.setitem(view._SAFE, wider, view._SAFE[Decision])
    result.decision = wider(**dict(result.decision), rival="p006")
    assert view.shown_to_subject(result).decision.rival is None


def test_a_token_ends_when_it_expires_or_it_or_its_issuer_is_revoked(api):
    with token_for(api, "p005", minutes=0.005) as brief:
        eventually(lambda: brief.get("/v1/jobs").status_code == 401)
    key = api.post("/v1/keys", json={"label": "portal"}).json()
    with Api(api.url, key["key"]) as analyst:
        path = "/v1/networks/acme/tokens"
        tokens = [analyst.post(path, json={"person": "p005"}).json() for _ in range(2)]
        problem(analyst.post(path, json={"person": "p005", "minutes": 1441}), 422)
        problem(analyst.post(path, json={"person": "nobody"}), 404)
        problem(analyst.delete(f"/v1/tokens/{key['id']}"), 404)
        with Api(api.url, tokens[0]["token"]) as first, Api(api.url, tokens[1]["token"]) as second:
            analyst.delete(f"/v1/tokens/{tokens[0]['id']}").raise_for_status()
            assert [each.get("/v1/jobs").status_code for each in (first, second)] == [401, 200]
            api.delete(f"/v1/keys/{key['id']}").raise_for_status()
            problem(second.get("/v1/jobs"), 401)
