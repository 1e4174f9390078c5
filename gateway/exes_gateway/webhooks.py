"""Signed calls to allow-listed hosts, in the Standard Webhooks format, made at least once."""

import base64
import hmac
import logging
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cached_property
from typing import Any

import httpx
import orjson
from sqlalchemy import Row, select

from exes_client.errors import BadInput
from exes_platform.database.engine import Database
from exes_platform.database.tables import jobs
from exes_platform.hosts import check_host
from exes_platform.logs import about_request
from exes_platform.settings import Settings, webhook_key

_PAUSES = (1, 2, 5, 15, 60, 300, 1800, 7200)
_TIMEOUT_SECONDS = 10
_CLAIM_SECONDS = 60
_AT_ONCE = 16

log = logging.getLogger(__name__)


def signature(secret: str, message_id: str, timestamp: str, body: bytes) -> str:
    signed = f"{message_id}.{timestamp}.".encode() + body
    return f"v1,{base64.b64encode(hmac.digest(webhook_key(secret), signed, 'sha256')).decode()}"


class Webhooks:
    def __init__(
        self, database: Database, settings: Settings, changed: Callable[[str], None]
    ) -> None:
        self._database, self._settings, self._changed = database, settings, changed
        self._senders = ThreadPoolExecutor(_AT_ONCE, thread_name_prefix="exes-webhook")
        self._sending: set[Future[None]] = set()

    @cached_property
    def _client(self) -> httpx.Client:
        return httpx.Client(timeout=_TIMEOUT_SECONDS, follow_redirects=False)

    def check(self, url: str) -> None:
        check_host(url, self._settings.webhook_hosts, "webhook", "EXES_WEBHOOK_HOSTS")

    def deliver_due(self) -> None:
        """Send due webhooks in parallel, so that a slow receiver does not delay the others."""
        while True:
            if len(self._sending) >= _AT_ONCE:
                self._sending = wait(self._sending, return_when=FIRST_COMPLETED).not_done
            if (job := self._claim()) is None:
                return
            self._sending.add(self._senders.submit(self._deliver, job))

    def _claim(self) -> Row[Any] | None:
        now = self._database.now
        due = select(jobs.c.id).where(
            jobs.c.webhook == "pending", jobs.c.finished.is_not(None), jobs.c.webhook_due <= now
        )
        claim = (
            jobs.update()
            .where(jobs.c.id == due.limit(1).with_for_update(skip_locked=True).scalar_subquery())
            .values(webhook_tries=jobs.c.webhook_tries + 1, webhook_due=now + _CLAIM_SECONDS)
            .returning(*jobs.c["id", "kind", "state", "batch", "request_id"])
            .returning(jobs.c.webhook_url, jobs.c.webhook_tries)
        )
        with self._database.transaction() as connection:
            return connection.execute(claim).first()

    def _deliver(self, job: Row[Any]) -> None:
        outcome: dict[str, object]
        if self._send(job):
            outcome = {"webhook": "delivered"}
        elif job.webhook_tries > len(_PAUSES):
            outcome = {"webhook": "abandoned"}
        else:
            outcome = {"webhook_due": self._database.now + _PAUSES[job.webhook_tries - 1]}
        with self._database.transaction() as connection:
            connection.execute(jobs.update().where(jobs.c.id == job.id).values(outcome))
        self._changed(job.id)

    def _send(self, job: Row[Any]) -> bool:
        # The payload names nobody: the receiver fetches the job with its own key.
        data = {"id": job.id, "kind": job.kind, "state": job.state, "batch": job.batch}
        body = orjson.dumps({"type": f"job.{job.state}", "data": data})
        timestamp = str(int(time.time()))
        secret = self._settings.required("webhook_secret")
        headers = {
            "content-type": "application/json",
            "webhook-id": job.id,
            "webhook-timestamp": timestamp,
            "webhook-signature": signature(secret, job.id, timestamp, body),
            "x-request-id": job.request_id,
        }
        try:
            self.check(job.webhook_url)
            with self._client.stream(
                "POST", job.webhook_url, content=body, headers=headers
            ) as reply:
                reply.raise_for_status()
        except (httpx.HTTPError, BadInput) as error:
            with about_request(job.request_id):
                facts = {"job": job.id, "attempt": job.webhook_tries, "error": type(error).__name__}
                log.warning("webhook failed", extra={"facts": facts})
            return False
        return True
