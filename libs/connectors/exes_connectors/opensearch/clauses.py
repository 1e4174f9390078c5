"""Find the fields that a query uses only for exact term lookups.

In such a field, a value with no query term can change a score only through the field's length.
"""

import json
from typing import Any

from exes_connectors.opensearch.cluster import Json
from exes_connectors.opensearch.index import LiveIndex
from exes_connectors.opensearch.paths import listed

_LOOKUPS = ("match", "match_phrase", "multi_match", "term", "terms")
_NOT_EXACT = ('"bool_prefix"', '"case_insensitive"', '"slop"', '"index"', '"path"')
_MAY_READ_ANYTHING = ('query_string"', '"id":', "*")
"""Signs of a query string (which allows wildcards), a stored script or a field pattern."""


def only_looks_up(index: LiveIndex, query: Json, path: str) -> bool:
    """Whether the query uses this field, its subfields and its copies only for term lookups."""
    mappings, fields = index.definition["mappings"], index.fields
    if {"derived", "runtime"} & mappings.keys() or any(
        each.get("type") == "alias" or (each.get("type") == "nested" and f"{name}." in path)
        for name, each in fields.items()
    ):
        return False
    roots = [path, *listed(fields.get(path, {}).get("copy_to"))]
    made = [each for name, each in fields.items() if _is_within(name, roots)]
    rest = json.dumps(_besides_lookups(query), ensure_ascii=False)
    return (
        all(root in fields and root not in rest for root in roots)
        and all(each.get("type") in ("text", "keyword") for each in made)
        and not any("position_increment_gap" in m or m.get("index") is False for m in made)
        and not any(mark in rest for mark in _MAY_READ_ANYTHING)
    )


def _is_within(name: str, roots: list[str]) -> bool:
    return any(name == root or name.startswith(f"{root}.") for root in roots)


def _besides_lookups(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_besides_lookups, value))
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, each in value.items():
        if key not in _LOOKUPS:
            kept[key] = each if key == "params" else _besides_lookups(each)
        elif any(mark in json.dumps(each) for mark in _NOT_EXACT):
            kept[key] = "*"
    return kept
