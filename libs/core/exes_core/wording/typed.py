"""Lists and queries as people type them, on the command line or in a page."""

import csv
import json
import re
from typing import Any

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
    except ValueError, RecursionError:
        return text
