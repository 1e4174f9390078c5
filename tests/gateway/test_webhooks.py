import base64
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from standardwebhooks import Webhook

from tests.support.servers import embedded_server, eventually, problem
from tests.support.serving import question

SECRET = "a secret for tests"


@contextmanager
def receiver(*statuses, location=""):
    """Yields its host and the calls it gets. It answers with these statuses, then with 204."""
    calls, answers = [], iter(statuses)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            calls.append((self.rfile.read(int(self.headers["content-length"])), dict(self.headers)))
            self.send_response(next(answers, 204))
            self.send_header("location", location)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", calls
        server.shutdown()


def test_a_webhook_is_signed_and_retried_until_it_is_taken(home):
    with (
        receiver(500) as (host, calls),
        embedded_server(home, webhook_hosts=host, webhook_secret=SECRET) as api,
    ):
        job = api.submit("/v1/explanations", question(webhook=f"http://{host}/hook"))
        eventually(lambda: api.job(job)["webhook"] == "delivered")
    verifier = Webhook(base64.b64encode(SECRET.encode()).decode())
    data = {"id": job["id"], "kind": "explanation", "state": "succeeded", "batch": None}
    assert [verifier.verify(*call) for call in calls] == [
        {"type": "job.succeeded", "data": data}
    ] * 2


def test_only_listed_hosts_are_called_even_by_way_of_a_redirect(home, monkeypatch):
    monkeypatch.setattr("exes_gateway.webhooks._PAUSES", (0,))
    with (
        receiver() as (unlisted, stray_calls),
        receiver(307, 307, location=f"http://{unlisted}/") as (host, calls),
        embedded_server(home, webhook_hosts=host, webhook_secret=SECRET) as api,
    ):
        for url in (
            f"http://{unlisted}/",
            f"http://{host}@{unlisted}/",
            f"ftp://{host}/",
            "http://[x",
        ):
            problem(api.post("/v1/explanations", json=question(webhook=url)), 422)
        job = api.submit("/v1/explanations", question(webhook=f"http://{host}/"))
        eventually(lambda: api.job(job)["webhook"] == "abandoned")
    assert (len(calls), stray_calls) == (2, [])


@pytest.mark.parametrize("length", [24, 32])
def test_the_standards_library_verifies_with_the_same_whsec_secret(home, length):
    secret = f"whsec_{base64.b64encode(bytes(range(length))).decode()}"
    with (
        receiver() as (host, calls),
        embedded_server(home, webhook_hosts=host, webhook_secret=secret) as api,
    ):
        job = api.submit("/v1/explanations", question(webhook=f"http://{host}/hook"))
        assert Webhook(secret).verify(*eventually(lambda: calls)[0])["data"]["id"] == job["id"]
