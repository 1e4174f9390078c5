"""The cluster's gateway: it reads the catalogue itself, and leaves all computing to the others."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Event, Thread

from exes.loading import Loader, SystemRef
from exes.serving.targets import target_of
from exes.serving.tenants import ServedOperations, by_tenant
from exes_client.schemas.explanations import ExplanationRequest
from exes_client.schemas.teams import TeamRequest, TeamResult
from exes_core.protocols import System
from exes_gateway.jobs.watching import Watcher
from exes_gateway.parts import Gateway
from exes_platform.database.engine import Database
from exes_platform.database.listening import listen
from exes_platform.settings import Settings
from exes_platform.storage.store import Store, check_name
from exes_platform.transport.broker import Broker, CeleryWaker
from exes_platform.transport.client import ServiceClient
from exes_platform.transport.systems import RemoteSystem

Services = dict[str, ServiceClient]


class _RemoteLoader(Loader):
    def __init__(self, store: Store, services: Services) -> None:
        super().__init__(store)
        self._services = services

    def build_system(self, ref: SystemRef) -> System:
        service = self._services["teamformer" if ref.forms_teams else "ranker"]
        return RemoteSystem(service, target_of(self.store.tenant, ref))


class _RemoteOperations(ServedOperations):
    def __init__(self, store: Store, services: Services) -> None:
        super().__init__(_RemoteLoader(store, services))
        self._services, self._tenant = services, f"/v1/tenants/{store.tenant}"

    def team(self, network: str, request: TeamRequest) -> TeamResult:
        path = f"{self._tenant}/networks/{check_name(network, 'network')}/teams"
        return self._services["teamformer"].ask(path, request, TeamResult)

    def pin(self, request: ExplanationRequest) -> ExplanationRequest:
        return self._services["explainer"].ask(f"{self._tenant}/pin", request, ExplanationRequest)


@contextmanager
def cluster_gateway(settings: Settings) -> Iterator[Gateway]:
    services = {
        name: ServiceClient(name, settings) for name in ("ranker", "teamformer", "explainer")
    }
    backends = by_tenant(settings, lambda store: _RemoteOperations(store, services))
    waker, watcher, stop = CeleryWaker(Broker(settings.required("redis_url"))), Watcher(), Event()
    with closing(Database.on_server(settings.required("database_url"))) as database:
        database.migrate()
        Thread(target=listen, args=[database, watcher.changed, stop], daemon=True).start()
        try:
            yield Gateway(settings, database, backends, waker, watcher)
        finally:
            stop.set()
