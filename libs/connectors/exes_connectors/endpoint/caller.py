"""Base class of systems that are reached over HTTP: batching and error messages."""

from collections.abc import Callable, Iterator, Sequence
from math import inf

import httpx
from pydantic import BaseModel, ValidationError

from exes_client.schemas.connections import Endpoint
from exes_connectors.endpoint.transport import LARGEST_REPLY, ReplyTooLarge, Transport
from exes_connectors.pacing import Pace
from exes_connectors.system import ConnectedSystem
from exes_core.network import Network

_FIRST_PROFILES = 16
_ROUNDS_AT_ONCE = 4


class EndpointCaller(ConnectedSystem):
    def __init__(self, name: str, endpoint: Endpoint, network: Network) -> None:
        ConnectedSystem.__init__(self, name, endpoint, network)
        self.endpoint, self._transport = endpoint, Transport(endpoint)
        # Requests sent together queue behind each other, so they are timed as a group. Under a rate
        # limit, send one round at a time and allow for its waits, so that batches stay large.
        at_once = endpoint.concurrency * (1 if endpoint.requests_per_second else _ROUNDS_AT_ONCE)
        waits = at_once / (endpoint.requests_per_second or inf)
        first = _FIRST_PROFILES if endpoint.scores_profiles else 1
        self._pace = Pace(first, at_once * endpoint.batch_size, endpoint.timeout / 4 + waits)

    def post_in_batches[T](
        self, items: Sequence[T], body: Callable[[Sequence[T]], bytes]
    ) -> Iterator[tuple[Sequence[T], bytes]]:
        """Post the items in batches. Yields each batch with its reply, in order."""
        for span in self._pace.batches(len(items)):
            share = -(-self._pace.size // self.endpoint.concurrency)
            size, some = min(self.endpoint.batch_size, share), items[span]
            batches = [some[start : start + size] for start in range(0, len(some), size)]
            yield from zip(batches, self.post(list(map(body, batches))), strict=True)

    def post(self, bodies: Sequence[bytes]) -> list[bytes]:
        # Neither the URL nor the reply's body is quoted: analysts read these errors.
        try:
            return self._transport.post_all(bodies)
        except ReplyTooLarge:
            limit = f"{LARGEST_REPLY // 2**20} MiB"
            raise self.fault(f"sent a reply of over {limit}; lower its batch size") from None
        except TimeoutError:
            raise self.fault(f"timed out: no answer within {self.endpoint.timeout:g} s") from None
        except httpx.HTTPStatusError as error:
            raise self.fault(f"answered HTTP {error.response.status_code}") from None
        except httpx.HTTPError as error:
            raise self.fault(f"could not be reached ({type(error).__name__})") from None

    def parse[Reply: BaseModel](self, model: type[Reply], reply: bytes) -> Reply:
        try:
            return model.model_validate_json(reply)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the reply"
            found = f", not {first['input']}" if isinstance(first["input"], float | int) else ""
            raise self.fault(f"broke the protocol at {place}: {first['msg']}{found}") from None
