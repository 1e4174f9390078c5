"""What an edit of a document does to the term statistics, by the index's own analysers."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from exes_connectors.opensearch.cluster import PREFERENCE, Json, chunks, failure_of, path_of
from exes_connectors.opensearch.index import Document, LiveIndex
from exes_connectors.opensearch.paths import holding, leaves
from exes_connectors.opensearch.statistics import Count, Shift, Statistics

_ANALYSED = ("text", "keyword", "search_as_you_type")
_AT_ONCE = 200

Terms = dict[str, Counter[str]]
"""By field, how often each term occurs."""


class Edited(NamedTuple):
    before: Document
    source: Json


class Analysis:
    """For one query. A field's values are analysed apart, so each distinct one is sent once."""

    def __init__(self, index: LiveIndex, statistics: Statistics, query: Json) -> None:
        self._index, self._statistics = index, statistics
        path = f"{path_of(index.name)}/_validate/query?explain=true"
        parsed = index.cluster.call("POST", path, {"query": query}).get("explanations", ())
        self._lucene = " ".join(each.get("explanation", "") for each in parsed)
        self._fields = [
            name
            for name, mapping in index.fields.items()
            if mapping.get("type") in _ANALYSED
            and re.search(rf"(?<!ConstantScore\()(?<![#\w.]){re.escape(name)}:", self._lucene)
        ]
        """Those that the query may score by BM25."""
        self._terms: dict[Any, Terms] = {}

    def shifts(self, edited: Sequence[Edited]) -> list[Shift]:
        if not self._fields:
            return [Shift()] * len(edited)
        changes = list(map(self._changed_values, edited))
        wanted: dict[Any, tuple[Document, Json]] = {}
        for (before, _), values in zip(edited, changes, strict=True):
            wanted[before.person] = before, before.source
            wanted |= {(before.shard, *value): (before, holding(*value)) for value in values}
        self._analyse({key: each for key, each in wanted.items() if key not in self._terms})
        return [self._shift(each.before, v) for each, v in zip(edited, changes, strict=True)]

    def _changed_values(self, edited: Edited) -> dict[tuple[str, Any], int]:
        values = Counter[tuple[str, Any]]()
        for key, value in edited.source.items():
            if value is not (old := edited.before.source.get(key)):
                values.update(leaves(value, key))
                values.subtract(Counter(leaves(old, key)))
        # A field that the mapping lacks is in no statistics, and must not be sent to a live index.
        return {each: n for each, n in values.items() if n and each[0] in self._index.fields}

    def _analyse(self, wanted: dict[Any, tuple[Document, Json]]) -> None:
        """These documents are only analysed. Nothing is indexed."""
        common = {"fields": self._fields, "positions": False, "offsets": False, "payloads": False}
        for keys in chunks(list(wanted), _AT_ONCE):
            docs = [{"doc": wanted[k][1], "routing": wanted[k][0].routing, **common} for k in keys]
            path = f"{path_of(self._index.name)}/_mtermvectors?preference={PREFERENCE}"
            replies = self._index.cluster.call("POST", path, {"docs": docs})["docs"]
            for key, reply in zip(keys, replies, strict=True):
                if "error" in reply:
                    raise failure_of(reply["error"], "could not analyse an edited document")
                self._terms[key] = self._read(reply, wanted[key][0].shard)

    def _read(self, reply: Json, shard: int) -> Terms:
        found: Terms = {}
        for field, vector in reply.get("term_vectors", {}).items():
            found[field] = Counter({term: n["term_freq"] for term, n in vector["terms"].items()})
            totals = vector.get("field_statistics", {})
            documents = totals.get("doc_count", 0)
            self._statistics.learn(
                shard, field, documents, documents and totals["sum_ttf"] / documents
            )
        return found

    def _shift(self, before: Document, values: dict[tuple[str, Any], int]) -> Shift:
        holders, fields = [], []
        for field in self._fields:
            change = Counter[str]()
            for value, times in values.items():
                for term, n in self._terms[before.shard, *value].get(field, {}).items():
                    change[term] += n * times
            old = self._terms[before.person].get(field, Counter())
            held = {term: (old[term] + n > 0) - (old[term] > 0) for term, n in change.items()}
            distinct, mapping = sum(held.values()), self._index.fields[field]
            usual = "docs" if mapping["type"] == "keyword" else "positions"
            length = distinct if mapping.get("index_options", usual) == "docs" else change.total()
            own = [
                (Count(before.shard, field, term), n)
                for term, n in held.items()
                if n and term in self._lucene
            ]
            if own or length:
                holders += own
                fields.append((before.shard, field, (len(old) + distinct > 0) - bool(old), length))
        return Shift(frozenset(holders), frozenset(fields))
