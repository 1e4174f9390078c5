"""What an edit of a document does to the term statistics, by the index's own analysers."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from exes_connectors.opensearch.clauses import only_looks_up
from exes_connectors.opensearch.cluster import PREFERENCE, Json, chunks, failure_of, path_of
from exes_connectors.opensearch.index import Document, LiveIndex
from exes_connectors.opensearch.paths import holding, leaves
from exes_connectors.opensearch.statistics import Count, Shift, Statistics

_ANALYSED = ("text", "keyword", "search_as_you_type")
_AT_ONCE = 500

Values = dict[tuple[str, Any], int]
"""The change in how often a document holds each (field, value)."""


class Edited(NamedTuple):
    before: Document
    source: Json


class Length(NamedTuple):
    tokens: int = 0
    positions: int = 0
    """Synonyms share a position. BM25's `avgdl` counts tokens, and its `dl` counts positions."""


class Effect(NamedTuple):
    shift: Shift
    lengths: dict[str, Length]
    """The length of each scored field after the edit."""


class _Tokens(NamedTuple):
    terms: Counter[str]
    positions: int


_NO_TOKENS = _Tokens(Counter(), 0)


class Analysis:
    """Analyses edits for one query. Values are analysed separately, so each is sent only once."""

    def __init__(self, index: LiveIndex, statistics: Statistics, query: Json) -> None:
        self._index, self._statistics = index, statistics
        path = f"{path_of(index.name)}/_validate/query?explain=true"
        parsed = index.cluster.call("POST", path, {"query": query}).get("explanations", ())
        lucene = " ".join(each.get("explanation", "") for each in parsed)
        self._wording = f"{lucene} {json.dumps(query, ensure_ascii=False)}"
        """Holds every term that the query names, as it was written and as it was analysed."""
        self.fields = [
            name
            for name, mapping in index.fields.items()
            if mapping.get("type") in _ANALYSED
            and re.search(rf"(?<!ConstantScore\()(?<![#\w.]){re.escape(name)}:(?!\()", lucene)
        ]
        """The fields that the query may score by BM25."""
        self.only_looks_up = cache(partial(only_looks_up, index, query))
        self._tokens: dict[Any, dict[str, _Tokens]] = {}

    def effects(self, edited: Sequence[Edited]) -> list[Effect]:
        if not self.fields:
            return [Effect(Shift(), {})] * len(edited)
        whole = {each.before.person: (each.before, each.before.source) for each in edited}
        self._analyse(whole, {"fields": self.fields})
        changes = self._changes(edited)
        return [self._effect(each.before, v) for each, v in zip(edited, changes, strict=True)]

    def growths(self, edited: Sequence[Edited]) -> list[dict[str, Length] | None]:
        """What each edit adds to the fields' lengths, or None if it may do more than that."""
        changes = self._changes(edited)
        return [self._growth(each.before, v) for each, v in zip(edited, changes, strict=True)]

    def _changes(self, edited: Sequence[Edited]) -> list[Values]:
        changes = list(map(self._changed_values, edited))
        wanted = {
            (each.before.shard, *value): (each.before, holding(*value))
            for each, values in zip(edited, changes, strict=True)
            for value in values
        }
        self._analyse(wanted, {})
        return changes

    def _changed_values(self, edited: Edited) -> Values:
        values = Counter[tuple[str, Any]]()
        for key, value in edited.source.items():
            if value is not (old := edited.before.source.get(key)):
                values.update(leaves(value, key))
                values.subtract(leaves(old, key))
        # Skip unmapped fields: they affect no statistics, and must not be sent to a live index.
        return {each: n for each, n in values.items() if n and each[0] in self._index.fields}

    def _analyse(self, wanted: dict[Any, tuple[Document, Json]], options: Json) -> None:
        """Fetch and cache the documents' tokens. Nothing is indexed."""
        options = options | {"offsets": False, "payloads": False}
        path = f"{path_of(self._index.name)}/_mtermvectors?preference={PREFERENCE}"
        for keys in chunks([key for key in wanted if key not in self._tokens], _AT_ONCE):
            docs = [{"doc": wanted[k][1], "routing": wanted[k][0].routing, **options} for k in keys]
            replies = self._index.cluster.call("POST", path, {"docs": docs})["docs"]
            for key, reply in zip(keys, replies, strict=True):
                if "error" in reply:
                    raise failure_of(reply["error"], "could not analyse an edited document")
                self._tokens[key] = self._read(reply, wanted[key][0].shard)

    def _read(self, reply: Json, shard: int) -> dict[str, _Tokens]:
        found = {}
        for field, vector in reply.get("term_vectors", {}).items():
            if field not in self._index.fields:
                continue
            terms, totals = vector["terms"], vector.get("field_statistics", {})
            places = {token["position"] for each in terms.values() for token in each["tokens"]}
            found[field] = _Tokens(
                Counter({t: n["term_freq"] for t, n in terms.items()}), len(places)
            )
            documents = totals.get("doc_count", 0)
            self._statistics.learn(
                shard, field, documents, documents and totals["sum_ttf"] / documents
            )
        return found

    def _effect(self, before: Document, values: Values) -> Effect:
        holders, fields, lengths = [], [], {}
        for field in self.fields:
            old, positions = self._tokens[before.person].get(field, _NO_TOKENS)
            change = Counter[str]()
            for value, times in values.items():
                tokens = self._tokens[before.shard, *value].get(field, _NO_TOKENS)
                change.update({term: n * times for term, n in tokens.terms.items()})
                positions += times * tokens.positions
            lengths[field] = Length(old.total() + change.total(), positions)
            held = {term: (old[term] + n > 0) - (old[term] > 0) for term, n in change.items()}
            longer = change.total() if self._counts_repeats(field) else sum(held.values())
            own = [(term, n) for term, n in held.items() if n and term in self._wording]
            if own or longer:
                holders += [(Count(before.shard, field, term), n) for term, n in own]
                fields.append(
                    (before.shard, field, bool(lengths[field].tokens) - bool(old), longer)
                )
        return Effect(Shift(frozenset(holders), frozenset(fields)), lengths)

    def _growth(self, before: Document, values: Values) -> dict[str, Length] | None:
        growth: dict[str, Length] = {}
        for value, times in values.items():
            for field, (terms, positions) in self._tokens[before.shard, *value].items():
                scored = field in self.fields
                if any(term in self._wording for term in terms) or (
                    scored and not self._counts_repeats(field)
                ):
                    return None
                if scored:
                    sofar = growth.get(field, Length())
                    growth[field] = Length(
                        sofar.tokens + times * terms.total(), sofar.positions + times * positions
                    )
        return growth

    def _counts_repeats(self, field: str) -> bool:
        mapping = self._index.fields[field]
        usual = "docs" if mapping["type"] == "keyword" else "positions"
        return bool(mapping.get("index_options", usual) != "docs")
