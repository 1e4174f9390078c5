"""This process's metrics, and those of the jobs, which come from their table."""

from contextlib import suppress

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from exes_client.errors import Forbidden, Unavailable
from exes_gateway.async_database import from_database
from exes_gateway.callers import Admin
from exes_platform.jobs.board import Lane
from exes_platform.jobs.upkeep import Tally

router = APIRouter(tags=["health"])


def _job_metrics(tallies: list[Tally]) -> CollectorRegistry:
    registry, labels = CollectorRegistry(), ["kind", "lane", "state"]
    count = Gauge("exes_jobs", "Jobs on record.", labels, registry=registry)
    run = Gauge("exes_job_run_seconds", "Their mean run time.", labels, registry=registry)
    for tally in tallies:
        values = tally.kind, Lane(tally.lane).name.lower(), tally.state
        count.labels(*values).set(tally.jobs)
        if tally.run_seconds is not None:
            run.labels(*values).set(tally.run_seconds)
    # Present even when empty, so that an autoscaler reads zero rather than nothing.
    depth = Gauge("exes_queue_jobs", "Jobs that wait.", ["lane"], registry=registry)
    age = Gauge("exes_queue_oldest_seconds", "The longest wait.", ["lane"], registry=registry)
    for lane in Lane:
        queued = [t for t in tallies if t.state == "queued" and t.lane == lane]
        depth.labels(lane.name.lower()).set(sum(t.jobs for t in queued))
        age.labels(lane.name.lower()).set(max((t.oldest_seconds for t in queued), default=0))
    return registry


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(admin: Admin) -> Response:
    if not admin.principal.is_operator:
        raise Forbidden("Metrics cover every tenant, so they need an admin key of `default`.")
    jobs = _job_metrics(await from_database(admin.gateway.upkeep.tallies))
    probes = Gauge("exes_queue_probes", "Calls that wait.", ["queue"], registry=jobs)
    with suppress(Unavailable):
        for queue, waiting in (await from_database(admin.gateway.probe_backlog)).items():
            probes.labels(queue).set(waiting)
    return Response(generate_latest() + generate_latest(jobs), media_type=CONTENT_TYPE_LATEST)
