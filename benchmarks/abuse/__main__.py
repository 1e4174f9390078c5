"""Time one tenant's searches and explanations, in quiet and while another abuses the server.

python -m benchmarks.abuse [--cluster] [--requests 300]
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import exes
from benchmarks.abuse.abuser import NETWORK, SYSTEMS, abuse
from benchmarks.targets.generated import write_works
from benchmarks.targets.processes import serving
from deploy.local.cluster import LocalCluster
from deploy.local.topology import free_ports
from exes.demo import import_demo
from tests.support.servers import Api


@contextmanager
def _server(cluster: bool, people: int, port: int) -> Iterator[tuple[str, str]]:
    settings = {"EXES_SYSTEM_HOSTS": f"127.0.0.1:{port}", "EXES_SYSTEMS": json.dumps(SYSTEMS)}
    with TemporaryDirectory(prefix="exes-abuse-") as folder:
        home, works = Path(folder, "home"), Path(folder, "works.jsonl")
        import_demo(workspace := exes.Workspace(home))
        write_works(works, people)
        exes.Workspace(home, tenant="abuser").import_network(NETWORK, works)
        if cluster:
            with LocalCluster(home, Path(folder, "logs"), settings) as running:
                yield running.url, running.key
        else:
            with serving(workspace, settings) as (url, key, _):
                yield url, key


def _milliseconds(client: exes.Client, count: int, pause: float) -> dict[str, list[float]]:
    """Any error ends the run."""
    rng, times = np.random.default_rng(0), {"search": [], "explanation": []}
    skills = [each.name for each in client.skills("demo").skills]
    for turn in range(count):
        query = rng.choice(skills, 3, replace=False).tolist()
        kind = ("saliency", "counterfactual")[turn % 2]
        began = time.perf_counter()
        last = client.search("demo", query).results[-1]
        times["search"].append(1000 * (time.perf_counter() - began))
        time.sleep(pause)
        began = time.perf_counter()
        client.explain("demo", query, last.person, kind, "skills")
        times["explanation"].append(1000 * (time.perf_counter() - began))
        time.sleep(pause)
    return times


@click.command()
@click.option("--cluster", is_flag=True)
@click.option("--requests", default=200, show_default=True, help="Of each sort, each time.")
@click.option("--pause", default=0.05, show_default=True, help="Seconds between requests.")
@click.option("--people", default=18_000, show_default=True, help="In the abuser's network.")
def main(cluster: bool, requests: int, pause: float, people: int) -> None:
    (port,) = free_ports(1)
    with (
        _server(cluster, people, port) as (url, key),
        exes.Client(url, key, retries=0) as client,
        Api(url, key) as api,
    ):
        _milliseconds(client, 30, 0)
        quiet = _milliseconds(client, requests, pause)
        with abuse(url, api.with_new_key("admin", "abuser").key, port):
            abused = _milliseconds(client, requests, pause)
    for name in quiet:
        before, after = (np.percentile(times[name], [50, 95, 100]) for times in (quiet, abused))
        click.echo(
            f"{name}: median, p95 and most {before.round(1)} ms in quiet, {after.round(1)} under "
            f"abuse; p95 ratio {after[1] / before[1]:.1f}"
        )


if __name__ == "__main__":
    main()
