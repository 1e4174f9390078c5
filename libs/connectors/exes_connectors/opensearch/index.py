"""The customer's index: its mapping, its documents, and whether it has changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from exes_client.errors import did_you_mean
from exes_connectors.opensearch.cluster import Cluster, Json, chunks, hits_of, path_of
from exes_connectors.opensearch.errors import Failure, Missing

_WINDOW = 10_000
_SAMPLE = 200
_DOCUMENTS_AT_ONCE = 200
_ID_TYPES = ("keyword", "long", "integer", "short")


@dataclass(frozen=True)
class Document:
    person: str
    source: Json
    shard: int
    routing: str


class LiveIndex:
    def __init__(self, cluster: Cluster, name: str, id_field: str | None) -> None:
        self.cluster, self.name = cluster, name
        self.definition = _definition(cluster, name)
        self.fields = dict(_fields(self.definition["mappings"]))
        """Each field's mapping, by its full name."""
        settings = self.definition["settings"]["index"]
        self.window = min(int(settings.get("max_result_window", _WINDOW)), _WINDOW)
        self.shards = int(settings.get("number_of_shards", 1))
        self._id_field = None if id_field in (None, "_id") else self._exact(id_field or "")
        # Doc values are several times quicker to fetch than `_id`, which is stored with the source.
        self.ids_only: Json = (
            {"stored_fields": "_none_", "docvalue_fields": [self._id_field]}
            if self._id_field
            else {"_source": False}
        )

    def insist_on(self, field: str) -> None:
        if field not in self.fields:
            hint = did_you_mean(field, self.fields).rstrip(".")
            raise Failure(f"has no field {field!r} in {self.name!r}{'.' * bool(hint)}{hint}")

    def search(self, bodies: Sequence[Json]) -> list[list[Json]]:
        return list(map(hits_of, self.cluster.search(self.name, bodies)))

    def among(self, query: Json, people: Sequence[str]) -> Json:
        """Restrict the query to these people, without changing their scores."""
        only: Json = {"ids": {"values": people}}
        if self._id_field:
            if self.fields[self._id_field]["type"] != "keyword":
                people = [person for person in people if person.removeprefix("-").isdecimal()]
            only = {"terms": {self._id_field: people}}
        return {"bool": {"must": query, "filter": only}}

    def person_of(self, hit: Json) -> str:
        """The hit's person id, or '' if the document has none."""
        if not self._id_field:
            return str(hit["_id"])
        return str(hit.get("fields", {}).get(self._id_field, [""])[0])

    def documents(self, people: Sequence[str]) -> list[Document]:
        """Fetch the documents of these people. People without a document are skipped."""
        queries = (self.among({"match_all": {}}, each) for each in self.groups(people))
        return self._documents(list(queries), _DOCUMENTS_AT_ONCE)

    def groups(self, people: Sequence[str]) -> list[Sequence[str]]:
        """Split the people into batches small enough for one search to return in full."""
        return chunks(people, min(_DOCUMENTS_AT_ONCE, self.window))

    def sample(self, field: str) -> list[Document]:
        """A sample of documents, preferring those that have this field."""
        # Some types, such as rank_features, refuse `exists`.
        plain = self.fields.get(field, {}).get("type", "object") in ("text", "keyword")
        should = [{"exists": {"field": field}}] * plain
        return self._documents([{"bool": {"must": {"match_all": {}}, "should": should}}], _SAMPLE)

    def everyone(self, fields: Sequence[str]) -> Iterator[tuple[str, Json]]:
        body = {"size": min(1000, self.window), "sort": ["_doc"], **self._with_source(fields)}
        for hit in self.cluster.scroll(self.name, body):
            yield self.person_of(hit), hit.get("_source", {})

    def _documents(self, queries: list[Json], size: int) -> list[Document]:
        # Only an explained hit names its shard.
        common = {"size": min(size, self.window), "explain": True, **self._with_source(True)}
        return [
            Document(self.person_of(h), h["_source"], shard_of(h), h.get("_routing") or h["_id"])
            for hits in self.search([{"query": query, **common} for query in queries])
            for h in hits
        ]

    def _with_source(self, fields: Any) -> Json:
        return {"_source": fields, "docvalue_fields": [self._id_field] if self._id_field else []}

    def _exact(self, field: str) -> str:
        self.insist_on(field)
        for name in (field, *(f"{field}.{sub}" for sub in self.fields[field].get("fields", ()))):
            mapping = self.fields[name]
            changes_ids = "normalizer" in mapping or mapping.get("doc_values") is False
            if mapping.get("type") in _ID_TYPES and not changes_ids:
                return name
        raise Failure(
            f"cannot look people up by {field!r}. An id field must be an integer, or a keyword "
            "with doc values and no normalizer"
        )


def shard_of(hit: Json) -> int:
    """The shard number, parsed from a value such as "[people][0]"."""
    return int(hit["_shard"].rsplit("[", 1)[1][:-1])


def state_of(cluster: Cluster, index: str) -> Any:
    """A fingerprint that changes with any visible write. The cluster caches it between writes."""
    aggregations = {"writes": {"stats": {"field": "_seq_no"}}, "of": {"terms": {"field": "_index"}}}
    return cluster.search(index, [{"size": 0, "aggs": aggregations}])[0].get("aggregations")


def _definition(cluster: Cluster, name: str) -> Json:
    try:
        found = cluster.call("GET", path_of(name))
    except Missing:
        raise Failure(f"has no index {name!r}") from None
    if not found or not all(
        isinstance(each, dict) and "mappings" in each for each in found.values()
    ):
        raise Failure("answered something other than an index's mapping. Check its URL")
    if len(found) > 1:
        raise Failure(f"has {len(found)} indices behind {name!r}. Name one of them")
    definition: Json = next(iter(found.values()))
    if {"filter", "search_routing"} & definition.get("aliases", {}).get(name, {}).keys():
        raise Failure(
            f"limits what the alias {name!r} shows. Name its index, and filter in the template"
        )
    if definition["mappings"].get("_source", {}).get("enabled") is False:
        raise Failure(f"keeps no `_source` in {name!r}, so its documents cannot be read")
    return definition


def _fields(mapping: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    for name, field in (mapping.get("properties", {}) | mapping.get("fields", {})).items():
        yield prefix + name, field
        yield from _fields(field, f"{prefix}{name}.")
