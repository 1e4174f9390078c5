"""Say in plain sentences what pydantic found wrong with a request."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from exes_client.errors import did_you_mean

Fault = Mapping[str, Any]

_SHOWN = 5
_READ = 50
# In an error's location, pydantic lists the union member it tried as if it were a field.
_TYPE = re.compile(r".*\[.*\]|constrained-\w+|(?:[A-Z][a-z]+){2,}")


def describe_faults(faults: Sequence[Fault], fields: Iterable[str] = ()) -> str:
    """One sentence for each invalid field. An unknown field gets suggestions from `fields`."""
    by_place: dict[str, Fault] = {}
    for fault in faults[:_READ]:
        by_place.setdefault(_place(fault), fault)
    # For a union, report only the deepest error: that member is the one the caller meant.
    places = [
        place for place in by_place if not any(other.startswith(f"{place}.") for other in by_place)
    ]
    return " ".join(_sentence(place, by_place[place], fields) for place in places[:_SHOWN])


def _place(fault: Fault) -> str:
    parts = [str(part) for part in fault["loc"]]
    typed = [parts.pop()] if fault["type"] == "extra_forbidden" else []
    return ".".join([*(part for part in parts if not _TYPE.fullmatch(part)), *typed])[:200]


def _sentence(place: str, fault: Fault, fields: Iterable[str]) -> str:
    if fault["type"] == "extra_forbidden":
        return f"{place!r} is not an option.{did_you_mean(place, fields)}"
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")[:500]
    return f"{place}: {message}." if place else f"{message}."
