"""Where a connected system may be, and how much it may send."""

import gzip
import json
import tracemalloc

import pytest

import exes
from tests.support.replying import replying
from tests.support.servers import embedded_server, problem
from tests.support.serving import QUERY, question, stock

PATH = "/v1/networks/acme/systems/own"
GZIP = {"content-encoding": "gzip"}


def test_outside_the_default_tenant_only_listed_hosts_are_called(tmp_path):
    stock(tmp_path, "rival")
    with (
        replying((400, {}, b"")) as (listed, calls),
        replying((400, {}, b"")) as (unlisted, stray_calls),
        embedded_server(tmp_path, system_hosts=listed) as api,
        api.with_new_key("admin", "rival") as rival,
    ):
        for url in (f"http://{unlisted}/", f"http://{listed}@{unlisted}/"):
            problem(rival.put(PATH, json={"url": url}), 422)
        # One that was stored before the list was set, or by other means.
        exes.Workspace(tmp_path, tenant="rival").connect("acme", "own", url=f"http://{unlisted}/")
        stray_calls.clear()  # That workspace has no list, and tried the system.
        search = {"query": QUERY, "system": "own"}
        assert "EXES_SYSTEM_HOSTS" in problem(
            rival.post("/v1/networks/acme/search", json=search), 422
        )
        problem(rival.post(f"{PATH}/checks", json={}), 422)
        job = rival.job(rival.submit("/v1/explanations", question(system="own")), wait=60)
        assert "EXES_SYSTEM_HOSTS" in job["error"]["detail"]
        assert stray_calls == []

        rival.put(PATH, json={"url": f"http://{listed}/"}).raise_for_status()
        problem(rival.post("/v1/networks/acme/search", json=search), 502)
        assert calls


@pytest.mark.parametrize("packed", [False, True])
def test_a_huge_reply_is_refused_before_it_fills_memory(workspace, monkeypatch, packed):
    monkeypatch.setattr("exes_connectors.endpoint.transport.LARGEST_REPLY", 2**20)
    body = b" " * 40 * 2**20
    with replying((200, GZIP, gzip.compress(body)) if packed else (200, {}, body)) as (host, _):
        workspace.connect("acme", "own", url=f"http://{host}/")
        workspace.search("acme", QUERY, system="match")
        tracemalloc.start()
        try:
            with pytest.raises(exes.SystemFault, match="sent a reply of over"):
                workspace.search("acme", QUERY, system="own")
            assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
        finally:
            tracemalloc.stop()


def test_a_compressed_reply_is_read(workspace):
    outcomes = ({"outcomes": [{"ranks": ranks, "top": ["p003"]}]} for ranks in ([], [1]))
    replies = [(200, GZIP, gzip.compress(json.dumps(each).encode())) for each in outcomes]
    with replying((400, {}, b""), *replies) as (host, _):  # Connecting takes the first.
        workspace.connect("acme", "own", url=f"http://{host}/")
        assert workspace.search("acme", QUERY, k=1, system="own").results[0].person == "p003"
