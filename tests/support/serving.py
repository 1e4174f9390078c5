"""A small stored network and rankers with habits, for testing servers."""

import json
import os
import signal
import time
from pathlib import Path

from exes.versions import publish
from exes_core.store import Store
from tests.support.networks import random_network

QUERY = ["s001", "s004"]


def stock(home, tenant="default", name="acme", seed=1):
    """Store a generated network of 30 people, p000 to p029, with skills s000 to s011."""
    return publish(Store(home, tenant), name, random_network(seed))


def question(**changes):
    """By default the quickest explanation there is."""
    asked = {"network": "acme", "query": QUERY, "k": 3, "person": "p005", "system": "plain"}
    return asked | {"kind": "saliency", "over": "query"} | changes


def plain(network, query):
    return {
        person: sum(network.skills_of(person).get(skill, 0) for skill in query)
        + sum(skill in network.skills_of(o) for o in network.collaborators(person) for skill in query) / 8
        for person in network.people
    }


def slow(network, query):
    time.sleep(0.02)
    return plain(network, query)


def gated(network, query, context):
    """Waits for as long as the file named by the request's `context` exists."""
    until = time.monotonic() + 120
    while Path(context).exists() and time.monotonic() < until:
        time.sleep(0.01)
    return plain(network, query)


def faulty(network, query):
    return dict.fromkeys(network.people, float("nan"))


def fatal(network, query):
    os.kill(os.getpid(), signal.SIGKILL)


def systems_setting():
    """EXES_SYSTEMS, with each ranker above under its own name."""
    folder = str(Path(__file__).parents[2])
    return json.dumps(
        {
            ranker.__name__: {"function": f"{__name__}:{ranker.__name__}", "folder": folder}
            for ranker in (plain, slow, gated, faulty, fatal)
        }
    )
