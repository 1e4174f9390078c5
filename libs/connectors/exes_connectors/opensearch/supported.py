"""Refuse, by name, the parts of a search that are known not to be reproducible.

Whatever else differs is caught by comparing scores.
"""

import re
from typing import Any

from exes_connectors.opensearch.cluster import Json
from exes_connectors.opensearch.errors import Unreproducible

_PRESENTATION = {
    *("size", "from", "_source", "fields", "stored_fields", "docvalue_fields", "script_fields"),
    *("highlight", "aggs", "aggregations", "suggest", "track_total_hits", "track_scores"),
    *("timeout", "explain", "profile", "version", "seq_no_primary_term", "stats"),
}
_VECTORS = "compares vectors, which ExES cannot make for an edited document"
_EXPANDS = "chooses its terms by what else is in the index"
_BLENDS = "blends the statistics of several fields. Use best_fields or most_fields"
_JOINS = "reads other documents"
_IDS = "tells people by `_id`, which their copies cannot share. Use `candidates` or `exclude`"
_CLAUSES = {
    **dict.fromkeys(("knn", "neural", "neural_sparse", "hybrid", "semantic"), _VECTORS),
    **dict.fromkeys(("fuzzy", "more_like_this", "match_phrase_prefix", "common"), _EXPANDS),
    **dict.fromkeys(("has_child", "has_parent", "parent_id", "percolate"), _JOINS),
    "combined_fields": _BLENDS,
    "random_score": "gives each copy of a document another score",
    "wrapper": "hides its query",
    "ids": _IDS,
}
_TYPES = {"cross_fields": _BLENDS, "phrase_prefix": _EXPANDS}
_KEYED_BY_FIELD = {
    *("term", "terms", "terms_set", "range", "prefix", "wildcard", "regexp"),
    *("match", "match_phrase", "match_bool_prefix", "gauss", "exp", "linear"),
}


def scoring_query(body: Json, id_field: str | None) -> Json:
    """Reduce a search body to the one query that decides matches and scores."""
    if others := sorted(body.keys() - _PRESENTATION - {"query", "post_filter", "sort"}):
        raise Unreproducible(f"`{others[0]}` changes the ranking after the query. Leave it out")
    _check_sort(body.get("sort", []), id_field or "_id")
    query: Json = body["query"]
    if "post_filter" in body:
        query = {"bool": {"must": query, "filter": body["post_filter"]}}
    _check(query, "")
    return query


def _check_sort(sort: Any, id_field: str) -> None:
    orders = []
    for each in sort if isinstance(sort, list) else [sort]:
        for field, how in each.items() if isinstance(each, dict) else [(each, None)]:
            usual = "desc" if field == "_score" else "asc"
            order = how.get("order", usual) if isinstance(how, dict) else how or usual
            orders.append((str(field).removesuffix(".keyword"), order))
    if orders != [("_score", "desc"), (id_field.removesuffix(".keyword"), "asc")][: len(orders)]:
        raise Unreproducible("`sort` must be by `_score`, and after that only by the id")


def _check(value: Any, parent: str) -> None:
    for each in value if isinstance(value, list) else [value]:
        for key, inner in each.items() if isinstance(each, dict) else ():
            if cause := _cause(key, inner, parent):
                raise Unreproducible(cause)
            if key != "params":
                _check(inner, "" if parent in _KEYED_BY_FIELD else key)


def _cause(key: str, value: Any, parent: str) -> str | None:
    if parent in _KEYED_BY_FIELD:
        return f"`{parent}` {_IDS}" if key == "_id" else None
    if key in _CLAUSES:
        return f"`{key}` {_CLAUSES[key]}"
    if key == "type" and str(value) in _TYPES:
        return f"`{value}` {_TYPES[value]}"
    if key == "fuzziness" and str(value) != "0":
        return f"`fuzziness` {_EXPANDS}"
    if key == "min_score":
        return "`min_score` depends on the statistics of the whole index. Leave it out"
    if key == "rank_feature" and isinstance(value, dict):
        fixed = {"log", "sigmoid", "linear"} & value.keys() or value.get("saturation")
        return None if fixed else "`rank_feature` takes its pivot from the index. Give a `pivot`"
    code = value.get("source", value.get("inline")) if isinstance(value, dict) else value
    if key == "script" and re.search(r"\b_score\b", str(code)):
        return "a script reads `_score`. Have it return a factor, which `function_score` applies"
    return None
