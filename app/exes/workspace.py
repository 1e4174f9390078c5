"""ExES in your own process, with no server."""

from os import PathLike
from pathlib import Path
from typing import TypeVar

from exes.api.call import Call
from exes.api.methods import BlockingMethods
from exes.loading import Loader
from exes.operations import Operations
from exes_core.progress import SILENT, Progress
from exes_platform.storage.store import DEFAULT_TENANT, Store, default_home

T = TypeVar("T")


class Workspace(BlockingMethods):
    """The networks and models in `home`, by default `EXES_HOME` or `~/.exes`.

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
        self.operations = Operations(Loader(Store(folder, tenant)))
        self.progress = progress

    def _run(self, call: Call[T]) -> T:
        return call.in_process(self.operations, self.progress)
