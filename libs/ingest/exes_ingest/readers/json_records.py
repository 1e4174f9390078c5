"""The records of a JSON file: one on each line, in an array, or one after another."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import orjson

from exes_client.errors import BadInput, TooLarge
from exes_ingest.readers.files import MB, File

MAX_LINE = 16 * MB
_LINE_END = re.compile(r"\r\n|\r|\n")
_ITEM_START = re.compile(r"[^\s,]")
_SPREAD_OUT = re.compile(r"\s*\{[^\r\n]*(?<=[{\[,])[ \t]*[\r\n]+[ \t]+\S")
_DECODER = json.JSONDecoder()


def json_records(file: File, encoding: str) -> Iterator[tuple[str, Any]]:
    """Yield each record with its location, for error messages."""
    chunks = file.text(encoding)
    first = next(chunks, "")
    while len(first) < 100 and (more := next(chunks, "")):
        first += more
    if not first.strip():
        raise BadInput(f"{file.name} is empty. Export it again.")
    if (in_array := first.lstrip()[0] == "[") or _SPREAD_OUT.match(first):
        unit, items = "record", _items(file, chain([first.lstrip()[in_array:]], chunks), in_array)
    else:
        unit, items = "line", _line_items(file, chain([first], chunks))
    return ((f"{file.name}, {unit} {number}", record) for number, record in items)


def _line_items(file: File, chunks: Iterator[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(text_lines(file, chunks), 1):
        if line and not line.isspace():
            try:
                yield number, orjson.loads(line)
            except orjson.JSONDecodeError as error:
                raise BadInput(
                    f"{file.name}, line {number}, column {error.colno}: not valid JSON "
                    f"({error.msg}). Put one whole work on each line."
                ) from None


def text_lines(file: File, chunks: Iterator[str]) -> Iterator[str]:
    rest = ""
    for chunk in chunks:
        text = rest + chunk
        # A CR at the very end may be half of a CRLF.
        whole = text.removesuffix("\r")
        *lines, rest = _LINE_END.split(whole) if "\r" in whole else whole.split("\n")
        rest += text[len(whole) :]
        if len(rest) > MAX_LINE:
            raise TooLarge(
                f"{file.name} has a line over {MAX_LINE // MB} MB. Put one work on each."
            )
        yield from lines
    yield rest


def _items(file: File, chunks: Iterator[str], in_array: bool) -> Iterator[tuple[int, Any]]:
    """Stream records one at a time. ijson's memory use is quadratic in the nesting depth."""
    text, start, number = next(chunks), 0, 1
    while True:
        start = len(text) if (found := _ITEM_START.search(text, start)) is None else found.start()
        if in_array and text.startswith("]", start):
            if any(rest.strip() for rest in chain([text[start + 1 :]], chunks)):
                raise BadInput(f"{file.name} goes on after its array ends. Keep one array a file.")
            return
        try:
            end = _DECODER.raw_decode(text, start)[1]
            record = orjson.loads(text[start:end])
        except (ValueError, RecursionError) as error:
            # The record may just continue in the next chunk.
            more = next(chunks, "") if len(text) - start <= MAX_LINE else ""
            if not more and not in_array and start == len(text):
                return
            if not more:
                raise _invalid(f"{file.name}, record {number}", error, text[start:]) from None
            text, start = text[start:] + more, 0
        else:
            yield number, record
            start, number = end, number + 1


def _invalid(place: str, error: Exception, rest: str) -> BadInput:
    at = getattr(error, "pos", 0)
    if re.search(r": ?(NumberInt|NumberLong|ObjectId)\(", rest[:MB]):
        return BadInput(
            f"{place} has MongoDB's notation, such as NumberInt(7), which is not JSON. AMiner's "
            "version 13 has it. Use version 12, or replace each with its number."
        )
    if len(rest) > MAX_LINE and (at > MAX_LINE or "Unterminated" in str(error)):
        return TooLarge(
            f"{place} is one object of over {MAX_LINE // MB} MB. Save the works as a list of their "
            "own, or one on each line."
        )
    cause = getattr(error, "msg", "nested too deeply")
    return BadInput(f"{place}: not valid JSON ({cause}). Mend it or export again.")
