"""Works as JSON, in the plain layout or those of AMiner, OpenAlex and Semantic Scholar."""

from collections.abc import Iterator
from typing import Any

from exes_client.errors import BadInput, quoted
from exes_core.cleaning import clean
from exes_ingest.building.draft import NetworkDraft, Work, id_from_content
from exes_ingest.cells.dates import parse_date
from exes_ingest.cells.lists import split_list
from exes_ingest.readers.files import File
from exes_ingest.readers.json_records import json_records

_LAYOUT = 'A work looks like {"id": "w1", "title": "…", "members": [{"id": "p1", "name": "…"}]}.'
_MEMBERS = ("members", "authors", "authorships")
_WRAPPERS = ("works", "results", "data", "items", "papers", "records")


def read_json_works(file: File, draft: NetworkDraft) -> None:
    before, keys = len(draft.works), list[str]()
    for place, wrapped in json_records(file, draft.options.encoding):
        try:
            for fields in _unwrapped(wrapped):
                keys = keys or list(fields)
                draft.works.add(_work(fields, draft))
        except BadInput as error:
            raise BadInput(f"{place}: {error}") from None
    if keys and len(draft.works) == before and set(keys).isdisjoint(_MEMBERS):
        raise BadInput(
            f"{file.name} has no works with members. They are read from {quoted(_MEMBERS)}, and "
            f"its first record has {quoted(key[:40] for key in keys[:20])}. {_LAYOUT} "
            "Give a list of people as a table, and a graph as GraphML or GEXF."
        )


def _unwrapped(record: Any) -> Iterator[dict[str, Any]]:
    """Yield the works in a record, unwrapping an API reply that lists them under a key."""
    if not isinstance(record, dict):
        raise BadInput(f"this is not a JSON object. {_LAYOUT}")
    fields = _by_key(record)
    inner = _first(fields, *_WRAPPERS) if fields.keys().isdisjoint(_MEMBERS) else None
    if isinstance(inner, list) and all(isinstance(each, dict) for each in inner):
        yield from map(_by_key, inner)
    else:
        yield fields


def _first(fields: dict[str, Any], *keys: str) -> Any:
    for key in keys:
        if (value := fields.get(key)) or value == 0:
            return value
    return None


def _work(fields: dict[str, Any], draft: NetworkDraft) -> Work:
    members = _first(fields, *_MEMBERS) or []
    if not isinstance(members, list):
        raise BadInput(f'"members" is not a list. {_LAYOUT}')
    title = _text(fields.get("title"), "title")
    when = _text(_first(fields, "date", "publication_date", "year", "publication_year"), "year")
    work_id = _text(_first(fields, "id", "_id", "paperid"), "id")
    if not work_id and not title and members:
        raise BadInput(f'the work has no "id". {_LAYOUT}')
    work_id = work_id or id_from_content(title, str(members), when, _abstract(fields))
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
        title=title,
        text=_abstract(fields),
        tags=_tags(_first(fields, "tags", "fos", "keywords") or [], draft),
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
    """The work's link. AMiner gives a list of links, or only a DOI."""
    link = fields.get("link") or fields.get("url")
    link = _text(link[0] if isinstance(link, list) else link, "link")
    doi = fields.get("doi")
    doi = doi.removeprefix("https://doi.org/") if isinstance(doi, str) else ""
    return link or (f"https://doi.org/{doi}" if doi.startswith("10.") else "")


def _member_fields(member: Any) -> dict[str, Any]:
    if not isinstance(member, dict):
        return {"id": member}
    if member.keys() == {"id", "name"}:
        return member
    return _by_key(member["author"] if isinstance(member.get("author"), dict) else member)


def _member(member: dict[str, Any], work_id: str, draft: NetworkDraft) -> str:
    name = _text(member.get("name") or member.get("display_name"), "name")
    person = _text(_first(member, "id", "_id", "authorid"), "id") or name
    if person:
        draft.meet(person, name)
    else:
        draft.report.drop("members of works", "neither id nor name", examples=[work_id])
    return person


def _tags(tags: Any, draft: NetworkDraft) -> list[str]:
    if isinstance(tags, str):
        return split_list(tags, draft.options.separator)
    if not isinstance(tags, list):
        raise BadInput('"tags" is not a list. Write it as ["sql", "python"].')
    return [
        _text(_first(tag, "name", "display_name") if isinstance(tag, dict) else tag, "tags")
        for tag in tags
    ]


def _abstract(fields: dict[str, Any]) -> str:
    abstract = fields.get("abstract", fields.get("text"))
    indexed = _first(fields, "indexed_abstract", "abstract_inverted_index")
    if abstract is not None or not indexed:
        return _prose(abstract, "abstract")
    try:
        index = indexed["InvertedIndex"] if "indexed_abstract" in fields else indexed
        placed = sorted((place, word) for word, places in index.items() for place in places)
    except TypeError, KeyError, AttributeError:
        raise BadInput('"indexed_abstract" is not in AMiner\'s layout. Remove it.') from None
    return " ".join(word for _, word in placed)
