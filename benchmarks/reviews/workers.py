"""A review in a cluster: its time with one and with eight job workers, and with workers killed.

python -m benchmarks.reviews.workers [--searches 600]
"""

import time
from concurrent.futures import ThreadPoolExecutor

import click

import exes
from benchmarks.cluster.faults import SETTINGS
from benchmarks.cluster.setting import beside, small_cluster
from deploy.local.cluster import LocalCluster
from exes_platform.publishing import publish
from tests.support.organisations import Organisation, organisation
from tests.support.servers import eventually

NETWORK = "organisation"


def stock_organisation(cluster: LocalCluster, searches: int) -> Organisation:
    made = organisation(0, people=300, searches=searches)
    with beside(cluster):
        publish(exes.Workspace(cluster.home).tenant.store, NETWORK, made.network())
    return made


def review(cluster: LocalCluster, log: list[dict[str, object]]) -> exes.Review:
    with exes.Client(cluster.url, cluster.key, retries=8) as client:
        return client.review(NETWORK, log, by="gender", system="waiting")


def review_under_fire(
    cluster: LocalCluster, log: list[dict[str, object]], kills: dict[float, str]
) -> tuple[exes.Review, int]:
    """Each part of the cluster is killed when the progress passes its mark. Also gives how many
    times the review was started."""
    with ThreadPoolExecutor(1) as pool, exes.Client(cluster.url, cluster.key, retries=8) as client:
        running = pool.submit(review, cluster, log)
        (job,) = eventually(lambda: client.jobs(kind="review", state="running").jobs)
        for mark, victim in kills.items():
            eventually(lambda mark=mark: client.job(job.id).progress > mark, seconds=300)
            assert client.job(job.id).is_active
            cluster.kill(victim)
            cluster.restore()
        return running.result(), client.job(job.id).attempts


@click.command()
@click.option("--searches", default=600)
def main(searches: int) -> None:
    with small_cluster({"job-worker": 1, "probe-worker": 0}, SETTINGS) as cluster:
        log, seconds, reviews = stock_organisation(cluster, searches).log, [], []
        for workers in (1, 8):
            cluster.scale("job-worker", workers)
            review(cluster, log[: 12 * workers])  # Each loads the scorer, and its kernels.
            began = time.perf_counter()
            reviews.append(review(cluster, log))
            seconds.append(time.perf_counter() - began)
            click.echo(f"{workers} workers: {seconds[-1]:.1f} s for {reviews[-1].probes:,} probes")
        click.echo(
            f"{seconds[0] / seconds[1]:.2f} times as fast; equal: {reviews[0] == reviews[1]}"
        )
        kills = {0.1: "job-worker", 0.3: "redis", 0.45: "job-worker", 0.6: "postgres"}
        again, attempts = review_under_fire(cluster, log, kills | {0.75: "job-worker"})
        click.echo(
            f"Killed {len(kills) + 1} times, started {attempts}; equal: {again == reviews[0]}"
        )


if __name__ == "__main__":
    main()
