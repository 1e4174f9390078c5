"""Read and replace a document's fields. `a.b` may be a key of its own, or `b` inside `a`."""

from collections.abc import Iterator
from typing import Any

from exes_connectors.opensearch.cluster import Json


def value_at(source: Any, path: str) -> Any:
    """The value at `path`, or None. A path through a list of objects gives a list."""
    if isinstance(source, list):
        return [value for each in source for value in listed(value_at(each, path))]
    if not isinstance(source, dict):
        return None
    if path in source:
        return source[path]
    key = _holder(source, path)
    return None if key is None else value_at(source[key], path[len(key) + 1 :])


def with_value(source: Json, path: str, value: Any) -> Json:
    """A copy with `value` at `path`. Unchanged parts are shared with the original."""
    key = None if path in source else _holder(source, path)
    if key is None or not isinstance(source[key], dict):
        return source | {path: value}
    return source | {key: with_value(source[key], path[len(key) + 1 :], value)}


def holding(path: str, value: Any) -> Json:
    """A document with only this value."""
    key, dot, rest = path.partition(".")
    return {key: holding(rest, value) if dot else value}


def listed(value: Any) -> list[Any]:
    """The values as an index sees them: a scalar is a list of one, and nulls are dropped."""
    return [each for each in (value if isinstance(value, list) else [value]) if each is not None]


def leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    for each in listed(value):
        if isinstance(each, dict):
            for key, inner in each.items():
                yield from leaves(inner, f"{path}.{key}")
        elif isinstance(each, list):
            yield from leaves(each, path)
        else:
            yield path, each


def _holder(source: Json, path: str) -> str | None:
    starts = (path[:at] for at, character in enumerate(path) if character == ".")
    return next((key for key in starts if key in source), None)
