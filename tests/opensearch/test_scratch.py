"""Scratch indices hold copies of people's documents, so none may be left."""

import os
import socket
import subprocess
import sys
import time

import pytest

import exes
from exes_connectors.opensearch import scratch
from tests.opensearch.directory import connect

QUERY = ["Kafka", "SQL"]
CRASH = """
import os, sys, exes
from exes_connectors.opensearch import scratch
scratch.hits_of = lambda reply: os._exit(9)
exes.Workspace(sys.argv[1]).search(
    "net", ["Rust"], system="os", edits=[{"op": "add_skill", "person": "p47", "skill": "Rust"}]
)
"""


def explain(workspace):
    person = workspace.search("net", QUERY, system="os").results[0].person
    return workspace.explain(
        "net", QUERY, person, "counterfactual", "skills", system="os", budget=30
    )


def leave_one(node, age=0, index="people"):
    name = f"{scratch._prefix(index)}{int(time.time()) - age}-{os.urandom(8).hex()}"
    node.call("PUT", f"/{name}", {"settings": {"hidden": True}})
    return name


def test_a_crash_leaves_a_hidden_index_which_an_erasure_deletes(workspace, node):
    connect(workspace, node)
    before = node.state("people")
    crashed = subprocess.run([sys.executable, "-c", CRASH, workspace.tenant.store.home])
    assert crashed.returncode == 9
    (left,) = node.scratch_indices()
    assert left.startswith("exes-scratch-")
    assert node.call("GET", f"/{left}/_count")["count"] > 0
    own = {"query": {"term": {"_index": left}}}
    assert node.call("POST", "/*/_count", own)["count"] == 0
    workspace.erase("net", "p47")
    assert node.scratch_indices() == []
    assert node.state("people") == before


def test_an_erased_person_who_is_still_in_the_index_is_never_copied(workspace, node, monkeypatch):
    connect(workspace, node)
    workspace.erase("net", first := workspace.search("net", QUERY, system="os").results[0].person)
    copied, original = set(), scratch._explained

    def watched(index, query, sources):
        copied.update(source["staff_id"] for source in sources)
        return original(index, query, sources)

    monkeypatch.setattr(scratch, "_explained", watched)
    assert first not in explain(workspace).to_json()
    assert copied and first not in copied


@pytest.mark.parametrize("end", [lambda w: w.disconnect("net", "os"), lambda w: w.delete("net")])
def test_disconnecting_and_deleting_clean_up_only_their_own(workspace, node, end):
    connect(workspace, node)
    leave_one(node)
    others = [leave_one(node, index="another"), f"{scratch._prefix('people')}by-hand"]
    node.call("PUT", f"/{others[1]}")
    end(workspace)
    assert node.scratch_indices() == sorted(others)
    for name in others:
        node.call("DELETE", f"/{name}")


def test_moving_a_system_to_another_index_cleans_up_after_the_old_one(workspace, node):
    connect(workspace, node)
    leave_one(node)
    connect(workspace, node, index="people-v2")
    assert node.scratch_indices() == []


def test_the_next_use_sweeps_the_abandoned_and_spares_those_in_use(workspace, node):
    connect(workspace, node)
    leave_one(node, age=scratch.ABANDONED_SECONDS + 5)
    recent = leave_one(node)
    explain(workspace)
    assert node.scratch_indices() == [recent]
    node.call("DELETE", f"/{recent}")


def test_a_job_outlives_the_deletion_of_its_scratch_index(workspace, node, monkeypatch):
    connect(workspace, node)
    expected, original, deleted = explain(workspace), scratch.chunks, []

    def deleting(items, size):
        if not deleted and (found := node.scratch_indices()):
            deleted.append(node.call("DELETE", f"/{found[0]}"))
        return original(items, size)

    monkeypatch.setattr(scratch, "chunks", deleting)
    assert explain(workspace) == expected
    assert deleted


def test_a_cancelled_job_cleans_up(workspace, node, monkeypatch):
    connect(workspace, node)

    def cancel(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(scratch, "hits_of", cancel)
    with pytest.raises(KeyboardInterrupt):
        explain(workspace)
    assert node.scratch_indices() == []


def test_an_erasure_ends_with_a_note_if_the_cluster_is_away(workspace, node):
    connect(workspace, node, retries=0)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        away = {"opensearch": f"http://127.0.0.1:{closed.getsockname()[1]}"}

        def move(catalogue, _):
            stored = catalogue.connections["os"]
            catalogue.connections["os"] = type(stored)(**stored.model_dump() | away)

        workspace.tenant.store.change("net", move)
        with pytest.raises(exes.SystemFault, match="could not be reached"):
            workspace.search("net", QUERY, system="os")
        assert "scratch indices were not checked" in workspace.erase("net", "p47").notes[-1]
        workspace.disconnect("net", "os")
