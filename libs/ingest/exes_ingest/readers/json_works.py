"""Works as JSON Lines or as one JSON array, in the plain layout or AMiner's."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import orjson

from exes_client.errors import BadInput, TooLarge
from exes_core.cleaning import clean
from exes_ingest.building.draft import NetworkDraft, Work
from exes_ingest.cells.dates import parse_date
from exes_ingest.cells.lists import split_list
from exes_ingest.readers.files import MB, File

MAX_LINE = 16 * MB
_LINE_END = re.compile(r"\r\n|\r|\n")
_ITEM_START = re.compile(r"[^\s,]")
_DECODER = json.JSONDecoder()
_LAYOUT = 'A work looks like {"id": "w1", "title": "…", "members": [{"id": "p1", "name": "…"}]}.'


def read_json_works(file: File, draft: NetworkDraft) -> None:
    chunks = file.text(draft.options.encoding)
    first = next(chunks, "")
    if not first:
        raise BadInput(f"{file.name} is empty. Export it again.")
    unit, parse = ("record", _array_items) if first.lstrip()[:1] == "[" else ("line", _line_items)
    for number, record in parse(file, chain([first], chunks)):
        try:
            draft.works.add(_work(record, draft))
        except BadInput as error:
            raise BadInput(f"{file.name}, {unit} {number}: {error}") from None


def _line_items(file: File, chunks: Iterator[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(_lines(file, chunks), 1):
        if line and not line.isspace():
            try:
                yield number, orjson.loads(line)
            except orjson.JSONDecodeError as error:
                raise BadInput(
                    f"{file.name}, line {number}, column {error.colno}: not valid JSON "
                    f"({error.msg}). Put one whole work on each line."
                ) from None


def _lines(file: File, chunks: Iterator[str]) -> Iterator[str]:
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


def _array_items(file: File, chunks: Iterator[str]) -> Iterator[tuple[int, Any]]:
    """One record at a time. ijson would do this, but its memory grows as the square of nesting."""
    text, start, number = next(chunks).lstrip()[1:], 0, 1
    while True:
        start = len(text) if (found := _ITEM_START.search(text, start)) is None else found.start()
        if text.startswith("]", start):
            if any(rest.strip() for rest in chain([text[start + 1 :]], chunks)):
                raise BadInput(f"{file.name} goes on after its array ends. Keep one array a file.")
            return
        try:
            end = _DECODER.raw_decode(text, start)[1]
            record = orjson.loads(text[start:end])
        except (ValueError, RecursionError) as error:
            # The record may only be cut off at the end of this chunk.
            more = next(chunks, "") if len(text) - start <= MAX_LINE else ""
            if not more:
                raise BadInput(
                    f"{file.name}, record {number}: not valid JSON "
                    f"({getattr(error, 'msg', 'nested too deeply')}). Mend it or export again."
                ) from None
            text, start = text[start:] + more, 0
        else:
            yield number, record
            start, number = end, number + 1


def _work(record: Any, draft: NetworkDraft) -> Work:
    if not isinstance(record, dict):
        raise BadInput(f"this is not a JSON object. {_LAYOUT}")
    fields = _by_key(record)
    work_id = _text(fields.get("id", fields.get("_id")), "id")
    if not work_id:
        raise BadInput(f'the work has no "id". {_LAYOUT}')
    members = fields.get("members", fields.get("authors")) or []
    if not isinstance(members, list):
        raise BadInput(f'"members" is not a list. {_LAYOUT}')
    when = _text(fields.get("date") or fields.get("year"), "year")
    day, link = parse_date(when, draft.options.date_format), _link(fields)
    named = [
        (person, each)
        for each in map(_member_fields, members)
        if (person := _member(each, work_id, draft))
    ]
    own = [each for _, each in named] * any(
        each.keys() & {"text", "link", "date"} for _, each in named
    )
    days = [
        parse_date(_text(each.get("date"), "date"), draft.options.date_format) or day
        for each in own
    ]
    return Work(
        id=work_id,
        members=[person for person, _ in named],
        member_days=days or None,
        member_texts=[_prose(each.get("text"), "text") for each in own],
        member_links=list(map(_link, own)),
        link=link,
        title=_text(fields.get("title"), "title"),
        text=_abstract(fields),
        tags=_tags(fields.get("tags") or fields.get("fos") or fields.get("keywords") or []),
        day=day,
    )


def _by_key(record: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in record.items()}


def _text(value: Any, field: str) -> str:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, bool | list | dict):
        raise BadInput(f'"{field}" must be text or a number, not {str(value)[:40]}.')
    if isinstance(value, float) and abs(value) >= 2**53:
        raise BadInput(f'"{field}" is a number too long to read exactly. Put it in quotes.')
    return "" if value is None else str(value).removesuffix(".0")


def _prose(value: Any, field: str) -> str:
    return value if isinstance(value, str) else _text(value, field)


def _link(fields: dict[str, Any]) -> str:
    """AMiner gives a list of them, or a DOI."""
    link = fields.get("link") or fields.get("url")
    link = _text(link[0] if isinstance(link, list) else link, "link")
    doi = fields.get("doi")
    return link or (
        f"https://doi.org/{doi}" if isinstance(doi, str) and doi.startswith("10.") else ""
    )


def _member_fields(member: Any) -> dict[str, Any]:
    if not isinstance(member, dict):
        return {"id": member}
    return member if member.keys() == {"id", "name"} else _by_key(member)


def _member(member: dict[str, Any], work_id: str, draft: NetworkDraft) -> str:
    name = _text(member.get("name"), "name")
    person = _text(member.get("id", member.get("_id")), "id") or name
    if person:
        draft.meet(person, name)
    else:
        draft.report.drop("members of works", "neither id nor name", examples=[work_id])
    return person


def _tags(tags: Any) -> list[str]:
    if isinstance(tags, str):
        return split_list(tags)
    if not isinstance(tags, list):
        raise BadInput('"tags" is not a list. Write it as ["sql", "python"].')
    return [_text(tag.get("name") if isinstance(tag, dict) else tag, "tags") for tag in tags]


def _abstract(fields: dict[str, Any]) -> str:
    abstract = fields.get("abstract", fields.get("text"))
    if abstract is not None or not fields.get("indexed_abstract"):
        return _prose(abstract, "abstract")
    try:
        index = fields["indexed_abstract"]["InvertedIndex"]
        placed = sorted((place, word) for word, places in index.items() for place in places)
    except (TypeError, KeyError, AttributeError):
        raise BadInput('"indexed_abstract" is not in AMiner\'s layout. Remove it.') from None
    return " ".join(word for _, word in placed)
