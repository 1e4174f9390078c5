"""Check a request for a review, without its log and without probing."""

from exes_client.schemas.reviews import ReviewRequest, SystemChoice
from exes_platform.systems import definition_named, definitions
from exes_platform.tenants import Tenant
from exes_reviewer.analysis.groupings import attributes_named


def pin(tenant: Tenant, name: str, request: ReviewRequest) -> ReviewRequest:
    """Pin the request's network versions, and spell its attributes as they are stored."""
    catalogue = tenant.store.catalogue(name)
    offered = definitions(tenant, name, catalogue)

    def pinned(choice: SystemChoice, default: str | None) -> dict[str, object]:
        for system in filter(None, [choice.system, choice.ranker]):
            definition_named(offered, system)
        version = catalogue.entry(choice.versions.network or default).version
        return {"versions": choice.versions.model_copy(update={"network": version})}

    request = request.model_copy(update=pinned(request, None))
    versus = SystemChoice(system=v) if isinstance(v := request.versus, str) else v
    versus = versus and versus.model_copy(update=pinned(versus, request.versions.network))
    network = tenant.network(name, request.versions.network)
    by = [each.name for each in attributes_named(network, request.attributes)]
    return request.model_copy(update={"versus": versus, "by": by})
