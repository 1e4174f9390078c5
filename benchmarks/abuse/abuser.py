"""The abusive tenant. It runs as a process, so that its threads do not slow the victim's client.

python -m benchmarks.abuse.abuser URL KEY PORT
"""

import json
import os
import select
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Thread

import httpx

from tests.support.hostile import hostile_endpoints
from tests.support.servers import Api, eventually

NETWORK = "large"
_LONGEST_SECONDS = 300


def spinning(network: object, query: object) -> None:
    """A Python system that never returns, and never lets another thread run."""
    sum(range(10**13))


SYSTEMS = {
    "spinning": {
        "function": "benchmarks.abuse.abuser:spinning",
        "folder": str(Path(__file__).parents[2]),
    }
}


@contextmanager
def abuse(url: str, key: str, port: int) -> Iterator[None]:
    """`key` is an admin's, whose tenant has `NETWORK` and may connect systems at the port."""
    command = [sys.executable, "-m", __name__, url, key, str(port)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as process:
        assert process.stdout.readline() == b"under way\n"
        yield
        assert process.poll() is None


def _keep(call: Callable[[], object], threads: int = 1, pause: float = 0.2) -> None:
    def repeat() -> None:
        while True:
            with suppress(httpx.TransportError):
                call()
            time.sleep(pause)

    for _ in range(threads):
        Thread(target=repeat, daemon=True).start()


def main(url: str, key: str, port: str) -> None:
    admin, path = Api(url, key), f"/v1/networks/{NETWORK}"
    skills = [each["name"] for each in admin.get(f"{path}/skills?limit=200").json()["skills"]]
    search = {"query": skills[:3], "system": "match"}
    first = admin.post(f"{path}/search", json=search | {"k": 500}).json()["results"]
    person, far = first[0]["person"], first[-1]["person"]
    subject = Api(url, admin.post(f"{path}/tokens", json={"person": far}).json()["token"])
    asked = search | {"network": NETWORK, "person": person, "kind": "saliency", "over": "skills"}
    endless = {"kind": "counterfactual", "method": "exhaustive", "max_edits": 12, "person": far}
    with hostile_endpoints(int(port)) as (host, held):
        for name in ("drip", "silent", "bomb"):
            admin.put(
                f"{path}/systems/{name}", json={"url": f"http://{host}/{name}"}
            ).raise_for_status()
        for _ in range(3):
            subject.submit(
                "/v1/explanations", asked | endless | {"query": skills, "system": "authority"}
            )
        # Several keys, since each has a share of its own.
        for changes in (
            {"system": "drip"},
            {"system": "spinning"},
            {"over": "collaborations", "radius": 6, "threshold": 0, "budget": 100_000},
            endless | {"budget": 20_000_000},
        ):
            api = admin.with_new_key()
            for _ in range(2):
                api.submit("/v1/explanations", asked | changes)
        admin.submit("/v1/batches", {"explanations": [asked | endless] * 200})
        for name, threads in (("silent", 50), ("bomb", 1)):
            asking = partial(Api(url, key).post, f"{path}/search", json=search | {"system": name})
            _keep(asking, threads)
        body = json.dumps({"context": [[0]] * 6_000_000}).encode()
        headers = {"content-type": "application/json"}
        for target in (f"{path}/search", "/v1/explanations"):
            _keep(partial(subject.post, target, content=body, headers=headers), pause=1)
        address = httpx.URL(url).host, httpx.URL(url).port
        half_sent = [socket.create_connection(address) for _ in range(200)]
        for connection in half_sent:
            connection.sendall(b"POST /v1/explanations HTTP/1.1\r\nHost: x")
        eventually(lambda: {"/drip", "/silent"} <= {*held})
        print("under way", flush=True)
        select.select([sys.stdin], [], [], _LONGEST_SECONDS)
        for state in ("queued", "running"):
            for job in admin.get(f"/v1/jobs?state={state}&limit=1000").json()["jobs"]:
                admin.post(f"/v1/jobs/{job['id']}/cancel")
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
