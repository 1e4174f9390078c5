"""A real embedded server on a free loopback port, in a thread of the test's process."""

import time
from contextlib import contextmanager
from threading import Thread

import httpx

from exes.serving.embedded import embedded_gateway
from exes_gateway.app import create_app
from exes_platform.http.server import bind, server_for, url_of
from exes_platform.settings import Settings

ADMIN_KEY = "an-admin-key-for-tests"


class Api(httpx.Client):
    """A client that holds one key, or none."""

    def __init__(self, url, key=ADMIN_KEY):
        self.url, self.key = url, key
        headers = {"authorization": f"Bearer {key}"} if key else {}
        super().__init__(base_url=url, headers=headers, timeout=150, trust_env=False)

    def with_new_key(self, role="analyst", tenant=None):
        issued = self.post("/v1/keys", json={"label": "test", "role": role, "tenant": tenant})
        return Api(self.url, issued.raise_for_status().json()["key"])

    def submit(self, path, body):
        reply = self.post(path, json=body)
        assert reply.status_code == 202, reply.text
        return reply.json()

    def job(self, job, wait=0):
        return self.get(f"/v1/jobs/{job['id']}", params={"wait": wait}).raise_for_status().json()

    def running(self, job):
        """Wait until a worker has taken the job."""
        eventually(lambda: self.job(job)["state"] == "running")
        return job

    def result(self, job):
        ended = self.job(job, wait=120)
        assert ended["state"] == "succeeded", ended
        return ended["result"]

    def explain(self, body):
        return self.result(self.submit("/v1/explanations", body))


def problem(reply, status):
    """The detail of a reply that must be a problem document with this status."""
    assert reply.status_code == status, reply.text
    assert reply.headers["content-type"] == "application/problem+json"
    assert reply.json()["status"] == status
    return reply.json()["detail"]


def eventually(look, seconds=60):
    """The first true answer of `look()`."""
    until = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < until, f"{look} did not come true in {seconds} s"
        time.sleep(0.02)
    return seen


@contextmanager
def embedded_server(home, **settings):
    """Serve `home` with these `Settings`. Yields an admin's `Api`, with `gateway` as an extra."""
    settings = Settings(**{"home": home, "api_key": ADMIN_KEY, "warm": False} | settings)
    with embedded_gateway(settings) as gateway, served(gateway) as api:
        yield api


@contextmanager
def served(gateway):
    with bind("127.0.0.1", 0) as listener:
        server = server_for(create_app(gateway))
        thread = Thread(target=server.run, args=[[listener]], daemon=True)
        with Api(url_of(listener), gateway.settings.required("api_key")) as api:
            api.gateway = gateway
            thread.start()
            try:
                eventually(lambda: server.started)
                yield api
            finally:
                server.should_exit = True
                thread.join()
