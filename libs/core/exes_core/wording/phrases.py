"""Numbers, people, edits and features as parts of sentences."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from exes_client.schemas.common import Person, Provenance, QuerySkill, Range, Wanted, WorkInfo
from exes_client.schemas.explanations import Explanation
from exes_core.levels import LEVEL
from exes_core.wording.typed import join_commas

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


class Names(dict[str, str]):
    """Names by id. Someone whom a result does not name stays unnamed."""

    def __init__(self, people: Iterable[Person], works: Iterable[WorkInfo] = ()) -> None:
        super().__init__((person.person, person.name) for person in people)
        self._titles = {each.work: each.title for each in works}
        self.unit: str | None = None
        self.usual_level: str | float | None = None
        self.levels: dict[tuple[str, str], str | float | None] = {}
        """By person and skill, as things stand."""

    @classmethod
    def of(cls, result: Explanation) -> Self:
        names = cls(result.people, result.works or ())
        names.unit, names.usual_level = result.unit, result.usual_level
        names.levels = {(each.person, each.skill): each.level for each in result.levels or ()}
        return names

    def title(self, work: str) -> str:
        return shortened(self._titles.get(work) or work)

    def __missing__(self, person: str) -> str:
        return "a colleague"


def printable(text: str) -> str:
    """Without the characters that drive a terminal, reverse a line or are illegal in XML."""
    return _CONTROL.sub("\ufffd", text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], word: str = "and", most: int = 5) -> str:
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{round(value, 9) + 0.0:.3g}"


def signed(value: float) -> str:
    return f"{'+' if round(value, 9) > 0 else ''}{number(value)}"


def percent(share: float) -> str:
    """Never rounded to all or to none."""
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def level_phrase(level: str | float) -> str:
    return level if isinstance(level, str) else f"{level:g}"


def amount(level: str | float, unit: str | None) -> str:
    """A level in its own unit."""
    if isinstance(level, str):
        return level
    if unit in (None, LEVEL) or level % 1:
        return f"level {number(level)}"
    return counted(int(level), unit or "")


def holding(skill: str, level: str | float | None, unit: str | None) -> str:
    """What someone has, as in "They have …"."""
    if level is None or unit is None:
        return quote(skill)
    if unit == LEVEL:
        return f"{quote(skill)} at {amount(level, unit)}{' level' * isinstance(level, str)}"
    return f"{amount(level, unit)} on {quote(skill)}"


def from_to(before: str | float, after: str | float, unit: str | None) -> str:
    return f"from {amount(before, unit)} to {bare(after)}"


def bare(level: str | float) -> str:
    """After another level has given the unit."""
    return level if isinstance(level, str) else number(level)


def quote(skill: str) -> str:
    return f"“{skill}”"


def shortened(text: str, most: int = 120) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[:most].rpartition(' ')[0] or text[:most]}…"


def wanted_phrase(wanted: Wanted) -> str:
    """What a filter allows."""
    if not isinstance(wanted, Range):
        return listed([*map(str, wanted if isinstance(wanted, list) else [wanted])], "or")
    if wanted.most is None:
        return f"{wanted.least} or above"
    return f"up to {wanted.most}" if wanted.least is None else f"{wanted.least} to {wanted.most}"


def query_phrase(query: Sequence[str | QuerySkill]) -> str:
    """As it would be typed."""
    return join_commas([item if isinstance(item, str) else _keyword(item) for item in query])


def _keyword(item: QuerySkill) -> str:
    least = "" if item.least_level is None else f">={level_phrase(item.least_level)}"
    weight = f"{item.weight:f}".rstrip("0").rstrip(".")
    return item.skill + least + ("" if item.weight == 1 else f"^{weight}")


def place(result: Explanation) -> str:
    return place_phrase(None if result.forms_teams else result.k)


def place_phrase(k: int | None) -> str:
    """None for a team."""
    return "on the team" if k is None else "in first place" if k == 1 else f"in the top {k}"


def at_rank(rank: int | None, k: int | None = None) -> str:
    return "" if rank is None or rank == k == 1 else f", at rank {rank:,}"


def move_phrases(joins: Sequence[str], leaves: Sequence[str], names: Names) -> list[str]:
    return [
        f"{listed([names[person] for person in people])} {verb}{'s' * (len(people) == 1)}"
        for people, verb in ((joins, "join"), (leaves, "leave"))
        if people
    ]


class Sentence(NamedTuple):
    code: str
    text: str


def tie_breaker(result: Provenance) -> str:
    return "the order of the first pass" if result.reranks else "the order of IDs"


def work_noun(unit: str | None) -> str:
    return "work" if unit in (None, LEVEL) else str(unit)
