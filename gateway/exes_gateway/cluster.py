"""The cluster's gateway. It reads the catalogue itself, and delegates computation to services."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Event, Thread

from exes_client.schemas.connections import CheckResult
from exes_client.schemas.explanations import ExplanationRequest
from exes_client.schemas.search import SearchResult
from exes_client.schemas.teams import TeamResult
from exes_gateway.gateway import Gateway, Services
from exes_gateway.job_watcher import Watcher
from exes_platform.database.engine import Database
from exes_platform.database.listening import listen
from exes_platform.home_databases import claim_storage
from exes_platform.settings import Settings
from exes_platform.storage.installation import storage_at
from exes_platform.storage.moving import move_files_into
from exes_platform.tenants import keep_ready, open_tenants
from exes_platform.transport.broker import PROBE_QUEUES, Broker, CeleryWaker
from exes_platform.transport.client import ServiceClient


@contextmanager
def cluster_gateway(settings: Settings) -> Iterator[Gateway]:
    ranker = ServiceClient("ranker", settings)
    services = Services(
        ranker.use_case("search", SearchResult),
        ServiceClient("teamformer", settings).use_case("form_team", TeamResult),
        ranker.use_case("check_system", CheckResult),
        ServiceClient("explainer", settings).use_case("pin", ExplanationRequest),
    )
    broker = Broker(settings.required("redis_url"))
    waker, watcher, stop = CeleryWaker(broker), Watcher(), Event()

    def probe_backlog() -> dict[str, int]:
        return {queue: broker.backlog(queue) for queue in PROBE_QUEUES}

    with closing(Database.on_server(settings.required("database_url"))) as database:
        database.migrate()
        claim_storage(storage := storage_at(settings.home), database)
        if storage.is_remote:
            move_files_into(storage)
        keep_ready(settings, tenants := open_tenants(settings))
        Thread(target=listen, args=[database, watcher.changed, stop], daemon=True).start()
        try:
            yield Gateway(settings, database, tenants, services, waker, watcher, probe_backlog)
        finally:
            stop.set()
