"""One line of a log, as a search."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from pydantic import TypeAdapter, ValidationError

from exes_client.errors import BadInput, quoted
from exes_client.schemas.common import TeamQuery, validated
from exes_core.attributes import value_text
from exes_core.cleaning import clean
from exes_core.wording.filters import parse_filters
from exes_core.wording.typed import join_commas, parse_query
from exes_ingest.cells.dates import parse_date
from exes_ingest.cells.lists import split_list
from exes_ingest.cells.structures import parsed_structure

FIELDS = {*TeamQuery.model_fields, "edits", "time", "results"}
_OTHER_NAMES = {"skills": "query", "timestamp": "time", "date": "time"}
_MISTAKEN = {"filter", "result", "candidate", "queries", "skill", "excludes"}
_RANKS = ("rank", "position")
_IDS = ("search_id", "query_id", "request_id")
_NOTHING = {"", "null", "none", "nan", "n/a", "[]", "{}"}
_EPOCH = TypeAdapter(datetime)


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    question: dict[str, Any]
    """The fields of a search, without those that choose its system."""
    results: list[str] | None = None
    day: date | None = None


def field_name(written: str) -> str:
    name = clean(written).lower()
    return _OTHER_NAMES.get(name, name)


def _is_blank(name: str, value: Any) -> bool:
    """Whether a field counts as missing. Empty `results` do not: they mean nobody was picked."""
    text = str(value).strip().lower() if isinstance(value, str) or not value else "given"
    return text in _NOTHING and not (name in ("results", "candidates") and text == "[]")


def fields_of(record: Any, unused: set[str], ids: set[str]) -> dict[str, Any]:
    if isinstance(record, BadInput):
        raise record
    if not isinstance(record, dict):
        raise BadInput("It is not a JSON object.")
    given = {
        field_name(name): value
        for name, value in record.items()
        if not _is_blank(field_name(name), value)
    }
    if mistaken := sorted(_MISTAKEN & given.keys()):
        raise BadInput(f"{quoted(mistaken)} is no field. There are {quoted(sorted(FIELDS))}.")
    own = {f"{name} {given[name]}" for name in _IDS if name in given}
    if not ids.isdisjoint(own) or any(str(given.get(name)).isdigit() for name in _RANKS):
        raise BadInput("It holds one result. Give a line for each search, with all its `results`.")
    ids |= own
    if given.get("edits"):
        raise BadInput("It has `edits`, so it was a what-if and picked nobody.")
    unused.update(name[:40] for name in given.keys() - FIELDS - {""})
    return {name: value for name, value in given.items() if name in FIELDS}


def line_of(number: int, fields: dict[str, Any]) -> Line:
    asked = {
        name: _READERS[name](value) if name in _READERS else value
        for name, value in fields.items()
        if name not in ("edits", "time", "versions")
    }
    results = asked.pop("results", None)
    if results is not None and len(set(results)) < len(results):
        raise BadInput("Its `results` name someone twice.")
    question = validated(TeamQuery, asked).model_dump(
        mode="json", exclude_defaults=True, exclude={"system", "ranker"}
    )
    if not question.get("query") and not question.get("text"):
        raise BadInput("It has no `query` or `text`.")
    return Line(number, question, results, _day(fields.get("time")))


def _day(time: Any) -> date | None:
    text = str(time).strip()
    with suppress(ValueError):
        return datetime.fromisoformat(text).date()
    with suppress(BadInput, ValidationError):
        is_epoch = re.fullmatch(r"\d{10,13}(\.\d+)?", text)
        return _EPOCH.validate_python(text).date() if is_epoch else parse_date(text)
    return None


def _structure(value: Any) -> Any:
    """A cell may hold a list or a map, as JSON or as pandas writes one."""
    if isinstance(value, str) and value.lstrip()[0] in "[{":
        return value if (parsed := parsed_structure(value.strip())) is None else parsed
    return value


def _query(value: Any) -> Any:
    value = _structure(value)
    return parse_query(join_commas(split_list(value))) if isinstance(value, str) else value


def _filters(value: Any) -> Any:
    value = _structure(value)
    return parse_filters(re.split(r"[;\n]", value)) if isinstance(value, str) else value


def _ids(value: Any) -> list[str]:
    value = _structure(value)
    items = split_list(value) if isinstance(value, str) else value
    return list(map(_id, items if isinstance(items, list) else [items]))


def _id(value: Any) -> str:
    value = value.get("person", value.get("id")) if isinstance(value, dict) else value
    if not isinstance(value, str | int | float):
        raise BadInput("People must be given as ids.")
    return value_text(value)


_READERS = {
    "query": _query,
    "filters": _filters,
    "context": _structure,
    "leader": _id,
    **dict.fromkeys(("results", "candidates", "exclude"), _ids),
}
