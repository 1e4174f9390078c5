"""Where an explanation gets its system and its pruner."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from exes_core.pruner import Pruner
from exes_core.systems import System
from exes_platform.settings import Settings
from exes_platform.systems import SystemRef, definitions_of, needs_device, open_system
from exes_platform.tenants import Tenant
from exes_pruning.loading import PrunerRef, open_pruner

if TYPE_CHECKING:
    from exes_platform.transport.broker import Broker


@dataclass(frozen=True)
class Sources:
    """By default both run in this process."""

    system: Callable[[Tenant, SystemRef], System] = open_system
    pruner: Callable[[Tenant, PrunerRef], Pruner] = open_pruner


IN_PROCESS = Sources()


def in_cluster(settings: Settings, broker: Broker) -> Sources:
    """Costly probes fan out to probe workers, and the pruning service holds the models."""
    from exes_platform.transport.client import ServiceClient
    from exes_platform.transport.fanout import FannedOutSystem, FanOut
    from exes_platform.transport.routing import RoutedSystem
    from exes_pruning.app import RemotePruner

    pruning = ServiceClient("pruning", settings)
    fan_out = FanOut(broker, settings.probe_queue, settings.fan_out_seconds)

    def system(tenant: Tenant, ref: SystemRef) -> System:
        local = open_system(tenant, ref)
        # An endpoint has its owner's limits on concurrency and rate, which workers would multiply.
        parts = definitions_of(tenant, ref)
        if any(part.remote for part in parts):
            return local
        if isinstance(local, RoutedSystem) or any(map(needs_device, parts[1:])):
            return local  # It spreads its own calls.
        fanned_out = partial(FannedOutSystem, local, ref, fan_out)
        return tenant.cached(ref.network, ref.network_version, local, fanned_out)

    return Sources(system, lambda tenant, ref: RemotePruner(pruning, ref))
