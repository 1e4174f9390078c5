"""Deadlines, cancels and disconnects reach work that would never end by itself."""

import json
import os
import time
from pathlib import Path

import psutil
import pytest

import exes
from exes_client.errors import SystemFault
from tests.support.hostile import hostile_endpoints
from tests.support.servers import embedded_server, eventually
from tests.support.serving import QUERY, plain, question


@pytest.fixture
def held(api):
    with hostile_endpoints() as (host, paths):
        endpoint = {"url": f"http://{host}/drip", "timeout": 300}
        api.put("/v1/networks/acme/systems/drip", json=endpoint).raise_for_status()
        yield paths


@pytest.mark.parametrize("more", [{}, {"system": "bfs", "ranker": "drip"}])
def test_a_deadline_ends_a_job_whose_endpoint_drips(api, held, more):
    job = api.job(api.submit("/v1/explanations", question(system="drip", deadline=0.1) | more), 60)
    assert "before the deadline" in job["error"]["detail"]
    eventually(lambda: not held)


def test_a_cancel_or_a_disconnect_hangs_up_on_it(api, held):
    job = api.submit("/v1/explanations", question(system="drip"))
    eventually(lambda: held)
    api.post(f"/v1/jobs/{job['id']}/cancel").raise_for_status()
    eventually(lambda: not held)
    job = api.submit("/v1/explanations", question(system="drip"))
    eventually(lambda: held)
    api.delete("/v1/networks/acme/systems/drip").raise_for_status()
    assert "was disconnected" in api.job(job, 60)["error"]["detail"]
    eventually(lambda: not held)


def test_an_endpoints_timeout_is_for_its_whole_reply(api):
    with hostile_endpoints() as (host, _), exes.Client(api.url, api.key) as client:
        client.connect("acme", "brief", url=f"http://{host}/drip", timeout=0.5, retries=0)
        with pytest.raises(SystemFault, match="timed out"):
            client.search("acme", QUERY, system="brief")


def test_a_job_has_a_deadline_by_default(home):
    with embedded_server(home, deadline_seconds=0.3) as api:
        slow = question(system="slow", over="skills", budget=5000)
        assert api.explain(slow)["partial"]
        assert not api.explain(slow | {"budget": 40, "deadline": 100})["partial"]


def stuck(network, query):
    """With a `context`, it writes its process id there, and never lets another thread run."""
    if query.context:
        Path(query.context).write_text(str(os.getpid()))
        sum(range(10**11))
    return plain(network, query)


def crashing(network, query):
    os._exit(7)


def test_a_server_ends_a_hung_python_system_and_starts_it_afresh(home, tmp_path, monkeypatch):
    code = {"folder": str(Path(__file__).parents[2]), "timeout": 0.5}
    names = ("stuck", "crashing")
    module = "tests.gateway.test_stopping_work"
    systems = {name: code | {"function": f"{module}:{name}"} for name in names}
    monkeypatch.setenv("EXES_SYSTEMS", json.dumps(systems))
    with embedded_server(home) as api, exes.Client(api.url, api.key) as client:
        with pytest.raises(SystemFault, match="timed out"):
            client.explain(**question(system="stuck", context=str(tmp_path / "pid")))
        assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))
        assert client.search("acme", QUERY, system="stuck").results
        with pytest.raises(SystemFault, match="status 7"):
            client.search("acme", QUERY, system="crashing")


def test_a_workspace_interrupts_a_function_that_loops(home):
    def looping(network, query):
        while query.context:
            try:
                time.sleep(0.001)
            except Exception:
                continue
        return plain(network, query)

    workspace = exes.Workspace(home)
    workspace.connect("acme", "looping", function=looping, timeout=0.3)
    with pytest.raises(SystemFault, match="timed out"):
        workspace.search("acme", QUERY, system="looping", context=True)
    assert workspace.search("acme", QUERY, system="looping").results
