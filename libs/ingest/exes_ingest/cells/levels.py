"""What a cell says about how well a skill is held."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from exes_client.errors import BadInput, quoted
from exes_ingest.cells.labels import label_key
from exes_ingest.cells.numbers import Numbers, readings
from exes_ingest.doubts import Choice, unsure

LEAST, MOST = 1e-6, 1e9
HIGHEST_USUAL = 100
_LONGEST = 200

Scale = Literal["proficiency", "low to high", "seniority", "numbers", "yes and no", "ticks", ""]


class Meaning(NamedTuple):
    weight: float
    """0 if the skill is not held."""
    scale: Scale
    """'' if the cell fits any scale."""
    name: str | None = None
    """The level's name, if it has one that the options do not already define."""


def _words(scale: Scale, named: bool, words: Mapping[float, str]) -> dict[str, Meaning]:
    return {
        word: Meaning(weight, scale, word.capitalize() if named else None)
        for weight, listed in words.items()
        for word in listed.split(", ")
    }


_WORDS = {
    **_words("", False, {0: "none, na, n/a, -, –, —, no experience, not applicable"}),
    **_words("yes and no", False, {0: "no, n, false", 1: "yes, y, true"}),
    **_words("ticks", False, {0: "✗, ✘, ❌, ☐", 1: "x, ✓, ✔, ✔️, ✅, ☑, ☒"}),
    **_words("low to high", True, {1: "low", 2: "medium", 3: "high"}),
    **_words("seniority", True, {1: "junior", 2: "mid", 3: "senior"}),
    **_words(
        "proficiency",
        True,
        {
            0.5: "aware, awareness",
            1: "novice, beginner, basic, elementary, foundation",
            2: "intermediate, competent, working",
            3: "advanced, proficient",
            4: "expert",
            5: "master",
        },
    ),
}
CIRCLES = {"o", "○", "◯", "〇"}
"""Ambiguous: next to x, a circle usually means no, but in Japan and Korea it means yes."""
_UNIT = re.compile(r" ?(?:%|(?:/|of|out of) ?(?:[3-7]|10|100)|\+? ?(?:years?|yrs?|stars?))$")
_STARS = re.compile(r"([★⭐]*)☆*")
_NAME = r"(?P<name>[^\W\d](?:(?!\d{3})[^()])*?)"
_NUMBER_FIRST = re.compile(rf"(?P<number>\d+) ?[-–—:.=()] ?{_NAME}\)?")
_NUMBER_LAST = re.compile(rf"{_NAME} ?\((?P<number>\d+)\)")


class Levels:
    def __init__(self, given: Mapping[str, float], decimal_mark: str | None = None) -> None:
        self._given = {label_key(name): weight for name, weight in given.items()}
        self._decimal_mark = decimal_mark
        marks = CIRCLES | {word for word, each in _WORDS.items() if each.scale == "ticks"}
        self.named = {n: w for n, w in given.items() if w and label_key(n) not in marks}
        """The names met or given, with their weights."""

    def meaning(self, cell: str, numbers: Numbers | None = None) -> Meaning | None:
        key = label_key(cell)
        if key in self._given:
            usual = "ticks" if key in CIRCLES else _WORDS[key].scale if key in _WORDS else None
            return Meaning(self._given[key], usual or ("proficiency" if self._given[key] else ""))
        if key in _WORDS or not key or len(key) > _LONGEST:
            return _WORDS.get(key)
        if stars := _STARS.fullmatch(key.replace("\ufe0f", "")):
            return Meaning(len(stars[1]), "numbers")
        if values := readings(bare := _UNIT.sub("", key)):
            weight = float((numbers and numbers.value(bare)) or min(values.values()))
            fits = weight == 0 or LEAST <= weight <= MOST
            return Meaning(weight, "numbers" if weight else "") if fits else None
        labelled = _NUMBER_FIRST.fullmatch(key) or _NUMBER_LAST.fullmatch(key)
        if labelled is None or float(labelled["number"]) > MOST:
            return None
        if labelled["name"] in self._given:
            return Meaning(self._given[labelled["name"]], "proficiency")
        return Meaning(float(labelled["number"]), "proficiency", labelled["name"].capitalize())

    def is_usual(self, cell: str) -> bool:
        """Whether the cell looks like a level. Large numbers, such as years or salaries, do not."""
        return (meaning := self.meaning(cell)) is not None and meaning.weight <= HIGHEST_USUAL

    def numbers(self, cells: Sequence[str]) -> Numbers:
        return Numbers((_UNIT.sub("", label_key(cell)) for cell in cells), self._decimal_mark)

    def weight(self, cell: str, numbers: Numbers, column: Sequence[str]) -> float:
        if (meaning := self.meaning(cell, numbers)) is None:
            raise self._unknown(cell, column)
        weight, _, name = meaning
        if name and weight and self.named.setdefault(name, weight) != weight:
            raise unsure(
                f"the level {name!r} is {weight:g} here and {self.named[name]:g} elsewhere.",
                [
                    Choice(["--level", f"{name}={each:g}"], f"it is {each:g} everywhere")
                    for each in (weight, self.named[name])
                ],
            )
        return weight

    def _unknown(self, cell: str, column: Sequence[str]) -> BadInput:
        if label_key(cell) in CIRCLES:
            return unsure(
                f"{cell!r} can mean no or yes.",
                [
                    Choice(["--level", f"{cell}=0"], f"x means yes, and {cell} no"),
                    Choice(
                        ["--level", f"{cell}=1", "--level", "x=0"], f"{cell} means yes, and x no"
                    ),
                ],
            )
        others = [c[:60] for c in column if c and c != cell and self.meaning(c) is None][:9]
        return BadInput(
            f"{cell[:60]!r} is not a known level{f', nor is {quoted(others)}' * bool(others)}. "
            "Write a number such as 2.5, or a word such as beginner or expert. Or give each word "
            "its weight with --level NAME=WEIGHT, where 0 means that the skill is not held."
        )
