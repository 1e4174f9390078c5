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
    """Read DBLP's XML. Aliases are merged last, since a home page may follow its person's works."""
    meant: dict[str, str] = {}
    pools: list[str] = []
    for record in records(file):
        if record.tag in ("www", "person"):
            draft.report.drop("records", "home pages, not works", examples=[record.get("key", "")])
            personal = record.tag == "person" or record.get("key", "").startswith("homepages/")
            if personal and (names := _authors(record)):
                meant |= dict.fromkeys(names[1:], names[0])
                pools += names[:1] * ("disambiguation" in record.get("publtype", ""))
            continue
        if record.find("author") is None and record.get("key"):
            draft.report.drop(
                "records", "no authors, as in an edited volume", examples=[record.get("key")]
            )
            continue
        try:
            draft.works.add(_work(record, draft))
        except BadInput as error:
            raise BadInput(f"{file.name}, line {record.sourceline}: {error}") from None
    draft.merge_people(meant)
    for person in set(meant.values()):
        draft.meet(person, _NAMESAKE.sub("", person))
    pools = [name for name in pools if name in draft.people]
    draft.removed += map(draft.people.__getitem__, pools)
    draft.report.left_out.update(zip(pools, pools, strict=True))
    draft.report.drop("people", "a name under which DBLP pools several people", len(pools), pools)


def _authors(record: Element) -> list[str]:
    return [author for element in record.iterfind("author") if (author := text_of(element))]


def _work(record: Element, draft: NetworkDraft) -> Work:
    if not record.get("key"):
        raise BadInput("the record has no key. Use the XML as DBLP publishes it.")
    authors = _authors(record)
    for author in authors:
        draft.meet(author, _NAMESAKE.sub("", author))
    return Work(
        id=record.get("key"),
        members=authors,
        title=text_of(record.find("title")),
        link=text_of(record.find("ee")),
        day=parse_date(text_of(record.find("year"))),
    )
