"""ExES in your own process, with no server."""

from os import PathLike
from pathlib import Path
from typing import Any

from exes_client.call import Call
from exes_client.errors import BadInput
from exes_client.methods.networks import Networks
from exes_client.methods.questions import Questions
from exes_connectors.opensearch.cleanup import delete_scratch
from exes_connectors.service import SystemCheck, check_system, connect, disconnect
from exes_core.definitions import lazy
from exes_core.progress import SILENT, Progress
from exes_platform.directory import Directory
from exes_platform.storage.names import DEFAULT_TENANT, default_home
from exes_platform.storage.store import Store
from exes_platform.tenants import Tenant

# Imported when they are used, since each brings libraries that a search does not need.
_LONG_WORK = {
    "imports": "exes.importing:import_network",
    "updates": "exes.importing:update_network",
    "trainings": "exes_platform.training:train",
    "erasures": "exes.erasing:erase",
    "readmissions": "exes.erasing:readmit",
    "reviews": "exes_reviewer.service:review_locally",
    "evaluations": "exes.evaluation.running:evaluate",
}


class Workspace(Questions, Networks):
    """The networks and models in a folder.

    Parameters:
        home: The folder. By default `EXES_HOME`, or `~/.exes`.
        tenant: Whose networks.
        progress: Hears how far long work is.

    Example:
        workspace = exes.Workspace()
        tenth = workspace.search("demo", ["spark", "kafka"]).results[-1]
        workspace.explain("demo", ["spark", "kafka"], tenth.person, "saliency", "skills")
    """

    def __init__(
        self,
        home: str | PathLike[str] | None = None,
        *,
        tenant: str = DEFAULT_TENANT,
        progress: Progress = SILENT,
    ) -> None:
        folder = default_home() if home is None else Path(home).expanduser()
        self.tenant, self.progress = Tenant(Store(folder, tenant)), progress

    def _run(self, call: Call[Any]) -> Any:
        tenant, parts, request, progress = self.tenant, call.parts, call.request, self.progress
        match call.route.split()[0], call.route.split()[1].replace("/{}", "").split("/")[-1]:
            case "GET", listing:
                return getattr(Directory(tenant), listing)(*parts, *filter(None, [request]))
            case "POST", "explanations":
                if request.shared or request.webhook:
                    raise BadInput("`shared` and `webhook` are for a server's jobs. Use a client.")
                return lazy("exes_explainer.service:explain")(tenant, request, progress)
            case "POST", "search":
                return lazy("exes_ranker.service:search")(tenant, *parts, request)
            case "POST", "teams":
                return lazy("exes_teamformer.service:form_team")(tenant, *parts, request)
            case "POST", "checks":
                checked = SystemCheck(**dict(request), system=parts[1])
                return check_system(tenant, parts[0], checked)
            case "POST", change:
                return lazy(_LONG_WORK[change])(tenant, *parts, request, progress, *call.attached)
            case "DELETE", "networks" | "versions":
                if len(parts) == 1:
                    delete_scratch(tenant, parts[0])
                return lazy("exes_platform.deleting:delete_locally")(tenant, *parts)
            case "PUT", _:
                return connect(tenant, parts[0], parts[1], request, *call.attached)
        return disconnect(tenant, *parts)
