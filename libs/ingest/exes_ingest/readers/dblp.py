"""DBLP's XML: publications are works, and their authors are people."""

import re

from exes_client.errors import BadInput
from exes_ingest.building.draft import NetworkDraft, Work
from exes_ingest.cells.dates import parse_date
from exes_ingest.readers.files import File
from exes_ingest.readers.xml_stream import Element, records, text_of

# DBLP tells namesakes apart by a number, which belongs in the id but not in the name.
_NAMESAKE = re.compile(r" \d{4}$")


def read_dblp(file: File, draft: NetworkDraft) -> None:
    for record in records(file):
        if record.tag in ("www", "person"):
            draft.report.drop("records", "home pages, not works", examples=[record.get("key", "")])
            continue
        try:
            draft.works.add(_work(record, draft))
        except BadInput as error:
            raise BadInput(f"{file.name}, line {record.sourceline}: {error}") from None


def _work(record: Element, draft: NetworkDraft) -> Work:
    if not record.get("key"):
        raise BadInput("the record has no key. Use the XML as DBLP publishes it.")
    authors = [author for element in record.iterfind("author") if (author := text_of(element))]
    for author in authors:
        draft.meet(author, _NAMESAKE.sub("", author))
    return Work(
        id=record.get("key"),
        members=authors,
        title=text_of(record.find("title")),
        link=text_of(record.find("ee")),
        day=parse_date(text_of(record.find("year"))),
    )
