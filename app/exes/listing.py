"""Page through a network's skills and people."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import islice

from exes_client.schemas.catalogue import PageRequest, PeoplePage, SkillInfo, SkillPage
from exes_core.network import Network, skill_key
from exes_core.resolving import describe_person


def skill_page(network: Network, page: PageRequest) -> SkillPage:
    names, holders = network.skill_names, network.holders.indptr
    start = bisect_right(names, skill_key(page.after), key=skill_key) if page.after else 0
    rows, more = _rows(page, start, len(names), map(skill_key, names))
    skills = [SkillInfo(name=names[row], people=holders[row + 1] - holders[row]) for row in rows]
    return SkillPage(skills=skills, next=skills[-1].name if more else None)


def people_page(network: Network, page: PageRequest) -> PeoplePage:
    start = bisect_right(network.person_ids, page.after) if page.after else 0

    def labels() -> Iterable[str]:
        for person_id, name in zip(network.person_ids, network.person_names, strict=True):
            yield f"{person_id}\n{name}".casefold()

    rows, more = _rows(page, start, network.n_people, labels())
    people = [describe_person(network, row) for row in rows]
    return PeoplePage(people=people, next=people[-1].person if more else None)


def _rows(
    page: PageRequest, start: int, count: int, labels: Iterable[str]
) -> tuple[list[int], bool]:
    """The page's row numbers, and whether more follow."""
    matching: Iterable[int] = range(start, count)
    if page.contains:
        wanted = skill_key(page.contains)
        matching = (row for row, label in islice(enumerate(labels), start, None) if wanted in label)
    rows = list(islice(matching, page.limit + 1))
    return rows[: page.limit], len(rows) > page.limit
