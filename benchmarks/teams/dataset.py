"""The paper's data set, made from ACL, and wider and sparser ones from ACL and GitHub.

Every n-gram or topic goes in as a tag, so each fold chooses its skills from its own works.
"""

import gzip
import json
from collections import Counter
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from exes_client.schemas.imports import ImportOptions
from exes_core.network import Network
from exes_ingest.building import Work
from exes_ingest.building.words import words_of
from tests.support.building import network_from_works


def acl(data: Path, skills: int, experts: int | None = None, min_works: int = 0) -> Network:
    """The most active authors, with the commonest n-grams of the titles as skills."""
    papers = _read(data / "acl")
    activity = Counter(member for paper in papers for member in paper["members"])
    kept = {member for member, works in activity.most_common(experts) if works >= min_works}
    works = (
        Work(paper["id"], members, tags=grams, day=date(int(paper["year"]), 1, 1))
        for paper in papers
        if (members := [member for member in paper["members"] if member in kept])
        and (grams := _grams(paper["title"]))
    )
    return network_from_works(works, ImportOptions(max_tags=skills, keep_bots=True))


def github(data: Path, min_works: int = 0) -> Network:
    """The contributors to repositories with topics, less the bots. Every topic is a skill."""
    works = (
        Work(each["id"], each["members"], tags=each["tags"])
        for each in _read(data / "github")
        if each["members"] and each["tags"]
    )
    return network_from_works(works, ImportOptions(min_works=min_works))


active_authors = partial(acl, skills=2000, experts=2470)
WIDE: dict[str, Callable[[Path], Network]] = {
    "acl-all": partial(acl, skills=25_000),
    "acl-4": partial(acl, skills=25_000, min_works=4),
    "github-all": github,
    "github-2": partial(github, min_works=2),
}
"""A number is the fewest works that a person has."""


def _read(folder: Path) -> list[dict]:
    with gzip.open(folder / "works.jsonl.gz") as lines:
        works = [json.loads(line) for line in lines]
    return [work | {"members": sorted({each["id"] for each in work["members"]})} for work in works]


def _grams(title: str) -> list[str]:
    stems = [stem for chunk in title.split() for _, stem in words_of(chunk)]
    runs = (stems[i : i + n] for n in (1, 2, 3) for i in range(len(stems) - n + 1))
    return list(dict.fromkeys(map(" ".join, runs)))
