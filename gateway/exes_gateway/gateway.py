"""The gateway's components. Those that differ between embedded and cluster mode are passed in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from exes_client.schemas.connections import CheckResult
from exes_client.schemas.explanations import ExplanationRequest
from exes_client.schemas.search import SearchRequest, SearchResult
from exes_client.schemas.teams import TeamRequest, TeamResult
from exes_connectors.service import SystemCheck
from exes_gateway.job_watcher import Watcher
from exes_gateway.keyring import Keyring
from exes_gateway.webhooks import Webhooks
from exes_platform.database.engine import Database
from exes_platform.jobs.board import Board
from exes_platform.jobs.pool import Waker
from exes_platform.jobs.upkeep import Upkeep
from exes_platform.privacy.audit import Audit
from exes_platform.privacy.erasures import Erasures
from exes_platform.settings import Settings
from exes_platform.storage.installation import storage_at
from exes_platform.storage.uploads import Uploads
from exes_platform.tenants import Tenant, Tenants


@dataclass(frozen=True)
class Services:
    """The calls that need a model or a probe. Each takes (tenant, network, request)."""

    search: Callable[[Tenant, str, SearchRequest], SearchResult]
    form_team: Callable[[Tenant, str, TeamRequest], TeamResult]
    check_system: Callable[[Tenant, str, SystemCheck], CheckResult]
    pin: Callable[[Tenant, str, ExplanationRequest], ExplanationRequest]


@dataclass
class Gateway:
    settings: Settings
    database: Database
    tenants: Tenants
    services: Services
    waker: Waker
    watcher: Watcher
    probe_backlog: Callable[[], Mapping[str, int]] = dict
    """The number of messages waiting for probe workers, by queue."""

    def __post_init__(self) -> None:
        settings, database = self.settings, self.database
        self.board = Board(
            database, settings.queue_limit, self.watcher.changed, settings.subject_questions
        )
        self.upkeep = Upkeep(database, settings.max_crashes, self.watcher.changed)
        self.audit = Audit(database)
        self.erasures = Erasures(database, self.watcher.changed)
        self.keyring = Keyring(database, settings.api_key)
        self.uploads = Uploads(storage_at(settings.home).objects)
        self.webhooks = Webhooks(database, settings, self.watcher.changed)
