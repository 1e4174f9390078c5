"""Find a network's skills in free text."""

import re
from collections import Counter
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from exes_client.schemas.common import MAX_KEYWORDS
from exes_core.cleaning import skill_key
from exes_core.network import Network
from exes_core.text.words import BREAK, FUNCTION_WORDS, TOKEN, stem_of, term_of

_LONGEST_NAME = 8
_MOST_WORDS = 8
"""Where skills are single words from works' text, nearly every word is one. Systems are trained on
this many of a work's most telling, so they are asked about no more."""
_FINDERS: WeakKeyDictionary[Network, SkillFinder] = WeakKeyDictionary()


class Mentioned(NamedTuple):
    skills: list[int]
    """In the order of the text."""
    complete: bool
    """Whether every word but function words is part of one."""


class SkillFinder:
    """Matches names and aliases by their words' stems. The longest name wins."""

    def __init__(self, network: Network) -> None:
        holders = np.diff(network.holders.indptr)
        self._rarity = np.log((network.n_people + 1) / np.maximum(holders, 1))
        records = network.origin.records if network.origin else None
        words = (
            network.origin
            and not network.origin.skills.nnz
            and records
            and records.tagged.mean() < 0.5
        )
        self._most = _MOST_WORDS if words else MAX_KEYWORDS
        named = [*zip(network.skill_names, range(network.n_skills), strict=True)]
        named += [(a, n) for a in network.aliases if (n := network.find_skill(a)) is not None]
        self._spelled = {skill_key(name): skill for name, skill in named}
        self._by_stems: dict[tuple[str, ...], int] = {}
        self._openings: set[tuple[str, ...]] = set()
        for name, skill in sorted(named, key=lambda each: holders[each[1]]):
            stems = tuple(stem_of(word) for word in TOKEN.findall(name) if word)[:_LONGEST_NAME]
            self._by_stems[stems] = skill
            self._openings.update(stems[:size] for size in range(1, len(stems) + 1))

    @classmethod
    def of(cls, network: Network) -> SkillFinder:
        return _FINDERS.get(network) or _FINDERS.setdefault(network, cls(network))

    def find(self, text: str) -> Mentioned:
        words = [each for each in TOKEN.finditer(text) if each["word"]]
        stems = [stem_of(each["word"]) for each in words]
        counts: Counter[int] = Counter()
        at, complete = 0, True
        while at < len(words):
            size, skill = self._longest(text, words, stems, at)
            if skill is None:
                complete &= term_of(words[at]["word"]) == BREAK
            else:
                counts[skill] += 1
            at += size
        telling = set(sorted(counts, key=lambda s: -counts[s] * self._rarity[s])[: self._most])
        return Mentioned([skill for skill in counts if skill in telling], complete)

    def _longest(
        self, text: str, words: list[re.Match[str]], stems: list[str], at: int
    ) -> tuple[int, int | None]:
        best: tuple[int, int | None] = 1, None
        for last in range(at, len(words)):
            key = tuple(stems[at : last + 1])
            gap = text[words[last - 1].end() : words[last].start()] if last > at else ""
            if key not in self._openings or (len(gap) > 1 and not gap.isspace()):
                break
            written = text[words[at].start() : words[last].end()]
            # "IT" is a skill, and "it" is not.
            ordinary = written.casefold() in FUNCTION_WORDS and not (
                written.isupper() and written[1:]
            )
            if key in self._by_stems and not ordinary:
                best = len(key), self._spelled.get(skill_key(written), self._by_stems[key])
        return best
