"""The OpenAPI document describes every result."""

import pytest


@pytest.fixture(scope="module")
def document(api):
    return api.get("/openapi.json").json()


def replies(document, statuses):
    for path in document["paths"].values():
        for operation in path.values():
            for status, reply in operation["responses"].items():
                if status[0] in statuses and status != "204":
                    yield operation["operationId"], reply["content"]


def test_every_error_is_the_one_shared_problem(document):
    problem = {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
    assert all(content == problem for _, content in replies(document, "45"))


def test_every_reply_has_a_schema(document):
    for name, content in replies(document, "2"):
        assert all(each.get("schema") or each.get("itemSchema") for each in content.values()), name


def test_a_jobs_result_is_one_of_the_typed_results(document):
    options = document["components"]["schemas"]["Job"]["properties"]["result"]["anyOf"]
    names = [each.get("$ref", "/null").rpartition("/")[2] for each in options]
    assert names == [
        "Explanation",
        "ImportResult",
        "TrainResult",
        "ErasureResult",
        "Review",
        "null",
    ]
    ((_, events),) = (pair for pair in replies(document, "2") if pair[0] == "follow_job")
    assert "#/components/schemas/Job" in str(events)
