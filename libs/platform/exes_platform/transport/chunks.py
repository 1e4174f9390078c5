"""Chunks of one probe call, in Redis: a list to take from, and a list of answers.

Popping a chunk claims it. The job pops from the other end to take one back.
"""

import logging
import secrets
from collections.abc import Callable, Mapping
from typing import Self, cast

from redis import Redis

from exes_client.errors import ExesError, error_for
from exes_core.bundle import Bundle
from exes_core.probes import Outcomes
from exes_core.systems import System
from exes_platform.logs import about_request, request_id
from exes_platform.systems import SystemRef
from exes_platform.transport.wire import ProbeCall, outcomes_bundle, pack, unpack

_KEPT_SECONDS = 600
"""For the lists of a job that was killed. A live job deletes its own."""

log = logging.getLogger(__name__)


class Chunks:
    def __init__(self, redis: Redis, name: str) -> None:
        self.name = name
        self._redis, self._waiting, self._answers = redis, f"{name}:waiting", f"{name}:answers"

    @classmethod
    def new(cls, redis: Redis, tenant: str) -> Self:
        return cls(redis, f"exes:{tenant}:{secrets.token_hex(8)}:{request_id.get()}")

    def offer(self, calls: Mapping[int, ProbeCall]) -> None:
        self._push(self._waiting, [n.to_bytes(2) + call.encode() for n, call in calls.items()])

    def unclaimed(self) -> int:
        return int(self._redis.llen(self._waiting))

    def take_back(self) -> int | None:
        chunk = cast(bytes | None, self._redis.rpop(self._waiting))
        return None if chunk is None else int.from_bytes(chunk[:2])

    def next_answer(self, seconds: float) -> tuple[int, Outcomes] | None:
        """Raises the error that a worker met, if that is its answer."""
        if seconds:
            _, message = self._redis.blpop([self._answers], seconds) or (None, None)
        else:
            message = cast(bytes | None, self._redis.lpop(self._answers))
        if message is None:
            return None
        answer = unpack(cast(bytes, message))
        if "code" in answer.meta:
            raise error_for(answer.meta["code"], answer.meta["detail"])
        return answer.meta["number"], Outcomes(**answer.arrays)

    def withdraw(self) -> None:
        self._redis.delete(self._waiting, self._answers)

    def answer_all(self, open_system: Callable[[SystemRef], System]) -> None:
        """The probe worker's side. If it fails here, the job will find the chunk overdue."""
        while chunk := cast(bytes | None, self._redis.lpop(self._waiting)):
            self._answer(chunk, open_system)

    def _answer(self, chunk: bytes, open_system: Callable[[SystemRef], System]) -> None:
        call, number = ProbeCall.decode(chunk[2:]), int.from_bytes(chunk[:2])
        with about_request(self.name.rpartition(":")[2]):
            try:
                answer = outcomes_bundle(open_system(call.system).probe(call.inquiry, call.probes))
            except ExesError as error:
                answer = Bundle(meta={"code": error.code, "detail": str(error)})
            answer.meta["number"] = number
            self._push(self._answers, [pack(answer)])
            log.info("probes answered", extra={"facts": {"probes": len(call.probes)}})

    def _push(self, key: str, messages: list[bytes]) -> None:
        together = self._redis.pipeline()
        together.rpush(key, *messages)
        together.expire(key, _KEPT_SECONDS)
        together.execute()
