"""The job that reviews, and its parts, which any job worker may take."""

from collections.abc import Sequence

from exes_client.schemas.reviews import Review, ReviewRequest
from exes_core.interrupts import interruptible
from exes_core.progress import Progress
from exes_platform.jobs.board import PART
from exes_platform.jobs.leases import Claim
from exes_platform.jobs.parts import Parts
from exes_platform.jobs.runner import Handler
from exes_platform.storage.uploads import Uploads
from exes_platform.tenants import Tenants
from exes_reviewer.probing.records import Task, TaskResult
from exes_reviewer.probing.running import run_task


def review_jobs(tenants: Tenants, parts: Parts) -> dict[str, Handler]:
    def whole(claim: Claim, progress: Progress) -> Review:
        # Imported here, since reading a log brings libraries that other jobs do not need.
        from exes_ingest.readers.files import File
        from exes_reviewer.service import review

        spread = parts.of(claim)

        def run(tasks: Sequence[Task], stage: str, progress: Progress) -> list[TaskResult]:
            requests = [each.model_dump(mode="json") for each in tasks]
            return [TaskResult(**each) for each in spread(requests, stage, progress)]

        tenant, request = tenants(claim.tenant), ReviewRequest(**claim.request["options"])
        if "upload" not in claim.request:
            return review(tenant, claim.network, request, None, progress, run)
        uploads = Uploads(tenant.store.storage.objects)
        with uploads.as_folder(claim.tenant, claim.request["upload"]) as folder:
            file = File.at(next(folder.iterdir()))
            return review(tenant, claim.network, request, file, progress, run)

    def part(claim: Claim, progress: Progress) -> TaskResult:
        with interruptible(lambda waiting: progress.check()):
            return run_task(tenants(claim.tenant), Task(**claim.request))

    return {"review": whole, PART: part}
