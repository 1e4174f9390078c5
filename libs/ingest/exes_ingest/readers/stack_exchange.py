"""A Stack Exchange dump: an answered question is a work, and its answerers are the members."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import date

from exes_client.errors import BadInput
from exes_core.cleaning import clean
from exes_ingest.building.dates import parse_date
from exes_ingest.building.draft import NetworkDraft, Work
from exes_ingest.readers.files import File
from exes_ingest.readers.xml_stream import Element, records

OTHER_PARTS = {"badges", "comments", "posthistory", "postlinks", "tags", "votes"}
_QUESTION, _ANSWER = "1", "2"
_TAG = re.compile(r"[^<>|]+")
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
    answers: defaultdict[str, list[tuple[str, date | None]]] = defaultdict(list)
    for row in records(file):
        post, kind, owner = row.get("Id", ""), row.get("PostTypeId"), row.get("OwnerUserId", "")
        if kind not in (_QUESTION, _ANSWER):
            draft.report.drop("posts", "neither question nor answer", examples=[post])
            continue
        owned = bool(owner) and not owner.startswith("-")
        if owned:
            # Askers are people too: a platform excludes them by id, and they may ask why.
            draft.list_people([owner], [""])
        if kind == _QUESTION:
            tags = _TAG.findall(clean(row.get("Tags", "")))
            title = clean(row.get("Title", ""))
            questions[post] = Work(post, (), title, tags=tags, day=_day(file, row))
        elif owned:
            answers[row.get("ParentId", "")].append((owner, _day(file, row)))
        else:
            draft.report.drop("answers", _SYSTEM_ACCOUNT if owner else "no owner", examples=[post])
    for post, question in questions.items():
        if post in answers:
            members, days = zip(*answers.pop(post), strict=True)
            draft.works.add(replace(question, members=members, member_days=days))
        else:
            draft.report.drop("questions", "no answer with an owner", examples=[post])
    orphans = sum(map(len, answers.values()))
    draft.report.drop("answers", "their question is not in the dump", orphans, answers)


def _day(file: File, row: Element) -> date | None:
    try:
        return parse_date(row.get("CreationDate", "")[:10])
    except BadInput as error:
        raise BadInput(f"{file.name}, line {row.sourceline}: {error}") from None
