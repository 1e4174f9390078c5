"""Lists and queries as people type them, on the command line or in a page."""

import csv
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from exes_client.errors import BadInput
from exes_client.schemas.common import Range, Wanted

_FILTER = re.compile(r"([^<>=]+?)\s*([<>]?=)\s*(.+)", re.S)
_BOUNDS = {">=": "least", "<=": "most"}
_KEYWORD = re.compile(r"(?P<skill>.+?)(?:>=(?P<least_level>[^^]+))?(?:\^(?P<weight>[\d.]+))?", re.S)


def split_commas(text: str) -> list[str]:
    """Items of a list as typed. One that holds a comma goes in double quotes."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    return [item.strip() for row in rows for item in row if item.strip()]


def join_commas(items: list[str]) -> str:
    """The inverse of `split_commas`."""
    return ", ".join(
        '"{}"'.format(item.replace('"', '""')) if {",", '"'} & set(item) else item for item in items
    )


def parse_query(text: str) -> list[str | dict[str, Any]]:
    """`sql>=expert^2, python`: skills, each with an optional least level and weight."""
    query: list[str | dict[str, Any]] = []
    for item in split_commas(text):
        match = _KEYWORD.fullmatch(item)
        parts = (
            {key: part.strip() for key, part in match.groupdict().items() if part} if match else {}
        )
        marks = {key: json_or_text(part) for key, part in parts.items() if key != "skill"}
        query.append({"skill": parts["skill"], **marks} if marks else item)
    return query


def json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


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
