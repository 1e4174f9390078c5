"""Record the answers to many varied requests, so that two commits can be compared.

    python -m benchmarks.answers record NETWORK FILE [--requests 200] [--seed 0]
    python -m benchmarks.answers compare BEFORE AFTER

It uses public names only, so the same file runs on any commit. NETWORK must be in EXES_HOME. Each
request is asked in process and timed, exported as HTML and CSV, and asked of a server, with a
subject's token too. Systems that are not trained, or too slow for the network, are left out.
"""

import argparse
import hashlib
import json
import os
import random
import secrets
import socket
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np
import uvicorn

import exes

_SMALL = 1000
_REPEATS = 3
_EVERY = ["skills", "query", "collaborations", ["skills", "collaborations"]]
_OWN = ["skills", "collaborations", None]
_KINDS: list[tuple[str, list[Any], list[dict[str, Any]]]] = [
    ("saliency", _EVERY, [{"measure": "rank"}, {"method": "kernel"}, {"radius": 0}]),
    ("counterfactual", _EVERY, [{"method": "beam"}, {"method": "exhaustive", "max_edits": 2}]),
    ("saliency", _EVERY, [{"versus": ...}]),
    ("counterfactual", _EVERY, [{"versus": ...}, {"constraints": {"least_plausibility": 0.2}}]),
    ("advice", _OWN, [{"queries": ...}, {"wording": {"add_skill": "Learn {skill}"}}]),
    ("tradeoffs", _EVERY, [{"constraints": {"costs": {"operations": {"add_skill": 2}}}}]),
    ("rules", _OWN, [{"person": None}, {"precision": 0.8}]),
    ("data_errors", _OWN, [{"person": None}, {"answers": 3}]),
    ("stability", _OWN, [{"person": None}]),
]


def scores(network: Any, query: Any) -> Any:
    own = network.skill_matrix @ np.isin(network.skills, query)
    return own + network.adjacency @ own / 8


def in_order(network: Any, query: Any) -> list[str]:
    return [network.people[row] for row in np.argsort(-scores(network, query), kind="stable")[:60]]


def batched(network: Any, query: Any, variants: list[list[dict[str, Any]]]) -> list[Any]:
    rows, answers = {person: row for row, person in enumerate(network.people)}, []
    for edits in variants:
        answers.append(scores(network, query))
        for edit in edits:
            if "person" in edit and edit.get("skill") in query:
                answers[-1][rows[edit["person"]]] += edit.get("weight", -1)
    return answers


def best_holders(network: Any, query: Any) -> set[str]:
    holders = (
        [(weight, p) for p, weight in network.holders_of(skill).items() if p not in query.exclude]
        for skill in query
    )
    return {max(each)[1] for each in holders if each}


def module(network: Any) -> Any:
    import torch
    from torch_geometric.nn import GraphSAGE

    torch.manual_seed(0)
    return GraphSAGE(len(network.skills), 8, num_layers=2)


def connect_all(workspace: exes.Workspace, name: str) -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(exes.endpoint(scores, workspace), log_level="error"))
    Thread(target=server.run, args=[[listener]], daemon=True).start()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    # A revision cannot pin the port, so `compare` skips this system's version.
    workspace.connect(name, "endpoint", url=url)
    connect = partial(workspace.connect, name, folder=".")
    connect("function", function=f"{__spec__.name}:scores", ignores=["set_skill_level"])
    connect("ordered", function=f"{__spec__.name}:in_order")
    connect("batched", function=f"{__spec__.name}:batched", batched=True)
    connect("holders", function=f"{__spec__.name}:best_holders", forms_teams=True)
    connect("module", module=f"{__spec__.name}:module")


def requests(workspace: exes.Workspace, name: str, count: int, seed: int) -> Iterator[Any]:
    """Every system meets every kind, and then a search or a team as a what-if."""
    rng = random.Random(seed)
    skills = sorted(workspace.skills(name).skills, key=lambda skill: -skill.people)[:60]
    systems = sorted((each.name, each.kind) for each in workspace.systems(name) if each.ready)
    for number in range(count):
        system, role = systems[number % len(systems)]
        query: list[Any] = [skill.name for skill in rng.sample(skills, rng.randint(2, 4))]
        near = [each.person for each in workspace.search(name, query, k=16).results]
        asked = {"network": name, "query": query, "system": system}
        extras = [{"k": 5}, {"exclude": near[:2]}, {"query": [*query, "no such skill"]}]
        extras += [{"query": [{"skill": query[0], "weight": 2, "least_level": 2}, *query[1:]]}]
        asked |= rng.choice([{}, {}, *extras])
        method = "team" if role == "team_former" else "search"
        rows = getattr(workspace, method)(**asked).rows()
        turn = number // len(systems) % (len(_KINDS) + 1)
        if turn == len(_KINDS):
            edits = [{"op": "remove_keyword", "skill": query[1]}]
            held = next(p for p in workspace.export(name).people if p.id == near[2]).skills
            edits += [{"op": "remove_skill", "person": near[2], "skill": next(iter(held))}]
            yield method, asked | {"edits": edits}
            continue
        kind, overs, options = _KINDS[turn]
        person = rng.choice([rows[-1].person, rng.choice(near[8:])])
        asked |= {"kind": kind, "over": rng.choice(overs), "person": person, "seed": number % 3}
        asked |= rng.choice(options if turn == 2 else [{}, *options])
        given = {"versus": next(p for p in near[3:] if p != person), "queries": [query[:1]]}
        yield "explain", {key: given[key] if v is ... else v for key, v in asked.items()}


def outcome(ask: Callable[[], Any]) -> Any:
    try:
        return ask().model_dump(mode="json")
    except exes.ExesError as error:
        return {"error": error.code, "detail": str(error)}


def recorded(workspace: exes.Workspace, url: str, key: str, method: str, asked: Any) -> Any:
    ask, seconds = partial(getattr(workspace, method), **asked), []
    for _ in range(_REPEATS):
        started = time.perf_counter()
        answers = {"in_process": outcome(ask)}
        seconds.append(time.perf_counter() - started)
    if "error" not in answers["in_process"]:
        result = ask()
        page = exes.report(result, workspace=workspace).replace(result.versions.system, "")
        answers["html"] = hashlib.sha256(page.encode()).hexdigest()
        answers["csv"] = exes.report(result, "csv")
    with exes.Client(url, key) as client:
        started = time.perf_counter()
        answers["http"] = outcome(partial(getattr(client, method), **asked))
        http_seconds = time.perf_counter() - started
        if asked.get("person"):
            with exes.Client(
                url, client.issue_token(asked["network"], asked["person"]).token
            ) as me:
                answers["subject"] = outcome(partial(me.explain, **asked))
    timings = {"in_process": min(seconds), "http": http_seconds}
    return {"method": method, "request": asked, "answers": answers, "seconds": timings}


@contextmanager
def server(key: str) -> Iterator[str]:
    environment = os.environ | {"EXES_API_KEY": key, "EXES_LOG_LEVEL": "ERROR", "EXES_WARM": "0"}
    command = [sys.executable, "-m", "exes", "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def record(name: str, path: Path, count: int, seed: int) -> None:
    workspace, key = exes.Workspace(), secrets.token_hex()
    if workspace.versions(name)[-1].people <= _SMALL:
        connect_all(workspace, name)
    with server(key) as url, path.open("w", encoding="utf-8") as file:
        for method, asked in requests(workspace, name, count, seed):
            print(json.dumps(recorded(workspace, url, key, method, asked)), file=file, flush=True)


def differences(before: Any, after: Any, place: str = "") -> Iterator[str]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before.keys() | after.keys():
            if (key, before.get("system")) != ("versions", "endpoint"):
                yield from differences(before.get(key, ...), after.get(key, ...), f"{place}.{key}")
    elif before != after:
        yield f"{place}: {str(before)[:150]} became {str(after)[:150]}"


def compare(*paths: Path) -> bool:
    before, after = ([json.loads(line) for line in path.open(encoding="utf-8")] for path in paths)
    equal, ratios = 0, defaultdict(list)
    for number, (old, new) in enumerate(zip(before, after, strict=True)):
        found = [d for part in ("request", "answers") for d in differences(old[part], new[part])]
        equal += not found
        for difference in found[:3]:
            print(number, old["request"]["system"], old["request"].get("kind"), difference)
        for interface, seconds in old["seconds"].items():
            ratios[interface].append((new["seconds"][interface], seconds))
    refused = sum("error" in each["answers"]["in_process"] for each in before)
    print(f"{equal} of {len(before)} requests have equal answers; {refused} are refusals.")
    for interface, pairs in ratios.items():
        median = statistics.median(new / old for new, old in pairs)
        total = sum(new for new, _ in pairs) / sum(old for _, old in pairs)
        print(f"{interface}: after / before is {median:.3f} at the median, {total:.3f} in total.")
    return equal == len(before)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["record", "compare"])
    parser.add_argument("first")
    parser.add_argument("second", type=Path)
    parser.add_argument("--requests", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.action == "record":
        record(options.first, options.second, options.requests, options.seed)
    else:
        sys.exit(not compare(Path(options.first), options.second))
