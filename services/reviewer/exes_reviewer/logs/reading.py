"""A log's lines, as JSON Lines or CSV. A bad one is set aside with its cause."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import islice, product
from typing import Any

import orjson
from pydantic import TypeAdapter, ValidationError

from exes_client.errors import BadInput, TooLarge, quoted
from exes_client.schemas.common import TeamQuery, validated
from exes_client.schemas.reviews import MAX_SEARCHES, Skipped
from exes_core.attributes import value_text
from exes_core.cleaning import clean
from exes_core.wording.filters import parse_filters
from exes_core.wording.typed import join_commas, parse_query
from exes_ingest.cells.dates import parse_date
from exes_ingest.cells.lists import split_list
from exes_ingest.cells.structures import parsed_structure
from exes_ingest.readers.files import MB, File
from exes_ingest.readers.json_records import json_records, text_lines

MAX_BYTES = 512 * MB
_FIELDS = {*TeamQuery.model_fields, "edits", "time", "results"}
_OTHER_NAMES = {"skills": "query", "timestamp": "time", "date": "time"}
_MISTAKEN = {"filter", "result", "candidate", "queries", "skill", "excludes"}
_RANKS = ("rank", "position")
_IDS = ("search_id", "query_id", "request_id")
_NOTHING = {"", "null", "none", "nan", "n/a", "[]", "{}"}
_HEADER_WITHIN = 10
_MOST_LISTED, _MOST_CAUSES = 1000, 50
_EPOCH = TypeAdapter(datetime)


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    question: dict[str, Any]
    """The fields of a search, without those that choose its system."""
    results: list[str] | None = None
    day: date | None = None


@dataclass
class Log:
    name: str
    lines: list[Line] = field(default_factory=list)
    systems: Counter[tuple[str | None, str | None]] = field(default_factory=Counter)
    """How many lines name each system and ranker."""
    notes: list[str] = field(default_factory=list)
    bad: dict[int, str] = field(default_factory=dict)
    """Each line's cause."""

    def skipped(self) -> list[Skipped]:
        lines = defaultdict(list)
        for number, cause in sorted(self.bad.items()):
            lines[cause].append(number)
        causes = sorted(lines.items(), key=lambda each: -len(each[1]))
        if rest := sorted(n for _, numbers in causes[_MOST_CAUSES:] for n in numbers):
            causes[_MOST_CAUSES:] = [("Other causes.", rest)]
        return [Skipped(cause=c, count=len(n), lines=n[:_MOST_LISTED]) for c, n in causes]

    def insist_on_most(self, tried: int | None = None) -> None:
        """`tried` is how many lines were looked at, if not all."""
        tried = tried or len({line.number for line in self.lines} | self.bad.keys())
        if not tried:
            raise BadInput(f"{self.name} has no searches. Give a line for each.")
        if 2 * len(self.bad) > tried:
            causes = (f" Line {each.lines[0]}: {each.cause}" for each in self.skipped()[:3])
            raise BadInput(
                f"{len(self.bad):,} of {tried:,} lines of {self.name} cannot be used."
                + "".join(causes)
            )


def read_log(file: File, encoding: str) -> Log:
    log, unused, ids, undated = Log(file.name), set[str](), set[str](), 0
    for count, (number, record) in enumerate(_records(file, encoding)):
        if count == MAX_SEARCHES:
            raise TooLarge(f"{file.name} has over {MAX_SEARCHES:,} searches. Give a sample of it.")
        try:
            fields = _fields(record, unused, ids)
            log.lines.append(line := _line(number, fields))
        except (BadInput, csv.Error) as error:
            log.bad[number] = str(error)
        else:
            log.systems[fields.get("system"), fields.get("ranker")] += 1
            undated += "time" in fields and line.day is None
    log.insist_on_most()
    if unused:
        log.notes.append(f"These fields of the log were not used: {quoted(sorted(unused)[:20])}.")
    if undated:
        log.notes.append(f"{undated:,} of the log's times were not read. Write them as ISO 8601.")
    return log


def _records(file: File, encoding: str) -> Iterator[tuple[int, Any]]:
    if file.extension in (".xlsx", ".xls", ".ods", ".parquet", ".zip", ".7z"):
        raise BadInput(
            f"{file.name} is in a format that is not read. Save it as CSV or JSON Lines."
        )
    start = next(file.text(encoding, MAX_BYTES), "").lstrip()
    if re.match(r"\[\s*\{|\{\s*\n", start):
        yield from enumerate((record for _, record in json_records(file, encoding)), 1)
    elif start[:1] == "{" or file.extension in (".jsonl", ".ndjson", ".json"):
        for number, text in enumerate(text_lines(file, file.text(encoding, MAX_BYTES)), 1):
            try:
                yield from [(number, orjson.loads(text))] if text.strip() else []
            except orjson.JSONDecodeError:
                yield number, BadInput("It is not valid JSON.")
    elif start:
        yield from _rows(file.name, "".join(file.text(encoding, MAX_BYTES)))


def _rows(name: str, text: str) -> Iterator[tuple[int, Any]]:
    def rows(separator: str) -> Iterator[tuple[int, list[str]]]:
        lines = io.StringIO(text, newline="")
        read = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        return ((number, row) for number, row in enumerate(read, 1) if "".join(row).strip())

    def known(place: tuple[str, int]) -> int:
        with suppress(csv.Error, StopIteration):
            row = next(islice(rows(place[0]), place[1], None))[1]
            return len(_FIELDS.intersection(map(_field_name, row)))
        return 0

    separator, above = max(product(",;\t|", range(_HEADER_WITHIN)), key=known)
    body, number = islice(rows(separator), above, None), 0
    try:
        header = list(map(_field_name, next(body, (0, []))[1]))
        if {"query", "text"}.isdisjoint(header):
            raise BadInput(f"{name} needs a column headed `query` or `text`.")
        if twice := [each for each in _FIELDS if header.count(each) > 1]:
            raise BadInput(f"{name} has two columns for {quoted(twice)}. Keep one.")
        for number, row in body:
            if "".join(row[len(header) :]).strip():
                yield number, BadInput("It has more cells than headers. Put lists in quotes.")
            else:
                yield number, dict(zip(header, row, strict=False))
    except csv.Error as error:
        raise BadInput(f"{name}, after row {number}: {error}. A quote may not be closed.") from None


def _field_name(written: str) -> str:
    name = clean(written).lower()
    return _OTHER_NAMES.get(name, name)


def _is_blank(name: str, value: Any) -> bool:
    """Empty `results` say that nobody was picked."""
    text = str(value).strip().lower() if isinstance(value, str) or not value else "given"
    return text in _NOTHING and not (name in ("results", "candidates") and text == "[]")


def _fields(record: Any, unused: set[str], ids: set[str]) -> dict[str, Any]:
    if isinstance(record, BadInput):
        raise record
    if not isinstance(record, dict):
        raise BadInput("It is not a JSON object.")
    given = {
        _field_name(name): value
        for name, value in record.items()
        if not _is_blank(_field_name(name), value)
    }
    if mistaken := sorted(_MISTAKEN & given.keys()):
        raise BadInput(f"{quoted(mistaken)} is no field. There are {quoted(sorted(_FIELDS))}.")
    own = {f"{name} {given[name]}" for name in _IDS if name in given}
    if not ids.isdisjoint(own) or any(str(given.get(name)).isdigit() for name in _RANKS):
        raise BadInput("It holds one result. Give a line for each search, with all its `results`.")
    ids |= own
    if given.get("edits"):
        raise BadInput("It has `edits`, so it was a what-if and picked nobody.")
    unused.update(name[:40] for name in given.keys() - _FIELDS - {""})
    return {name: value for name, value in given.items() if name in _FIELDS}


def _line(number: int, fields: dict[str, Any]) -> Line:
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
