"""This process's metrics, and those of the jobs, which come from their table."""

from collections.abc import Iterator
from dataclasses import dataclass

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily

from exes_client.errors import Forbidden
from exes_gateway.callers import Admin
from exes_gateway.waiting import from_database
from exes_platform.jobs.board import Lane
from exes_platform.jobs.upkeep import Tally

router = APIRouter(tags=["health"])


@dataclass(frozen=True)
class _JobMetrics:
    tallies: list[Tally]

    def collect(self) -> Iterator[GaugeMetricFamily]:
        labels = ["kind", "lane", "state"]
        count = GaugeMetricFamily("exes_jobs", "Jobs on record.", labels=labels)
        run = GaugeMetricFamily("exes_job_run_seconds", "Their mean run time.", labels=labels)
        for tally in self.tallies:
            values = [tally.kind, Lane(tally.lane).name.lower(), tally.state]
            count.add_metric(values, tally.jobs)
            if tally.run_seconds is not None:
                run.add_metric(values, tally.run_seconds)
        yield from (count, run, *self._queues())

    def _queues(self) -> Iterator[GaugeMetricFamily]:
        """Present even when empty, so that an autoscaler reads zero rather than nothing."""
        depth = GaugeMetricFamily("exes_queue_jobs", "Jobs that wait.", labels=["lane"])
        age = GaugeMetricFamily("exes_queue_oldest_seconds", "The longest wait.", labels=["lane"])
        for lane in Lane:
            queued = [t for t in self.tallies if t.state == "queued" and t.lane == lane]
            depth.add_metric([lane.name.lower()], sum(t.jobs for t in queued))
            age.add_metric([lane.name.lower()], max((t.oldest_seconds for t in queued), default=0))
        yield from (depth, age)


@router.get("/metrics", response_class=Response)
async def metrics(admin: Admin) -> Response:
    if not admin.principal.is_operator:
        raise Forbidden("Metrics cover every tenant, so they need an admin key of `default`.")
    jobs = _JobMetrics(await from_database(admin.gateway.upkeep.tallies))
    return Response(generate_latest() + generate_latest(jobs), media_type=CONTENT_TYPE_LATEST)
