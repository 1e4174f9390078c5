"""A Stack Exchange dump: an answered question is a work, and its answerers are the members."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import date

import lxml.etree

from exes_client.errors import BadInput
from exes_core.cleaning import clean
from exes_ingest.building.draft import NetworkDraft, Work
from exes_ingest.cells.dates import parse_date
from exes_ingest.readers.files import File
from exes_ingest.readers.xml_stream import Element, records

OTHER_FILES = {
    f"{part}.xml" for part in ("Badges", "Comments", "PostHistory", "PostLinks", "Tags", "Votes")
}
OTHER_PARTS = {name.removesuffix(".xml").lower() for name in OTHER_FILES}
NOT_NEEDED = "not needed from a Stack Exchange dump"
_QUESTION, _ANSWER = "1", "2"
_TAG = re.compile(r"[^<>|]+")
_SITE = re.compile(r"[a-z0-9.-]+\.(com|net)")
_SYSTEM_ACCOUNT = "the site's own account"


def read_users(file: File, draft: NetworkDraft) -> None:
    for row in records(file):
        user = row.get("Id", "")
        if user.startswith("-"):
            draft.report.drop("people", _SYSTEM_ACCOUNT, examples=[user])
        elif user:
            draft.list_people([user], [clean(row.get("DisplayName", ""))])


def read_posts(file: File, draft: NetworkDraft) -> None:
    questions: dict[str, Work] = {}
    answers: defaultdict[str, list[tuple[str, date | None, str, str]]] = defaultdict(list)
    # A dump does not name its site, but it is downloaded under the site's name.
    site = _SITE.fullmatch(file.source)
    link_format = draft.options.link_format or (f"https://{site[0]}/q/{{id}}" if site else "")
    if not link_format:
        draft.report.notes.append("The posts have no links. Add --link-format https://SITE/q/{id}.")
    for row in records(file):
        post, kind, owner = row.get("Id", ""), row.get("PostTypeId"), row.get("OwnerUserId", "")
        if kind not in (_QUESTION, _ANSWER):
            draft.report.drop("posts", "neither question nor answer", examples=[post])
            continue
        owned = bool(owner) and not owner.startswith("-")
        link = link_format.replace("{id}", post)
        if owned:
            # Askers are people too: a platform excludes them by id, and they may ask why.
            draft.list_people([owner], [""])
        if kind == _QUESTION:
            tags = _TAG.findall(clean(row.get("Tags", "")))
            title = clean(row.get("Title", ""))
            question = Work(post, (), title, _body(row), tags, _day(file, row), link=link)
            questions[post] = replace(question, writer=owner if owned else None)
        elif owned:
            answers[row.get("ParentId", "")].append((owner, _day(file, row), _body(row), link))
        else:
            draft.report.drop("answers", _SYSTEM_ACCOUNT if owner else "no owner", examples=[post])
    for post, question in questions.items():
        if post in answers:
            members, days, texts, links = zip(*answers.pop(post), strict=True)
            draft.works.add(
                replace(
                    question,
                    members=members,
                    member_days=days,
                    member_texts=texts,
                    member_links=links,
                )
            )
        else:
            draft.report.drop("questions", "no answer with an owner", examples=[post])
    orphans = sum(map(len, answers.values()))
    draft.report.drop("answers", "their question is not in the dump", orphans, answers)


def _body(row: Element) -> str:
    """The words of its HTML."""
    page = lxml.etree.HTML(row.get("Body", "") + "<p>")
    return "".join(page.itertext()).strip()


def _day(file: File, row: Element) -> date | None:
    try:
        return parse_date(row.get("CreationDate", "")[:10])
    except BadInput as error:
        raise BadInput(f"{file.name}, line {row.sourceline}: {error}") from None
