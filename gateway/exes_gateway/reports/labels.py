"""Labels for a result: its search, its file name, and unambiguous names for its people."""

import re
from collections import Counter
from collections.abc import Sequence

from exes_client.schemas.common import Person
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.search import SearchResult
from exes_client.schemas.teams import TeamResult
from exes_core.wording.phrases import Names, query_phrase, shortened, wanted_phrase
from exes_gateway.reports.figures import Result
from exes_platform.name_search import folded, name_key

_LONGEST_STEM = 80


def wanted_in(result: Result) -> str:
    """The query's skills and text, as one phrase."""
    text = shortened(result.text or ", ".join(result.skills_from_text or []))
    return " · ".join(filter(None, [query_phrase(result.query or []), text]))


def search_phrase(result: Result) -> str:
    filters = (f"{name} {wanted_phrase(each)}" for name, each in (result.filters or {}).items())
    return " · ".join(filter(None, [wanted_in(result), *filters, _extent(result)]))


def _extent(result: Result) -> str:
    if isinstance(result, SearchResult) or (
        isinstance(result, Explanation) and not result.forms_teams
    ):
        return f"top {result.k}"
    leader = Names(_people_in(result)).get(result.leader or "")
    return f"team led by {leader}" if leader else "team"


def file_stem(result: Result, topic: str) -> str:
    """Letters, digits and hyphens only."""
    people = []
    if isinstance(result, Explanation):
        people = [result.name, result.versus.name if result.versus else None]
    parts = " ".join(filter(None, ["exes", topic, *people, wanted_in(result)]))
    return "-".join(re.findall(r"[^\W_]+", folded(parts)))[:_LONGEST_STEM].rstrip("-")


def told_apart(result: Result) -> Result:
    """Append ids to the names of people in the result who share a name."""
    names = Names(_people_in(result))
    if not (shared := namesakes_in(names)):
        return result
    result = result.model_copy(deep=True)
    for each in _people_in(result):
        each.name = shared.get(each.person, each.name)
    if isinstance(result, Explanation):
        result.name = shared.get(result.person or "", result.name)
    return result


def namesakes_in(names: dict[str, str]) -> dict[str, str]:
    """Map the id of each person who shares a name to "name (id)"."""
    counts = Counter(map(name_key, names.values()))
    return {id: f"{name} ({id})" for id, name in names.items() if counts[name_key(name)] > 1}


def _people_in(result: Result) -> Sequence[Person]:
    if isinstance(result, SearchResult):
        return result.results
    if isinstance(result, TeamResult):
        return [*result.members, *(each for link in result.links for each in link.through)]
    return [*result.people, *filter(None, [result.versus])]
