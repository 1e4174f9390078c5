"""Admit a request for a review, and carry it out."""

from collections.abc import Sequence
from functools import partial
from io import BytesIO
from os import PathLike
from pathlib import Path

import numpy as np

from exes_client.schemas.reviews import Review, ReviewRequest
from exes_core.arrays import Ints
from exes_core.interrupts import interruptible
from exes_core.progress import Progress
from exes_ingest.readers.files import File
from exes_platform.tenants import Tenant
from exes_reviewer.admitting import pin
from exes_reviewer.analysis.evidence import Evidence
from exes_reviewer.analysis.groupings import Grouping, attributes_named, groupings_of
from exes_reviewer.analysis.hiding import LEAST, Shuffle
from exes_reviewer.assembling import estimated, places_in, reviewed
from exes_reviewer.logs.reading import Log, read_log
from exes_reviewer.opening import open_surveys
from exes_reviewer.probing.records import Task, TaskResult
from exes_reviewer.probing.running import run_task
from exes_reviewer.surveying import RunTasks


def review_locally(
    tenant: Tenant,
    network: str,
    request: ReviewRequest,
    progress: Progress,
    log: str | PathLike[str] | tuple[str, bytes] | None = None,
) -> Review:
    """The log is a path, or a file's name and bytes."""
    request, file = pin(tenant, network, request), None
    if isinstance(log, str | PathLike):
        file = File.at(Path(log).expanduser())
    elif log is not None:
        name, data = log
        file = File(name, partial(BytesIO, data), len(data))
    return review(tenant, network, request, file, progress)


def review(
    tenant: Tenant,
    name: str,
    request: ReviewRequest,
    file: File | None,
    progress: Progress,
    run: RunTasks | None = None,
) -> Review:
    """Run a review from a pinned request. By default its tasks run here, one after another."""
    run = run if run and not request.dry_run else partial(_run_here, tenant)
    with interruptible(lambda waiting: progress.check()):
        progress.report("reading the log", 0)
        network = tenant.network(name, request.versions.network)
        log = read_log(file, request.encoding) if file else None
        surveys, log = open_surveys(tenant, name, request, log, run, progress.part(0, 0.02))
        count, comparing = len(surveys), len(surveys) > 1
        parts = [
            progress.part(0.02 + 0.94 * n / count, 0.02 + 0.94 * (n + 1) / count)
            for n in range(count)
        ]
        first = surveys[0].evidence
        if request.dry_run:
            costs = [
                each.estimate(comparing, part) for each, part in zip(surveys, parts, strict=True)
            ]
            return estimated(request, first, log, file is not None, costs)
        hashed = tenant.store.catalogue(name).hashed

        def shuffle(people: Ints) -> Ints:
            return people[np.argsort([hashed(network.person_ids[each]) for each in people])]

        for survey, part in zip(surveys, parts, strict=True):
            survey.replay(comparing, part.part(0, 0.4))
            survey.count(use_log=survey.evidence is first)
            if survey.evidence is first:
                groupings = _group(first, request, log, shuffle)
            else:
                # Reuse the same groups, or comparing figures could reveal a new person's group.
                places = places_in(network, survey.evidence.network)
                groupings = [each.carried(places) for each in first.groupings]
            survey.examine(groupings, part.part(0.4, 1))
        progress.report("testing the findings", 0.96)
        return reviewed(request, [each.evidence for each in surveys], log, file is not None)


def _group(
    evidence: Evidence, request: ReviewRequest, log: Log, shuffle: Shuffle
) -> list[Grouping]:
    network, tally = evidence.network, evidence.tally
    attributes, present = attributes_named(network, request.attributes), tally.eligible > 0
    if attributes and np.count_nonzero(tally.picks) < LEAST:
        log.notes.append(
            f"Under {LEAST} different people were picked, so rates would show their groups."
        )
        return []
    evidence.everyone = groupings_of(network, attributes, np.ones_like(present), shuffle)
    return (
        evidence.everyone if present.all() else groupings_of(network, attributes, present, shuffle)
    )


def _run_here(
    tenant: Tenant, tasks: Sequence[Task], stage: str, progress: Progress
) -> list[TaskResult]:
    results = []
    for number, task in enumerate(tasks):
        progress.report(stage, number / len(tasks))
        results.append(run_task(tenant, task))
    return results
