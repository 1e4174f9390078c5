"""Filters as people type them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from exes_client.errors import BadInput
from exes_client.schemas.common import Range, Wanted
from exes_core.wording.typed import join_commas, split_commas

_FILTER = re.compile(r"([^<>=]+?)\s*([<>]?=)\s*(.+)", re.S)
_BOUNDS = {">=": "least", "<=": "most"}


def parse_filters(items: Iterable[str]) -> dict[str, Any]:
    """Each is `site=Pune,Berlin`, `grade>=3` or `grade<=5`. Those of one attribute add up."""
    filters: dict[str, Any] = {}
    for item in filter(str.strip, items):
        if not (match := _FILTER.fullmatch(item.strip())):
            raise BadInput(f"{item[:80]!r} is no filter. Write it as site=Pune or grade>=3.")
        name, sign, rest = match.groups()
        wanted = filters.setdefault(name, [] if sign == "=" else {})
        if isinstance(wanted, list) != (sign == "="):
            raise BadInput(f"The filter on {name!r} has both values and a range. Keep one.")
        if sign == "=":
            wanted += split_commas(rest)
        else:
            wanted[_BOUNDS[sign]] = rest
    return filters


def typed_filters(filters: Mapping[str, Wanted]) -> list[str]:
    """The inverse of `parse_filters`."""
    items: list[str] = []
    for name, wanted in filters.items():
        if isinstance(wanted, Range):
            ends = ((sign, getattr(wanted, end)) for sign, end in _BOUNDS.items())
            items += (f"{name}{sign}{end}" for sign, end in ends if end is not None)
        else:
            values = wanted if isinstance(wanted, list) else [wanted]
            items.append(f"{name}={join_commas(list(map(str, values)))}")
    return items
