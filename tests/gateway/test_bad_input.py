import json

import pytest

from tests.support.servers import embedded_server, problem
from tests.support.serving import QUERY, question

JSON = {"content-type": "application/json"}


@pytest.mark.parametrize(
    ("changes", "status", "said"),
    [
        ({"person": "p0055"}, 404, "'p005'"),
        ({"person": "p\0"}, 404, "No person"),
        ({"network": "acne"}, 404, "Did you mean 'acme'"),
        ({"network": "../acme"}, 422, "cannot name a network"),
        ({"system": "macth"}, 404, "'match'"),
        ({"system": "gcn"}, 409, "not trained"),
        ({"system": "match", "query": ["juggling"]}, 422, "juggling"),
        ({"k": 0}, 422, "k"),
        ({"k": 10**18}, 422, "k"),
        ({"kind": "whence"}, 422, "'saliency', 'counterfactual'"),
        ({"persn": "p005"}, 422, "'persn' is not an option"),
        ({"over": "skill"}, 422, "Did you mean 'skills'"),
        ({"query": [{"skill": "s001", "weight": -1}]}, 422, "query.0.weight: Input"),
        ({"deadline": -1}, 422, "deadline"),
        ({"versions": {"network": "gone"}}, 404, "no version"),
        ({"webhook": "http://127.0.0.1:1/"}, 422, "EXES_WEBHOOK_HOSTS"),
    ],
)
def test_a_bad_explanation_is_refused_at_submission(api, changes, status, said):
    assert said in problem(api.post("/v1/explanations", json=question(**changes)), status)
    assert api.get("/v1/jobs").json()["jobs"] == []


@pytest.mark.parametrize(
    "context",
    ["NaN", "1e999", '"\\ud800"', "[" * 500 + "]" * 500, "[" * 50_000 + "]" * 50_000, "{"],
    ids=lambda context: context[:8] + str(len(context)),
)
def test_json_that_could_not_be_stored_is_refused(api, context):
    body = json.dumps(question(context="@")).replace('"@"', context)
    assert "JSON" in problem(api.post("/v1/explanations", content=body, headers=JSON), 422)


@pytest.mark.parametrize("body", [b"", b"\xff\xfe", b"[]", b"null"])
def test_a_body_that_is_no_object_is_refused(api, body):
    problem(api.post("/v1/networks/acme/search", content=body, headers=JSON), 422)


def test_json_sent_as_a_form_is_told_which_header_it_lacks(api):
    reply = api.post("/v1/networks/acme/search", data={json.dumps({"query": QUERY}): ""})
    assert "Content-Type: application/json" in problem(reply, 422)


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/v1/jobs/%00", 404),
        ("/v1/jobs/unknown?wait=nan", 422),
        ("/v1/jobs/unknown/events", 404),
        ("/v1/jobs?network=%00", 422),
        ("/v1/jobs?after=yesterday", 422),
        ("/v1/jobs?stat=queued", 422),
        ("/v1/networks/%00/skills", 422),
        ("/v1/networks/acme/skills?limit=5001", 422),
        ("/v1/explanations", 405),
        ("/v2", 404),
    ],
)
def test_a_bad_address_gets_a_problem_document(api, path, status):
    problem(api.get(path), status)


def test_one_bad_explanation_refuses_its_whole_batch_and_is_named(api):
    body = {"explanations": [question(), question(), question(person="nobody")]}
    assert problem(api.post("/v1/batches", json=body), 404).startswith("explanations.2: ")
    assert api.get("/v1/jobs").json()["jobs"] == []


def test_bodies_past_the_limit_are_refused_with_or_without_a_declared_length(home):
    body = json.dumps(question(text="x" * 2000)).encode()
    with embedded_server(home, max_body_bytes=1000) as api:
        for content in (body, iter([body[:900], body[900:]])):
            reply = api.post("/v1/explanations", content=content, headers=JSON)
            assert "1,000 bytes" in problem(reply, 413)
