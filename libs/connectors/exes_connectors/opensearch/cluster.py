"""Requests to an OpenSearch cluster, and error messages for their failures."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpx
import orjson

from exes_client.schemas.connections import Endpoint
from exes_connectors.endpoint.transport import LARGEST_REPLY, ReplyTooLarge, Request, Transport
from exes_connectors.opensearch.errors import Failure, Missing

Json = dict[str, Any]

_HITS_IN_A_REPLY = 20_000
_EXPLAINED_HIT = 20
"""A hit with an explanation or a source is at least this many times larger than a plain hit."""
PREFERENCE = "exes"
"""Pins searches to one copy of each shard, since replicas' term statistics can differ."""
_PARTS = ("error", "timed_out", "_shards.failures", "aggregations", "hits.hits")
_SEARCH_FILTER = ",".join(f"responses.{part}" for part in ("status", *_PARTS))


class Cluster:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._transport = endpoint, Transport(endpoint)

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        content = b"" if body is None else orjson.dumps(body)
        return self._send([Request(content, method, path, reads_refusals=True)])[0]

    def post_lines(self, path: str, batches: Sequence[Sequence[Json]]) -> list[Json]:
        bodies = (b"\n".join([*map(orjson.dumps, lines), b""]) for lines in batches)
        return self._send([Request(b, "POST", path, "application/x-ndjson", True) for b in bodies])

    def search(self, index: str, bodies: Sequence[Json]) -> list[Json]:
        """Run the searches and return their replies. Raises `Failure` on partial results."""
        header = {"preference": PREFERENCE}
        batches = [
            [line for body in batch for line in (header, {"track_total_hits": False, **body})]
            for batch in self._batches(bodies)
        ]
        path = f"{path_of(index)}/_msearch?filter_path=error,{_SEARCH_FILTER}"
        replies = [each for reply in self.post_lines(path, batches) for each in reply["responses"]]
        return list(map(_whole, replies))

    def scroll(self, index: str, body: Json) -> Iterator[Json]:
        """Yield every hit. Uses scroll, since Elasticsearch's point-in-time API differs."""
        path = f"{path_of(index)}/_search?scroll=2m&preference={PREFERENCE}"
        page = self.call("POST", path, body)
        try:
            while hits := hits_of(_whole(page)):
                yield from hits
                following = {"scroll": "2m", "scroll_id": page["_scroll_id"]}
                page = self.call("POST", "/_search/scroll", following)
        finally:
            with suppress(Failure, KeyError):
                self.call("DELETE", "/_search/scroll", {"scroll_id": page["_scroll_id"]})

    def _batches(self, bodies: Sequence[Json]) -> Iterator[list[Json]]:
        batch: list[Json] = []
        room = _HITS_IN_A_REPLY
        for body in bodies:
            hits = body["size"] * (_EXPLAINED_HIT if body.get("explain") else 1)
            if batch and (hits > room or len(batch) == self._endpoint.batch_size):
                yield batch
                batch, room = [], _HITS_IN_A_REPLY
            batch.append(body)
            room -= hits
        if batch:
            yield batch

    def _send(self, requests: Sequence[Request]) -> list[Json]:
        try:
            replies = self._transport.send_all(requests) if requests else []
        except ReplyTooLarge:
            raise Failure(f"sent a reply of over {LARGEST_REPLY // 2**20} MiB") from None
        except TimeoutError:
            raise Failure(f"timed out: no answer within {self._endpoint.timeout:g} s") from None
        except httpx.HTTPStatusError as error:
            raise _refusal(error) from None
        except httpx.HTTPError as error:
            raise Failure(f"could not be reached ({type(error).__name__})") from None
        return list(map(_parsed, replies))


def path_of(index: str) -> str:
    return "/" + quote(index, safe="")


def hits_of(reply: Json) -> list[Json]:
    hits: list[Json] = reply.get("hits", {}).get("hits", [])
    return hits


def chunks[T](items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def failure_of(error: Any, doing: str = "refused a request") -> Failure:
    if not isinstance(error, dict):
        return Failure(doing, str(error))
    cause = (error.get("root_cause") or [error])[0]
    reasons = (each.get("reason") for each in (cause, error.get("caused_by", {})))
    detail = "; ".join(dict.fromkeys(filter(None, reasons)))
    kind = Missing if cause.get("type") == "index_not_found_exception" else Failure
    return kind(f"{doing} ({cause.get('type')})", detail)


def _refusal(error: httpx.HTTPStatusError) -> Failure:
    status, request = error.response.status_code, error.request
    advice = {401: ". Check its auth header", 403: ". Its user lacks a permission"}.get(status, "")
    return Failure(f"answered HTTP {status}{advice}", f"{request.method} {request.url.path}")


def _parsed(content: bytes) -> Json:
    try:
        reply = orjson.loads(content)
    except orjson.JSONDecodeError:
        reply = None
    if not isinstance(reply, dict):
        raise Failure("answered something other than OpenSearch's JSON. Check its URL")
    if "error" in reply and "mappings" not in reply["error"]:  # An index may be named `error`.
        raise failure_of(reply["error"])
    return reply


def _whole(reply: Json) -> Json:
    if "error" in reply:
        raise failure_of(reply["error"], "refused a search")
    if failures := reply.get("_shards", {}).get("failures"):
        raise failure_of(failures[0].get("reason"), "failed on a shard")
    if reply.get("timed_out"):
        raise Failure("timed out, and gave only some of the hits")
    return reply
