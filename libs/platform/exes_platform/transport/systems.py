"""The probe call over HTTP: both of its ends."""

from collections.abc import Callable

from fastapi import APIRouter, Response
from pydantic import BaseModel, RootModel

from exes_core.inquiry import Inquiry
from exes_core.probes import Outcomes, Probes
from exes_core.protocols import System, Traits
from exes_platform.http.routing import feature_router
from exes_platform.transport.client import ServiceClient
from exes_platform.transport.endpoints import Message, reply_with
from exes_platform.transport.wire import ProbeCall, Target, outcomes_bundle, unpack

OpenSystem = Callable[[Target], System]


class _Named(BaseModel):
    target: Target


class _Declared(RootModel[Traits]):
    pass


class RemoteSystem:
    def __init__(self, service: ServiceClient, target: Target) -> None:
        self._service, self._target = service, target
        self.traits = service.ask("/v1/traits", _Named(target=target), _Declared).root

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        call = ProbeCall(self._target, inquiry, probes)
        return Outcomes(**unpack(self._service.post("/v1/probes", call.encode())).arrays)


def probe_router(open_system: OpenSystem) -> APIRouter:
    router = feature_router("probes")

    @router.post("/traits")
    def traits(named: _Named) -> _Declared:
        return _Declared(open_system(named.target).traits)

    @router.post("/probes", response_class=Response)
    def probe(message: Message) -> Response:
        """Run a system once for each edit set."""
        call = ProbeCall.decode(message)
        outcomes = open_system(call.target).probe(call.inquiry, call.probes)
        return reply_with(outcomes_bundle(outcomes))

    return router
