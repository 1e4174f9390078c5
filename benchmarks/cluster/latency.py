"""What the cluster adds to a trivial job, and how fast it answers polls while it is busy.

python -m benchmarks.cluster.latency
"""

import asyncio
import os
import random
import time
from unittest.mock import patch

import aiohttp
import click
import numpy as np

from benchmarks.cluster.setting import small_cluster, stocked
from tests.support.servers import Api, embedded_server
from tests.support.serving import question

CLIENTS = 100
TRIVIAL_JOBS = 200


def _summary(seconds: list[float]) -> str:
    median, worst = np.percentile(seconds, [50, 99]) * 1000
    return f"median {median:.1f} ms, p99 {worst:.1f} ms"


def _trivial_jobs(embedded: Api, cluster: Api) -> None:
    """In alternation, so that both see the same machine."""
    times: dict[Api, list[float]] = {embedded: [], cluster: []}
    for _ in range(20 + TRIVIAL_JOBS):
        for api, seconds in times.items():
            started = time.perf_counter()
            api.explain(question())
            seconds.append(time.perf_counter() - started)
    one, many = (seconds[20:] for seconds in times.values())
    click.echo(f"A trivial job: embedded {_summary(one)}; cluster {_summary(many)}")
    click.echo(f"  The cluster adds {(np.median(many) - np.median(one)) * 1000:.1f} ms (target 50)")


async def _poll(api: Api, job: str, pause: float, seconds: float) -> list[float]:
    times = []
    async with aiohttp.ClientSession(api.url, headers=dict(api.headers)) as session:
        await asyncio.sleep(random.Random(job).uniform(0, pause))
        until = time.perf_counter() + seconds
        while (started := time.perf_counter()) < until:
            async with session.get(f"/v1/jobs/{job}", raise_for_status=True) as reply:
                await reply.read()
            times.append(time.perf_counter() - started)
            await asyncio.sleep(pause)
    return times


async def _polls(api: Api, jobs: list[str], pause: float, seconds: float) -> list[float]:
    clients = await asyncio.gather(*(_poll(api, job, pause, seconds) for job in jobs))
    return [each for times in clients for each in times]


def _polls_while_busy(api: Api, seconds: float) -> None:
    """Each client polls a job of its own, and the jobs keep every core busy throughout."""
    busy = [question(network="wide", system="busy", over="skills")] * CLIENTS
    jobs = [job["id"] for job in api.submit("/v1/batches", {"explanations": busy})["jobs"]]
    for pause in (1, 0.25, 0.1, 0):
        times = asyncio.run(_polls(api, jobs, pause, seconds))
        rate = len(times) / seconds
        click.echo(f"{CLIENTS} clients, {pause} s between polls ({rate:.0f}/s): {_summary(times)}")
    if not api.get("/v1/jobs?state=queued").json()["jobs"]:
        raise click.ClickException("The workers ran out of work, so these figures are too kind.")


@click.command()
@click.option("--seconds", default=10.0, show_default=True, help="Of polling at each rate.")
def main(seconds: float) -> None:
    with small_cluster({}) as cluster, Api(cluster.url, cluster.key) as api:
        systems = patch.dict(os.environ, EXES_SYSTEMS=cluster.variables["EXES_SYSTEMS"])
        with systems, embedded_server(stocked(cluster.folder / "embedded")) as embedded:
            _trivial_jobs(embedded, api)
        _polls_while_busy(api, seconds)


if __name__ == "__main__":
    main()
