"""Requests generated from the server's own OpenAPI document. FUZZ_EXAMPLES makes a longer run."""

import os
from collections import Counter
from contextlib import suppress

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from tests.support.servers import embedded_server
from tests.support.serving import QUERY, question, stock

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 3))
SEED = int(os.environ.get("FUZZ_SEED", 0))
# They would be waited for, or keep the workers busy.
_COSTLY = {"budget": 64, "options": {}, "wait": 0}


@pytest.fixture
def api(tmp_path):
    stock(tmp_path)
    with embedded_server(tmp_path) as server:
        yield server


def pinned(node, own_url):
    """With no address but this server's own, so that it never calls a generated one."""
    if isinstance(node, list):
        return [pinned(item, own_url) for item in node]
    if not isinstance(node, dict):
        return node
    fixed = _COSTLY | {"url": own_url, "webhook": own_url}
    return {
        key: fixed[key] if key in fixed else pinned(item, own_url) for key, item in node.items()
    }


def grounded(case, real):
    """With names that exist, so that the request gets past the first look-up."""
    for part in (case.path_parameters, case.body):
        if isinstance(part, dict):
            part |= {name: real[name] for name in part.keys() & real.keys()}


def fuzz(api, operation, mode, real):
    @seed(SEED)
    @settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(operation.as_strategy(mode), st.booleans())
    def send(case, wild):
        if not wild:
            grounded(case, real)
        case.body, case.query = (pinned(part, api.url) for part in (case.body, case.query))
        reply = case.call(api.url, session, {"Authorization": f"Bearer {api.key}"})
        # 502 is the answer for a connected system that misbehaves, as this server does as one.
        faulty = reply.status_code == 502 and b"system_fault" in reply.content
        assert reply.status_code < 500 or faulty, reply.text
        statuses.append(reply.status_code)

    statuses = []
    with requests.Session() as session, suppress(Unsatisfiable):
        session.trust_env = False
        send()
    return statuses


def test_no_generated_request_is_answered_with_a_server_error(api):
    job = api.submit("/v1/explanations", question())
    api.result(job)
    real = {"network": "acme", "job_id": job["id"], "person": "p005", "query": QUERY}
    real |= {"version": "current"}
    # Without the need for a key, which it would otherwise spend its faulty requests on.
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json").json() | {"security": []})
    operations = [each.ok() for each in schema.get_all_operations()]
    # Erasure goes last, since it takes the person away.
    operations.sort(key=lambda operation: operation.path.endswith("/erasures"))
    statuses = []
    for operation in operations:
        sent = [status for mode in GenerationMode for status in fuzz(api, operation, mode, real)]
        assert sent, operation.label
        statuses += sent
    print(len(operations), "operations;", sorted(Counter(statuses).items()))
    assert {200, 202, 404, 422} <= set(statuses)
    errors = [
        api.job(each, wait=60)["error"] for each in api.get("/v1/jobs?limit=1000").json()["jobs"]
    ]
    assert not [error for error in errors if error and error["status"] == 500]
