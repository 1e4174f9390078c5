"""A small stored network and rankers with habits, for testing servers."""

import json
import os
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

from exes_client.schemas.search import SearchRequest
from exes_platform.cases import open_case
from exes_platform.publishing import publish
from exes_platform.storage.store import Store
from exes_platform.systems import SystemRef
from exes_platform.tenants import Tenant
from tests.support.networks import random_network

QUERY = ["s001", "s004"]


def stock(home, tenant="default", seed=1):
    """Store `acme`: 30 generated people, p000 to p029, with skills s000 to s011."""
    return publish(Store(home, tenant), "acme", random_network(seed)).entry.version


def question(**changes):
    """By default the quickest explanation there is."""
    asked = {"network": "acme", "query": QUERY, "k": 3, "person": "p005", "system": "plain"}
    return asked | {"kind": "saliency", "over": "query"} | changes


def plain(network, query):
    own = network.skill_matrix @ np.isin(network.skills, query)
    return own + network.adjacency @ own / 8


def slow(network, query):
    time.sleep(0.02)
    return plain(network, query)


def waiting(profiles, query):
    """A scorer."""
    time.sleep(0.02)
    return [
        sum(each.skills.get(skill, 0) for skill in query) + each.attributes.get("tenure", 0) / 997
        for each in profiles
    ]


def gated(network, query):
    """Waits for as long as the file named by the request's `context` exists."""
    until = time.monotonic() + 120
    while Path(query.context).exists() and time.monotonic() < until:
        time.sleep(0.01)
    return plain(network, query)


@contextmanager
def closed_gate(folder):
    """A question whose job cannot end until the block does."""
    gate = folder / "gate"
    gate.touch()
    try:
        yield question(system="gated", context=str(gate))
    finally:
        gate.unlink()


def faulty(network, query):
    return dict.fromkeys(network.people, float("nan"))


def busy(network, query):
    until = time.thread_time() + 0.02
    while time.thread_time() < until:
        sum(range(1000))
    return plain(network, query)


def fatal(network, query):
    """Ends the worker that asks it."""
    os.kill(os.getppid(), signal.SIGKILL)
    time.sleep(10)


def where_the_model_is():
    """A probe worker is the parent of the process that runs a system."""
    if not any("probes" in word for word in psutil.Process().parent().cmdline()):
        raise RuntimeError("No CUDA GPUs are available")


def fussy(network):
    where_the_model_is()
    import torch

    class Sum(torch.nn.Module):
        def forward(self, x, edge_index, query):
            return x @ query

    return Sum()


def on_device(network, query):
    where_the_model_is()
    return plain(network, query)


def systems_setting():
    """EXES_SYSTEMS, with each ranker above under its own name."""
    folder = str(Path(__file__).parents[2])
    return json.dumps(
        {
            ranker.__name__: {"function": f"{__name__}:{ranker.__name__}", "folder": folder}
            for ranker in (plain, slow, busy, gated, faulty, fatal)
        }
        | {
            "waiting": {"scorer": f"{__name__}:waiting", "folder": folder},
            "fussy": {"module": f"{__name__}:fussy", "folder": folder},
            "on_device": {"function": f"{__name__}:on_device", "folder": folder, "device": "cuda"},
        }
    )


def opened(home, network, **asked):
    """A ranker's case, and the name by which another process would open it."""
    case = open_case(Tenant(Store(home)), network, SearchRequest(**asked))
    used = case.provenance
    return case, SystemRef(
        "default", network, used.versions.network, used.system, used.versions.system, False
    )
