"""A question as its subject would ask it and see it, without a server."""

from exes_client.schemas.jobs import ExplanationJob
from exes_core.progress import SILENT
from exes_explainer.service import explain
from exes_gateway.subjects.confinement import confined
from exes_gateway.subjects.view import shown_to_subject


def as_subject(workspace, network, query, person, kind="why", **options):
    job = ExplanationJob(network=network, query=query, person=person, kind=kind, **options)
    job = confined(job, bool(workspace.tenant.network(network).works))
    return shown_to_subject(explain(workspace.tenant, job, SILENT))
