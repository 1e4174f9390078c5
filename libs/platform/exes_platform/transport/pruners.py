"""A pruner over HTTP: both of its ends."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from fastapi import APIRouter, Response

from exes_core.arrays import Array, Floats, Ints
from exes_core.bundle import Bundle
from exes_core.protocols import Pruner
from exes_platform.http.routing import feature_router
from exes_platform.transport.client import ServiceClient
from exes_platform.transport.endpoints import Message, reply_with
from exes_platform.transport.wire import pack, unpack


@dataclass(frozen=True)
class PrunerRef:
    tenant: str
    network: str
    network_version: str
    version: str


OpenPruner = Callable[[PrunerRef], Pruner]


class RemotePruner:
    def __init__(self, service: ServiceClient, ref: PrunerRef) -> None:
        self._service, self._ref = service, ref

    def skill_similarity(self, skills: Ints) -> Floats:
        return self._ask("skill-similarity", {"skills": skills})["values"]

    def skill_likelihood(self, people: Ints) -> Floats:
        return self._ask("skill-likelihood", {"people": people})["values"]

    def link_likelihood(self, people: Ints, others: Ints) -> Floats:
        return self._ask("link-likelihood", {"people": people, "others": others})["values"]

    def likely_links(self, people: Ints, count: int) -> tuple[Ints, Floats]:
        return self._likeliest("likely-links", people, count)

    def missing_skills(self, people: Ints, count: int) -> tuple[Ints, Floats]:
        return self._likeliest("missing-skills", people, count)

    def missing_links(self, people: Ints, count: int) -> tuple[Ints, Floats]:
        return self._likeliest("missing-links", people, count)

    def _likeliest(self, question: str, people: Ints, count: int) -> tuple[Ints, Floats]:
        answer = self._ask(question, {"people": people}, count)
        return answer["others"], answer["values"]

    def _ask(self, question: str, arrays: dict[str, Array], count: int = 0) -> dict[str, Array]:
        message = pack(Bundle(arrays, {"pruner": asdict(self._ref), "count": count}))
        return unpack(self._service.post(f"/v1/{question}", message)).arrays


def pruner_router(open_pruner: OpenPruner) -> APIRouter:
    router = feature_router("pruning")

    def opened(message: bytes) -> tuple[Pruner, Bundle]:
        asked = unpack(message)
        return open_pruner(PrunerRef(**asked.meta["pruner"])), asked

    @router.post("/skill-similarity", response_class=Response)
    def skill_similarity(message: Message) -> Response:
        pruner, asked = opened(message)
        return reply_with(Bundle({"values": pruner.skill_similarity(**asked.arrays)}))

    @router.post("/skill-likelihood", response_class=Response)
    def skill_likelihood(message: Message) -> Response:
        pruner, asked = opened(message)
        return reply_with(Bundle({"values": pruner.skill_likelihood(**asked.arrays)}))

    @router.post("/link-likelihood", response_class=Response)
    def link_likelihood(message: Message) -> Response:
        pruner, asked = opened(message)
        return reply_with(Bundle({"values": pruner.link_likelihood(**asked.arrays)}))

    @router.post("/likely-links", response_class=Response)
    def likely_links(message: Message) -> Response:
        pruner, asked = opened(message)
        return _reply_with_likeliest(pruner.likely_links, asked)

    @router.post("/missing-skills", response_class=Response)
    def missing_skills(message: Message) -> Response:
        pruner, asked = opened(message)
        return _reply_with_likeliest(pruner.missing_skills, asked)

    @router.post("/missing-links", response_class=Response)
    def missing_links(message: Message) -> Response:
        pruner, asked = opened(message)
        return _reply_with_likeliest(pruner.missing_links, asked)

    return router


def _reply_with_likeliest(
    find: Callable[[Ints, int], tuple[Ints, Floats]], asked: Bundle
) -> Response:
    others, values = find(asked.arrays["people"], asked.meta["count"])
    return reply_with(Bundle({"others": others, "values": values}))
