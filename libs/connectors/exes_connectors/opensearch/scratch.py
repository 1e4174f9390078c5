"""Short-lived indices with the live one's mapping, in which edited copies are searched.

These are the only indices that ExES writes to or deletes.
"""

import hashlib
import logging
import re
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Thread

from exes_client.schemas.opensearch import SCRATCH_PREFIX
from exes_connectors.opensearch.cluster import Cluster, Json, chunks, failure_of, hits_of, path_of
from exes_connectors.opensearch.errors import Failure, Missing
from exes_connectors.opensearch.index import LiveIndex

ABANDONED_SECONDS = 600
_DELETE_SECONDS = 2
_AT_ONCE = 200
_IN_ONE_INDEX = 2000
_COPIED_SETTINGS = {
    *("analysis", "similarity", "mapping", "query", "knn"),
    *("max_ngram_diff", "max_shingle_diff", "max_terms_count", "max_regex_length"),
}
log = logging.getLogger(__name__)


def explained_copies(index: LiveIndex, query: Json, sources: Sequence[Json]) -> list[Json | None]:
    """Index and search the sources. Returns each one's explained hit, or None for no match."""
    found: list[Json | None] = []
    for some in chunks(sources, _IN_ONE_INDEX):
        try:
            found += _explained(index, query, some)
        except Missing:  # Retry once: an erasure also deletes scratch indices that are in use.
            found += _explained(index, query, some)
    return found


def sweep(cluster: Cluster, index: str, older_than: float = 0) -> None:
    """Delete the scratch indices of this live index, whichever process made them."""
    prefix, now = _prefix(index), time.time()
    for name in cluster.call("GET", f"/{prefix}*/_alias?expand_wildcards=all"):
        ours = re.fullmatch(rf"{prefix}(\d+)-[0-9a-f]{{16}}", name)
        if ours and (not older_than or now - int(ours[1]) > older_than):
            with suppress(Missing):
                cluster.call("DELETE", path_of(name))


def _explained(index: LiveIndex, query: Json, sources: Sequence[Json]) -> list[Json | None]:
    cluster, ids = index.cluster, list(map(str, range(len(sources))))
    with _scratch(index) as (name, alias):
        batches = [
            [line for key in keys for line in ({"index": {"_id": key}}, sources[int(key)])]
            for keys in chunks(ids, _AT_ONCE)
        ]
        # Without `require_alias`, writing would create the index again after it was deleted.
        path = f"/{alias}/_bulk?require_alias=true&pipeline=_none&filter_path=error,items.*.error"
        for reply in cluster.post_lines(path, batches):
            for item in reply.get("items", ()):
                raise failure_of(item["index"]["error"], "could not index an edited document")
        cluster.call("POST", f"/{name}/_refresh")
        bodies = [
            {"query": {"bool": {"must": query, "filter": {"ids": {"values": keys}}}}}
            | {"size": len(keys), "explain": True, "_source": False}
            for keys in chunks(ids, _AT_ONCE)
        ]
        hits = {hit["_id"]: hit for reply in cluster.search(name, bodies) for hit in hits_of(reply)}
    return list(map(hits.get, ids))


@contextmanager
def _scratch(index: LiveIndex) -> Iterator[tuple[str, str]]:
    name = f"{_prefix(index.name)}{int(time.time())}-{secrets.token_hex(8)}"
    alias, live = f"{name}-in", index.definition
    settings = {
        key: each for key, each in live["settings"]["index"].items() if key in _COPIED_SETTINGS
    }
    # Hidden, so that a search of `*` does not find the copies.
    settings |= {
        "number_of_shards": 1,
        "number_of_replicas": 0,
        "refresh_interval": -1,
        "hidden": True,
    }
    mappings = {key: each for key, each in live["mappings"].items() if key != "_routing"}
    body = {"settings": settings, "mappings": mappings, "aliases": {alias: {"is_hidden": True}}}
    try:
        index.cluster.call("PUT", f"/{name}", body)
        yield name, alias
    finally:
        # Delete on another thread, so that cancelling neither aborts the delete nor waits long.
        deleting = Thread(target=_delete, args=[index.cluster, name], name="exes-scratch")
        deleting.start()
        deleting.join(_DELETE_SECONDS)


def _delete(cluster: Cluster, name: str) -> None:
    try:
        cluster.call("DELETE", f"/{name}")
    except Missing:
        pass
    except Failure as failure:
        log.warning("The scratch index %s is left for a later sweep. OpenSearch %s.", name, failure)


def _prefix(index: str) -> str:
    return f"{SCRATCH_PREFIX}{hashlib.sha256(index.encode()).hexdigest()[:12]}-"
