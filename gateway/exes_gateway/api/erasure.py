"""Ask for a person to be erased. The id is in the body, since proxies log paths."""

from sqlalchemy import Connection

from exes_client.schemas.erasure import ErasureRequest, Readmission
from exes_client.schemas.jobs import Job
from exes_gateway.api.submitting import Submitter
from exes_gateway.async_database import from_database
from exes_gateway.callers import Admin
from exes_platform.http.routing import feature_router
from exes_platform.jobs.board import Lane, NewJob
from exes_platform.privacy.audit import Event
from exes_platform.privacy.erasures import lift_erasure

router = feature_router("erasure")


@router.post("/networks/{network}/erasures", status_code=202)
async def erase(network: str, request: ErasureRequest, admin: Admin, submit: Submitter) -> Job:
    """Take the person out of every version, model and job, and keep them out of imports."""
    erasures, labels = admin.gateway.erasures, list[str]()

    def prepare() -> NewJob:
        labels[:] = erasures.labels_of(admin.data, network, request.person)
        admin.data.store.storage.make_room()
        return NewJob("erasure", network, {}, request.webhook)

    def record(connection: Connection, new_job: NewJob, job: Job) -> Event:
        erasures.add(connection, admin.tenant, network, labels)
        return Event("erasure", network, job.id, request.person)

    job = await submit.one(request, prepare, Lane.INTERACTIVE, record)
    if job.is_active:
        # Cancel now: the person's own jobs may be occupying the workers that the erasure needs.
        board = admin.gateway.board
        await from_database(board.cancel_explanations_of, admin.tenant, network, request.person)
    return job


@router.post("/networks/{network}/readmissions", status_code=204)
def readmit(network: str, request: Readmission, admin: Admin) -> None:
    """Let imports and updates bring an erased person in again. It restores nothing."""
    lift_erasure(admin.data, network, request.person)
    admin.audit(Event("readmission", network, person=request.person))
