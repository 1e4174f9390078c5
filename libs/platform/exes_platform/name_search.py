"""Find people by name as it is typed, and tell namesakes apart."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Self
from weakref import WeakKeyDictionary

from exes_core.arrays import Texts
from exes_core.network import Network
from exes_platform.profiles import strongest_skills

# Unicode normalisation does not map these letters to ASCII, but people type them that way.
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
_LETTERS = str.maketrans(_PLAIN | {"þ": "th", "\N{RIGHT SINGLE QUOTATION MARK}": "'"})
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_TELLING_SKILLS = 3


def folded(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_LETTERS)


def name_key(name: str) -> str:
    """The same for "Vale, Ana" and "ana vále"."""
    return " ".join(sorted(folded(name).replace(",", " ").split()))


class NameIndex:
    """Cached for each network, since autocomplete queries it on every keystroke."""

    _made: WeakKeyDictionary[Network, Self] = WeakKeyDictionary()

    def __init__(self, ids: Texts, names: Texts) -> None:
        self._ids, self._names = ids, names

    @classmethod
    def of(cls, network: Network) -> Self:
        return cls._made.setdefault(network, cls(network.person_ids, network.person_names))

    @cached_property
    def labels(self) -> list[str]:
        """Each person's id and name, folded."""
        return list(map(folded, map("{}\n{}".format, self._ids, self._names, strict=True)))

    @cached_property
    def _shared(self) -> set[str]:
        return {name for name, count in Counter(map(name_key, self._names)).items() if count > 1}

    def has_namesake(self, person: int) -> bool:
        return name_key(self._names[person]) in self._shared


def namesakes_among(network: Network, people: Iterable[int]) -> dict[str, str]:
    """By id, the strongest skills of those who share their name with anyone in the network."""
    index = NameIndex.of(network)
    return {
        network.person_ids[person]: ", ".join(
            network.skill_names[skill]
            for skill in strongest_skills(network, person)[:_TELLING_SKILLS]
        )
        for person in people
        if index.has_namesake(person)
    }
