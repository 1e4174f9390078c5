"""What a cell says about how well a skill is held."""

import re
from collections.abc import Mapping

from exes_client.errors import BadInput
from exes_ingest.cells.lists import label_key

LEAST, MOST = 1e-6, 1e9
_LONGEST = 200


def _scale(words: Mapping[float, str]) -> dict[str, float]:
    return {word: weight for weight, listed in words.items() for word in listed.split(", ")}


_MARKS = _scale(
    {
        0: "no, n, false, none, na, n/a, -, –, —, no experience, not applicable, ✗, ✘, ❌",
        1: "yes, y, true, x, ✓, ✔, ✔️, ✅",
    }
)
_NAMED = _scale(
    {
        0.5: "aware, awareness",
        1: "novice, beginner, basic, elementary, foundation, junior, low",
        2: "intermediate, competent, medium, mid, working",
        3: "advanced, proficient, senior, high",
        4: "expert",
        5: "master",
    }
)
# In 1,234 the comma could part thousands or decimals.
_NUMBER = r"\+?(?:\d+,(?!\d{3}\b)\d+|\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_PLAIN = re.compile(rf"({_NUMBER}) ?%?")
_NUMBER_FIRST = re.compile(r"(?P<number>\d+) ?[-–—:.=()] ?(?P<name>[^\W\d][^()]*)\)?")
_NUMBER_LAST = re.compile(r"(?P<name>[^\W\d][^()]*?) ?\((?P<number>\d+)\)")


class Levels:
    def __init__(self, given: Mapping[str, float]) -> None:
        self._given = {label_key(name): weight for name, weight in given.items()}
        self.named = {name: weight for name, weight in given.items() if weight}
        """The names met or given, with their weights."""

    def meaning(self, cell: str) -> tuple[float, str | None] | None:
        """The weight, which is 0 if the skill is not held, and the level's name if it is new."""
        key = label_key(cell)
        if key in self._given or key in _MARKS:
            return self._given.get(key, _MARKS.get(key, 0)), None
        if len(key) > _LONGEST:
            return None
        if key in _NAMED:
            return _NAMED[key], key.capitalize()
        if plain := _PLAIN.fullmatch(key):
            weight = float(plain[1].replace(",", "."))
            return (weight, None) if weight == 0 or LEAST <= weight <= MOST else None
        labelled = _NUMBER_FIRST.fullmatch(key) or _NUMBER_LAST.fullmatch(key)
        if labelled is None or float(labelled["number"]) > MOST:
            return None
        if labelled["name"] in self._given:
            return self._given[labelled["name"]], None
        return float(labelled["number"]), labelled["name"].capitalize()

    def weight(self, cell: str) -> float:
        meaning = self.meaning(cell)
        if meaning is None:
            raise BadInput(
                f"{cell[:60]!r} is not a known level. Write a number such as 2.5, or a word such "
                "as beginner or expert, or give its weight, as in --level 'NAME=3'."
            )
        weight, name = meaning
        if name and weight and self.named.setdefault(name, weight) != weight:
            raise BadInput(
                f"the level {name!r} is {weight:g} here and {self.named[name]:g} elsewhere. "
                f"Give it one weight, as in --level '{name}={weight:g}'."
            )
        return weight
