"""Check whether the data and system behind a result are still current."""

from exes_client.schemas.common import Provenance
from exes_platform.directory import Directory
from exes_platform.tenants import Tenant


def changed_since(tenant: Tenant, result: Provenance) -> str | None:
    """A warning if the same question might now get a different answer, or else None."""
    catalogue, used = tenant.store.catalogue(result.network), result.versions
    if catalogue.find(used.network) is not catalogue.entry():
        return "The data has changed since."
    current = {each.name: each.version for each in Directory(tenant).systems(result.network)}
    for name, version in ((result.system, used.system), (result.ranker, used.ranker)):
        # A re-ranker's version ends with "+" and the version of its first stage.
        if name and version and current.get(name, "") not in (None, version.partition("+")[0]):
            return "The system has changed since."
    return None
