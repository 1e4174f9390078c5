"""Read a log from JSON Lines or CSV. Bad lines are skipped, and their reasons recorded."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any

import orjson

from exes_client.errors import BadInput, TooLarge, quoted
from exes_client.schemas.reviews import MAX_SEARCHES, Skipped
from exes_ingest.readers.files import MB, File
from exes_ingest.readers.json_records import json_records, text_lines
from exes_reviewer.logs.lines import FIELDS, Line, field_name, fields_of, line_of

MAX_BYTES = 512 * MB
_HEADER_WITHIN = 10
_MOST_LISTED, _MOST_CAUSES = 1000, 50


@dataclass
class Log:
    name: str
    lines: list[Line] = field(default_factory=list)
    systems: Counter[tuple[str | None, str | None]] = field(default_factory=Counter)
    """How many lines name each system and ranker."""
    notes: list[str] = field(default_factory=list)
    bad: dict[int, str] = field(default_factory=dict)
    """Why each bad line was skipped, by line number."""

    def skipped(self) -> list[Skipped]:
        lines = defaultdict(list)
        for number, cause in sorted(self.bad.items()):
            lines[cause].append(number)
        causes = sorted(lines.items(), key=lambda each: -len(each[1]))
        if rest := sorted(n for _, numbers in causes[_MOST_CAUSES:] for n in numbers):
            causes[_MOST_CAUSES:] = [("Other causes.", rest)]
        return [Skipped(cause=c, count=len(n), lines=n[:_MOST_LISTED]) for c, n in causes]

    def insist_on_most(self) -> None:
        tried = len({line.number for line in self.lines} | self.bad.keys())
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
            fields = fields_of(record, unused, ids)
            log.lines.append(line := line_of(number, fields))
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
            return len(FIELDS.intersection(map(field_name, row)))
        return 0

    separator, above = max(product(",;\t|", range(_HEADER_WITHIN)), key=known)
    body, number = islice(rows(separator), above, None), 0
    try:
        header = list(map(field_name, next(body, (0, []))[1]))
        if {"query", "text"}.isdisjoint(header):
            raise BadInput(f"{name} needs a column headed `query` or `text`.")
        if twice := [each for each in FIELDS if header.count(each) > 1]:
            raise BadInput(f"{name} has two columns for {quoted(twice)}. Keep one.")
        for number, row in body:
            if "".join(row[len(header) :]).strip():
                yield number, BadInput("It has more cells than headers. Put lists in quotes.")
            else:
                yield number, dict(zip(header, row, strict=False))
    except csv.Error as error:
        raise BadInput(f"{name}, after row {number}: {error}. A quote may not be closed.") from None
