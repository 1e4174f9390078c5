"""Time searches and explanations by text, over HTTP, with abstracts as queries.

They are of works that the network lacks, since all their authors have too few.

python -m benchmarks.evidence DATA [--cases 30] [--seed 0]
"""

import gzip
import json
import time
from collections import defaultdict
from itertools import product
from pathlib import Path

import click
import numpy as np

from benchmarks.prepared import prepared
from benchmarks.targets.processes import server
from benchmarks.unit import network_and_gcn, unit_seconds
from exes_core.text.skills import SkillFinder


@click.command()
@click.argument("data", type=Path)
@click.option("--cases", default=30, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--system", "systems", multiple=True, default=["votes", "gcn", "bfs"])
def main(data: Path, cases: int, seed: int, systems: list[str]) -> None:
    workspace, rng = prepared(data, "acl"), np.random.default_rng(seed)
    unit = unit_seconds(*network_and_gcn(data, "acl"))
    network = workspace.tenant.network("acl")
    known, finder = set(network.works.ids), SkillFinder.of(network)
    with gzip.open(data / "acl/works.jsonl.gz") as file:
        unseen = [
            each.get("abstract") or "" for each in map(json.loads, file) if each["id"] not in known
        ]
    # A few are not in English, and name no skill, so `gcn` would refuse them.
    usable = [text for text in unseen if len(text) > 500 and finder.find(text).skills]
    works = rng.choice(usable, cases + 2, replace=False)
    times, answered = defaultdict(list), defaultdict(list)
    with server(workspace) as (client, _):
        for (turn, work), system in product(enumerate(works), systems):
            asked = {"text": str(work), "system": system}
            began = time.perf_counter()
            if system == "bfs":
                picked = client.team("acl", **asked).members[-1].person
            else:
                picked = client.search("acl", **asked).results[rng.integers(10)].person
            taken = {(system, "search"): time.perf_counter() - began}
            ranked = client.search(
                "acl", text=asked["text"], system="gcn" if system == "gcn" else "votes", k=20
            )
            people = {"in": picked, "out": ranked.results[rng.integers(10, 20)].person}
            for kind, over, side in product(
                ("saliency", "counterfactual"), ("works", "text"), people
            ):
                began, key = time.perf_counter(), (system, f"{kind} over {over}")
                result = client.explain("acl", person=people[side], kind=kind, over=over, **asked)
                key = key if kind == "saliency" else (system, f"{key[1]}, {side}")
                times[key] += [time.perf_counter() - began] * (turn >= 2)
                answered[key].append(result.reason is None)
            times[system, "search"] += list(taken.values()) * (turn >= 2)
    click.echo(f"F = {1000 * unit:.1f} ms\n| System | Request | Median, F | p95, F | Answered |")
    for key, seconds in sorted(times.items()):
        median, p95 = np.percentile(seconds, [50, 95]) / unit
        share = f"{np.mean(answered[key]):.0%}" if answered[key] else ""
        click.echo(f"| `{key[0]}` | {key[1]} | {median:.2f} | {p95:.1f} | {share} |")


if __name__ == "__main__":
    main()
