"""Whom a request or a result mentions, so that everything about a person can be found."""

from collections.abc import Iterator
from typing import Any

_PERSON_FIELDS = frozenset(
    {"person", "other", "versus", "leader", "candidates", "exclude", "members"}
)


def people_in(*documents: Any) -> list[str]:
    return sorted(set(_ids(list(documents), are_people=False)))


def _ids(node: Any, are_people: bool) -> Iterator[str]:
    """Yield person ids. A people field holds an id, a list of ids or people, or a map by id."""
    if isinstance(node, str) and are_people:
        yield node
    elif isinstance(node, list):
        for item in node:
            yield from _ids(item, are_people)
    elif isinstance(node, dict):
        for name, value in node.items():
            if name == "people" and isinstance(value, dict):
                yield from value
            elif name in _PERSON_FIELDS or name.endswith("people") or (are_people and name == "id"):
                yield from _ids(value, are_people=True)
            elif name == "examples" and node.get("what") == "people":
                yield from value
            elif isinstance(value, dict | list):
                yield from _ids(value, are_people=False)
