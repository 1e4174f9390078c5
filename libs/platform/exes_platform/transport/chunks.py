"""Chunks of one probe call in Redis: a list of waiting chunks, and a list of answers.

A worker claims a chunk by popping it. The job pops from the other end to take one back.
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
"""Expires the lists of a killed job. A live job deletes its own."""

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
        """The next answer, or None after `seconds`. Re-raises a worker's error."""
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
        """Answer chunks on a probe worker. If this crashes, the job redoes the overdue chunk."""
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
