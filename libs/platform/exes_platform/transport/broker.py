"""Celery over Redis. A message only says where to look for work, so any may be lost or repeated."""

import logging
import socket
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from queue import SimpleQueue
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery
from kombu.exceptions import OperationalError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from exes_client.errors import Unavailable
from exes_platform.jobs.board import Lane

RUN_JOBS = "exes.run_jobs"
RUN_PROBES = "exes.run_probes"
LANE_QUEUES = {Lane.INTERACTIVE: "interactive", Lane.BULK: "bulk"}

GPU_PROBES = "gpu-probes"
PROBE_QUEUES = ("probes", GPU_PROBES)
_ANNOUNCEMENTS = "exes:jobs"
_SOCKET_SECONDS = 2
_MOST_WAKE_UPS = 32
# Without these, a worker would wait for ever on a Redis whose host has vanished.
_KEEPALIVES = {
    "socket_keepalive": True,
    "socket_keepalive_options": {
        getattr(socket, option): 5
        for option in ("TCP_KEEPIDLE", "TCP_KEEPINTVL")
        if hasattr(socket, option)
    },
}

log = logging.getLogger(__name__)


class Broker:
    def __init__(self, url: str) -> None:
        timeouts = {"socket_timeout": _SOCKET_SECONDS, "socket_connect_timeout": _SOCKET_SECONDS}
        self.redis: Redis = Redis.from_url(url, retry=Retry(NoBackoff(), 0), **timeouts)
        self.celery = Celery("exes", broker=_verifying(url))
        self.celery.conf.update(
            accept_content=["json"],
            task_ignore_result=True,
            task_publish_retry=False,
            # Acknowledge in memory. If Redis were down for an ack, the message would stay
            # unacknowledged for ever and the worker would never fetch another.
            broker_transport_options=timeouts | _KEEPALIVES | {"ack_emulation": False},
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            # Together, these keep a busy worker from holding a message that an idle one could use.
            task_acks_late=True,
            worker_prefetch_multiplier=1,
            worker_enable_prefetch_count_reduction=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
            worker_enable_remote_control=False,
            worker_proc_alive_timeout=60,
        )

    def backlog(self, queue: str) -> int:
        try:
            return int(self.redis.llen(queue))
        except RedisError as error:
            raise Unavailable(f"Redis is not answering: {error}") from error

    def serve(self, queue: str, seconds: int) -> None:
        """Record, for the next `seconds`, that a worker is consuming this queue."""
        with suppress(RedisError):
            self.redis.set(f"exes-served:{queue}", b"", ex=seconds)

    def is_served(self, queue: str) -> bool:
        try:
            return bool(self.redis.exists(f"exes-served:{queue}"))
        except RedisError:
            return False

    def announce(self) -> None:
        """Publish that jobs are waiting, for busy workers, which do not read the queues."""
        try:
            self.redis.publish(_ANNOUNCEMENTS, b"")
        except RedisError as error:
            raise Unavailable(f"Redis is not answering: {error}") from error

    def announcements(self) -> Iterator[None]:
        """Yield per announcement, for ever. Those that arrive during handling are coalesced."""
        while True:
            with suppress(RedisError), closing(self.redis.pubsub()) as channel:
                channel.subscribe(_ANNOUNCEMENTS)
                while True:
                    if channel.get_message(timeout=60):
                        while channel.get_message():
                            pass
                        yield
            time.sleep(1)

    def send(self, task: str, queue: str, argument: object, times: int) -> None:
        try:
            for _ in range(times):
                self.celery.send_task(task, [argument], queue=queue, ignore_result=True)
        except (OperationalError, RedisError) as error:
            raise Unavailable(f"Redis is not answering: {error}") from error


def _verifying(url: str) -> str:
    """Celery checks no certificate unless the URL tells it to."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    checks = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
    return parts._replace(query=urlencode(checks | dict(parse_qsl(parts.query)))).geturl()


class CeleryWaker:
    """Sends from a thread of its own, so that a frozen Redis delays no submission."""

    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._wanted: SimpleQueue[tuple[Lane, int]] = SimpleQueue()
        Thread(target=self._send_for_ever, name="exes-waker", daemon=True).start()

    def wake(self, lane: Lane, jobs: int) -> None:
        if self._wanted.qsize() < _MOST_WAKE_UPS:
            self._wanted.put((lane, jobs))

    def _send_for_ever(self) -> None:
        failing = False
        while True:
            lane, jobs = self._wanted.get()
            try:
                room = _MOST_WAKE_UPS - self._broker.backlog(LANE_QUEUES[lane])
                self._broker.send(RUN_JOBS, LANE_QUEUES[lane], int(lane), min(jobs, room))
                self._broker.announce()
                failing = False
            except Unavailable as error:
                if not failing:
                    log.warning("Jobs will wait. %s", error)
                failing = True
