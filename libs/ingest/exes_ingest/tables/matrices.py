"""Which columns of a table are skills, each holding everyone's level in it."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import median

import numpy as np

from exes_client.errors import quoted
from exes_ingest.cells.labels import SPREADSHEET_ERROR, label_key
from exes_ingest.cells.levels import CIRCLES, HIGHEST_USUAL, Levels, Meaning
from exes_ingest.doubts import Choice, listing, unsure
from exes_ingest.tables.headers import header_key, usual_role
from exes_ingest.tables.skill_words import is_known_skill, sounds_like_skill
from exes_ingest.tables.table import Column, Table

SKILL_TOPIC = re.compile(r"skill|competenc|matrix", re.IGNORECASE)
SENSITIVE = re.compile(
    r"(is|has|on)?(disab(led|ility|ilities)|(trade)?union(member(ship)?)?|\w*leave|pregnan\w+|sick\w*"
    r"|veteran|married|marital|children|dependents|religio(n|us)|ethnic(ity|group)?|race|gender(identity)?|sex(ual)?|(fe)?male"
    r"|nationality|citizen(ship)?|visa|smoker|vaccinated|lgbt\w*|criminalrecord|salary|pay|bonus"
    r"|age|dob|dateofbirth|birth\w*|ssn|password)(status|flag)?"
)
# Columns that hold small numbers or yes and no, yet say nothing of a skill.
_STAFF_FIELD = re.compile(
    r"(job|pay)?(grade|band|level)|fte|floor|tenure|seniority|rank|(is)?(active|remote|manager)"
    r"|(years?|yrs|months|hours)\w*|\w*(years|hours)|experience|allocation|availab(le|ility)(from|date|pct)?|status"
    r"|total(score|points|skills|count)?|\w+total|target|required|gap|sum|average|avg|mean|count|no|nr|number|row|index|(unnamed|column)\d*"
    r"|team|department|dept|office|location|site|role|notes?|comments?|remarks?|performance(rating|score|review|level)?"
    r"|(manager|team|dept)id|priority|"
)
_ID_SUFFIX = re.compile(r"(?:[ _-](?i:id)|[a-z]I[dD])$")
_MEASURE = re.compile(
    r"satisf|engagement|balance|score|rating|count$|num(ber)?of|days|visits|votes|cited|^q\d+$"
)
_WORDED = {"proficiency", "low to high", "seniority"}
_JUDGED_ROWS = 500
_TOP_OF_A_SCALE = 10


@dataclass(frozen=True)
class _Graded:
    """A column that appears to hold levels."""

    number: int
    header: str
    scales: frozenset[str]
    weights: np.ndarray
    """The weights in its first `_JUDGED_ROWS` rows."""

    @property
    def held(self) -> np.ndarray:
        return np.asarray(self.weights[self.weights > 0])


def is_staff_field(header: str) -> bool:
    key = header_key(header)
    return bool(
        _STAFF_FIELD.fullmatch(key) or SENSITIVE.fullmatch(key) or _ID_SUFFIX.search(header)
    )


def sounds_sensitive(header: str) -> bool:
    """Looser than `SENSITIVE`, for where a false alarm costs nothing."""
    words = [header_key(header), *re.findall("[a-z]+", header.lower())]
    return any(map(SENSITIVE.fullmatch, words))


def holds_levels(column: Column, levels: Levels) -> bool:
    """Whether half the filled cells are levels, so a typo raises instead of hiding the column."""

    def fits(cell: str) -> object:
        return levels.is_usual(cell) or label_key(cell) in CIRCLES or SPREADSHEET_ERROR.match(cell)

    return not is_staff_field(column.header) and column.share(fits) >= 0.5


def skill_columns(table: Table, free: list[int], levels: Levels) -> dict[int, str]:
    """Map each free column of levels to why it is not a skill, or to '' if it is one."""
    graded = [
        _graded(n, table.columns[n], levels) for n in free if holds_levels(table.columns[n], levels)
    ]
    named = bool(SKILL_TOPIC.search(table.topic)) or table.transposed
    if not graded:
        return {}
    if len(graded) == 1 and not named:
        # One column of small numbers in a list of staff is more likely a cohort than a skill.
        (only,) = graded
        sure = "proficiency" in only.scales or is_known_skill(only.header)
        return {only.number: "" if sure else "the only column of levels"}
    scales = _usual_scales(table, graded)
    odd = {
        each.number: f"{_kinds(each.scales)} among {_kinds(scales)}"
        for each in graded
        if each.scales and each.scales.isdisjoint(scales)
    }
    if scales == {"numbers"}:
        odd |= _odd_numbers([each for each in graded if each.number not in odd])
    skills = [each for each in graded if each.number not in odd]
    if not named and not _is_matrix(table, free, skills, scales):
        headers = [each.header for each in skills]
        raise unsure(
            f"{table.label} has columns of {_kinds(scales)}, such as {quoted(headers[:3])}, and "
            "nothing shows that they are skills.",
            [
                Choice(listing("--skill-columns", headers), "they are skills"),
                Choice(listing("--ignore-columns", (c.header for c in graded)), "they are not"),
            ],
        )
    return {each.number: odd.get(each.number, "") for each in graded}


def _graded(number: int, column: Column, levels: Levels) -> _Graded:
    def meaning(cell: str) -> Meaning:
        found = levels.meaning(cell) or Meaning(0, "ticks" if label_key(cell) in CIRCLES else "")
        return found if found.weight <= HIGHEST_USUAL else found._replace(scale="numbers")

    meanings = list(map(meaning, column.values))
    # Ignore the scales of zero weights: in a column with Expert, No just means not held.
    scales = {each.scale for each in meanings if each.weight} or {each.scale for each in meanings}
    weights = np.array([each.weight for each in meanings])[column.codes[:_JUDGED_ROWS]]
    return _Graded(number, column.header, frozenset(scales - {""}), weights)


def _kinds(scales: frozenset[str]) -> str:
    return "named levels" if "proficiency" in scales else min(scales, default="numbers")


def _usual_scales(table: Table, graded: list[_Graded]) -> frozenset[str]:
    """The scale that most columns use. Word scales that share a column count as one."""
    mixed = frozenset().union(*(words for c in graded if len(words := c.scales & _WORDED) > 1))
    families = {
        mixed if scale in mixed else frozenset([scale]) for c in graded for scale in c.scales
    }
    uses = Counter({f: sum(not f.isdisjoint(c.scales) for c in graded) for f in families})
    ranked = sorted(uses, key=lambda f: (-uses[f], "proficiency" not in f, sorted(f)))
    if not ranked:
        return frozenset(["numbers"])
    first = ranked[0]
    outside = [c for c in graded if c.scales and first.isdisjoint(c.scales)]
    if "proficiency" in first and all("numbers" not in c.scales for c in outside):
        return first
    if uses[first] >= 2 * len(outside) and all("proficiency" not in c.scales for c in outside[1:]):
        return first
    groups = {f: [c.header for c in graded if not f.isdisjoint(c.scales)] for f in ranked[:3]}
    raise unsure(
        f"{table.label} has columns of different kinds, and any of them could be skills.",
        [
            *(
                Choice(listing("--skill-columns", headers), f"only those of {_kinds(family)}")
                for family, headers in groups.items()
            ),
            Choice(listing("--skill-columns", (c.header for c in graded)), "all of them"),
        ],
    )


def _odd_numbers(graded: list[_Graded]) -> dict[int, str]:
    odd: dict[int, str] = {}
    # Totals come last. Exclude each one found, or it would spoil the sums for the next.
    for last in range(2, len(graded))[-3:]:
        if _sums_up(
            graded[last].weights,
            np.array([c.weights for c in graded[:last] if c.number not in odd]),
        ):
            odd[graded[last].number] = "a total of the others"
    rest = [each for each in graded if each.number not in odd and len(each.held)]
    if len(rest) > 2 and _sums_up(rest[0].weights, np.array([c.weights for c in rest[1:]])):
        odd[rest.pop(0).number] = "a total of the others"
    tops = sorted(each.held.max() for each in rest)
    if len(rest) > 2 and (top := tops[(2 * len(tops) - 1) // 3]) <= _TOP_OF_A_SCALE:
        for each in rest:
            if np.median(each.held) > max(2 * top, 5):
                odd[each.number] = "numbers on another scale"
            elif (
                median(tops) >= 3
                and len(each.weights) > len(each.held) >= 10
                and set(each.held) == {1}
            ):
                odd[each.number] = "only 0 and 1, among levels"
    return {
        c.number: odd[c.number] for c in graded if c.number in odd and not is_known_skill(c.header)
    }


def _sums_up(column: np.ndarray, others: np.ndarray) -> bool:
    """Whether the column is a sum, count or mean of the others, beyond likely coincidence."""
    sums, held = others.sum(0), np.count_nonzero(others, 0)
    if np.count_nonzero(column) < 3 or len(set(column)) < 2 or held.max() < 2:
        return False
    many = len(column) >= 8
    if np.allclose(column, sums):
        return many or column.max() > max(others.max(), 5)
    if many and np.array_equal(column, held):
        return True
    means = (sums / len(others), sums / np.maximum(held, 1))
    return bool((column % 1).any()) and any(np.allclose(column, m, 0, 0.051) for m in means)


def _is_matrix(
    table: Table, free: list[int], skills: list[_Graded], scales: frozenset[str]
) -> bool:
    headers = [each.header for each in skills]
    if "proficiency" in scales or 3 * sum(map(is_known_skill, headers)) >= len(headers):
        return True
    if scales == {"yes and no"} or any(_MEASURE.search(header_key(each)) for each in headers):
        return False
    if "ticks" not in scales and 4 * sum(map(sounds_like_skill, headers)) < len(headers):
        return False
    # It must also be shaped like a matrix: few other columns, and one short scale.
    others = [
        column
        for column in map(table.columns.__getitem__, free)
        if column.filled.any()
        and not is_staff_field(column.header)
        and not usual_role(column.header)
    ]
    top = max(each.weights.max() for each in skills)
    return 3 * len(skills) >= 2 * len(others) and (1 < top <= _TOP_OF_A_SCALE or "ticks" in scales)
