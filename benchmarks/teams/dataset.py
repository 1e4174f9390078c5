"""The paper's data set, made from ACL: the most active authors, with title n-grams as skills."""

import gzip
import json
from collections import Counter
from datetime import date
from pathlib import Path

from exes_client.schemas.imports import ImportOptions
from exes_core.network import Network
from exes_ingest.building import Work
from exes_ingest.building.words import words_of
from tests.support.building import network_from_works

EXPERTS, SKILLS = 2470, 2000


def active_authors(data: Path) -> Network:
    """Every n-gram goes in as a tag, so each fold chooses its own 2,000 from its own works."""
    with gzip.open(data / "acl" / "works.jsonl.gz") as lines:
        papers = [json.loads(line) for line in lines]
    for paper in papers:
        paper["members"] = sorted({member["id"] for member in paper["members"]})
    activity = Counter(member for paper in papers for member in paper["members"])
    experts = {member for member, _ in activity.most_common(EXPERTS)}
    works = (
        Work(paper["id"], members, tags=grams, day=date(int(paper["year"]), 1, 1))
        for paper in papers
        if (members := [member for member in paper["members"] if member in experts])
        and (grams := _grams(paper["title"]))
    )
    return network_from_works(works, ImportOptions(max_tags=SKILLS, keep_bots=True))


def _grams(title: str) -> list[str]:
    stems = [stem for chunk in title.split() for _, stem in words_of(chunk)]
    runs = (stems[i : i + n] for n in (1, 2, 3) for i in range(len(stems) - n + 1))
    return list(dict.fromkeys(map(" ".join, runs)))
