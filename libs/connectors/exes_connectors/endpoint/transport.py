"""Post to a user's endpoint within its limits, retrying what may pass."""

import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import httpx
import tenacity

from exes_client.exchange import retry_after
from exes_client.schemas.connections import Endpoint

_MAY_PASS = frozenset({408, 429, 500, 502, 503, 504})
_LONGEST_WAIT = 120.0
LARGEST_REPLY = 64 * 2**20


class ReplyTooLarge(Exception):
    pass


class Transport:
    """The limits hold for all jobs in this process together."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        headers = {"Content-Type": "application/json", "Accept-Encoding": "gzip"}
        if endpoint.auth_header is not None:
            name, _, value = endpoint.auth_header.partition(":")
            headers[name] = value.strip()
        self._client = httpx.Client(headers=headers, timeout=endpoint.timeout)
        self._pool = ThreadPoolExecutor(endpoint.concurrency, thread_name_prefix="exes-endpoint")
        self._schedule = Lock()
        self._next_start = 0.0

    def post_all(self, bodies: list[str]) -> list[bytes]:
        """The replies, in order. Raises `httpx.HTTPError` once retries are spent."""
        return list(self._pool.map(self._post_with_retries, bodies))

    def _post_with_retries(self, body: str) -> bytes:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_may_pass),
            stop=tenacity.stop_after_attempt(self._endpoint.retries + 1),
            wait=tenacity.wait_exponential_jitter(multiplier=0.1, max=10, jitter=0.1),
            reraise=True,
        )
        return retrying(self._post, body)

    def _post(self, body: str) -> bytes:
        self._wait_for_turn()
        with self._client.stream("POST", str(self._endpoint.url), content=body) as response:
            self._heed_retry_after(response)
            return _content(response.raise_for_status())

    def _heed_retry_after(self, response: httpx.Response) -> None:
        if (
            response.status_code in _MAY_PASS
            and 0 < (delay := retry_after(response)) <= _LONGEST_WAIT
        ):
            # The endpoint asks for quiet, so every thread waits, not just this one.
            with self._schedule:
                self._next_start = max(self._next_start, time.monotonic() + delay)

    def _wait_for_turn(self) -> None:
        rate = self._endpoint.requests_per_second
        while True:
            with self._schedule:
                wait = self._next_start - time.monotonic()
                if wait <= 0:
                    self._next_start = time.monotonic() + (1 / rate if rate else 0)
                    return
            time.sleep(wait)


def _content(response: httpx.Response) -> bytes:
    """Unpacked here, since httpx would unpack each piece whole, however large it came out."""
    unpacker = zlib.decompressobj(wbits=16 + zlib.MAX_WBITS)
    packed = response.headers.get("Content-Encoding", "").lower() == "gzip"
    content, received = bytearray(), 0
    for piece in response.iter_raw():
        received += len(piece)
        try:
            content += (
                unpacker.decompress(piece, LARGEST_REPLY + 1 - len(content)) if packed else piece
            )
        except zlib.error as error:
            raise httpx.DecodingError(str(error)) from error
        if max(received, len(content)) > LARGEST_REPLY:
            raise ReplyTooLarge
    return bytes(content)


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        response = error.response
        return response.status_code in _MAY_PASS and retry_after(response) <= _LONGEST_WAIT
    return isinstance(error, httpx.TransportError)
