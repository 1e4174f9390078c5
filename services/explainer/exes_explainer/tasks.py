"""The job that explains."""

from exes_client.schemas.explanations import Explanation, ExplanationRequest
from exes_core.progress import Progress
from exes_explainer.loading import Sources
from exes_explainer.service import explain
from exes_platform.jobs.leases import Claim
from exes_platform.jobs.runner import Handler
from exes_platform.tenants import Tenants


def explanation_jobs(tenants: Tenants, sources: Sources) -> dict[str, Handler]:
    def run(claim: Claim, progress: Progress) -> Explanation:
        request = ExplanationRequest(**claim.request)
        return explain(tenants(claim.tenant), request, progress, sources)

    return {"explanation": run}
