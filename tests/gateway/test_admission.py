"""What is refused before it is read, and what a stopping server says."""

import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from exes_platform.http import bodies, turns
from tests.support.hostile import hostile_endpoints
from tests.support.servers import Api, embedded_server, eventually, problem
from tests.support.serving import QUERY, closed_gate

SEARCH = "/v1/networks/acme/search"


def raw(api, text):
    connection = socket.create_connection(("127.0.0.1", httpx.URL(api.url).port), timeout=30)
    connection.sendall(text.replace("\n", "\r\n").encode())
    return connection


def headers(path, key, length):
    fields = f"Host: x\nAuthorization: Bearer {key}\nContent-Type: application/json"
    return f"POST {path} HTTP/1.1\n{fields}\nContent-Length: {length}\n\n"


@pytest.mark.parametrize(
    ("role", "path", "length", "status"),
    [
        ("subject", SEARCH, 10, b"403"),
        ("subject", "/v1/batches", 30_000_000, b"403"),
        ("analyst", "/v1/networks/acme/imports", 30_000_000, b"403"),
        ("subject", "/v1/explanations", 300_000, b"413"),
        ("subject", "/explanations", 300_000, b"413"),
        ("analyst", "/v1/networks/acme/tokens", 2_000_000, b"413"),
    ],
)
def test_a_refusal_does_not_wait_for_the_body(api, role, path, length, status):
    token = api.post("/v1/networks/acme/tokens", json={"person": "p005"}).json()["token"]
    key = token if role == "subject" else api.with_new_key().key
    with raw(api, headers(path, key, length)) as connection:
        assert connection.recv(12).split()[1] == status


def test_json_of_very_many_parts_is_refused_and_a_long_list_of_faults_is_cut_short(api):
    for body in ({"context": [[]] * 1_000_001}, dict.fromkeys(map(str, range(200_001)), 0)):
        problem(api.post(SEARCH, json=body | {"query": QUERY}), 413)
    said = problem(api.post(SEARCH, json={"query": QUERY, "exclude": [0] * 5000}), 422)
    assert "exclude.0" in said and "exclude.1" not in said


@pytest.mark.parametrize(
    ("sent", "answer"),
    [
        ("", b""),
        ("POST /v1/explanations HTTP/1.1\nHost:", b""),
        (headers(SEARCH, "wrong", 100) + "{", b"HTTP/1.1 401"),
        (headers(SEARCH, "KEY", 100) + "{", b"HTTP/1.1 408"),
    ],
)
def test_a_half_sent_request_is_closed(api, monkeypatch, sent, answer):
    monkeypatch.setattr(bodies, "PATIENCE_SECONDS", 0.2)
    with raw(api, sent.replace("KEY", api.key)) as connection:
        assert connection.makefile("rb").read()[:12] == answer


def test_searches_that_hang_hold_up_only_their_own_key(api, monkeypatch):
    monkeypatch.setattr(turns, "_PATIENCE_SECONDS", 0.5)
    with ThreadPoolExecutor(60) as pool, hostile_endpoints() as (host, held):
        endpoint = {"url": f"http://{host}/silent", "concurrency": 64, "retries": 0}
        api.put("/v1/networks/acme/systems/silent", json=endpoint).raise_for_status()
        asked, on_connecting = {"query": QUERY, "system": "silent"}, len(held)
        hanging = [pool.submit(api.post, SEARCH, json=asked) for _ in range(60)]
        eventually(lambda: sum(each.done() for each in hanging) == 44)
        eventually(lambda: len(held) == on_connecting + 16)
        assert {each.result().status_code for each in hanging if each.done()} == {429}
        api.with_new_key().post(SEARCH, json={"query": QUERY}).raise_for_status()
        api.delete("/v1/networks/acme/systems/silent").raise_for_status()


@pytest.mark.timeout(100)  # Under the time for which the endpoint would be awaited.
def test_a_stopping_server_answers_those_who_wait(home, tmp_path):
    with (
        ThreadPoolExecutor() as pool,
        closed_gate(tmp_path) as stuck,
        hostile_endpoints() as hostile,
    ):
        with embedded_server(home) as api:
            api.put("/v1/networks/acme/systems/silent", json={"url": f"http://{hostile[0]}/silent"})
            on_connecting = len(hostile[1])
            job, client = api.running(api.submit("/v1/explanations", stuck)), Api(api.url)
            polling = pool.submit(client.job, job, 100)
            searching = pool.submit(client.post, SEARCH, json={"query": QUERY, "system": "silent"})
            eventually(lambda: len(hostile[1]) > on_connecting)
        assert polling.result()["state"] == "running"
        assert "stopping" in problem(searching.result(), 503)


def test_a_server_that_cannot_write_to_its_home_is_not_ready(api, monkeypatch):
    assert api.get("/readyz").is_success
    monkeypatch.setattr("os.access", lambda path, mode: False)  # Root may write anywhere.
    assert "EXES_HOME" in problem(api.get("/readyz"), 503)
