"""Take removed people's ids and names out of works, tags, words, skill names and attributes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress, count, repeat

import numpy as np
import pyarrow.compute as pc

from exes_core.arrays import Bools, Ints, Texts, offsets_of
from exes_core.attributes import Attribute
from exes_core.cleaning import skill_key
from exes_core.derivation.terms import Terms
from exes_core.name_patterns import REMOVED, is_word, loose, pattern_of, spellings, telling
from exes_core.network import Network
from exes_core.origin import Records, run_numbers
from exes_core.text.words import FUNCTION_WORDS
from exes_ingest.building.words import words_of

# How often others must use a word for it to be kept, so that removing someone called Ruby does not
# remove the language. Prose needs more uses, since it also cites people by name.
COMMON_LABEL, COMMON_SKILL, COMMON_WORD = 3, 10, 50
_PATTERNS_AT_ONCE = 200
_NAMES_A_PERSON = re.compile(r"manage[rd]|supervis|mentor|report|lead|boss|owner|coach|buddy", re.I)
_LONGER_THAN_A_YEAR = 5


class Scrubber:
    def __init__(self, network: Network, people: Sequence[int], also: Sequence[str]) -> None:
        labels = {texts[p] for texts in (network.person_ids, network.person_names) for p in people}
        labels.update(also)
        self._common = _common_words(network, people) | FUNCTION_WORDS if labels else set()
        self.kept = sorted(label for label in labels if skill_key(label) in self._common)
        """Ids and names that are not scrubbed, because they are also common words."""
        self._exact, self._network, self._people = labels - set(self.kept), network, set(people)
        self._labels = telling(spellings(self._exact) | _addresses(network, people))
        self._parts = self._parts_of_names()

    def names_someone(self, labels: Sequence[str]) -> Bools:
        """Which skills or tags name a removed person. Removing Max does not remove "3ds Max"."""
        words = {label.casefold() for label in self._labels if is_word(label)}
        whole: Bools = np.array([label.casefold() in words for label in labels], bool)
        others = [label for label in self._labels if not is_word(label)]
        whole[list(_scrubbed(Texts.of(labels), others))] = True
        return whole

    def records(self, records: Records) -> Records:
        written = np.flatnonzero(np.isin(records.writers, list(self._people)))
        records = replace(records, texts=_with(records.texts, dict.fromkeys(written.tolist(), "")))
        if not self._labels:
            return records
        gone = self._named_tokens(records)
        in_prose = [*self._labels, *self._parts]
        works = run_numbers(records.token_offsets)
        in_title = (
            np.arange(len(works)) - records.token_offsets[works] < records.title_lengths[works]
        )
        return replace(
            records,
            ids=Texts.of(self._work_ids(list(records.ids))),
            titles=_without(records.titles, in_prose),
            texts=_without(records.texts, in_prose),
            member_texts=_without(records.member_texts, in_prose),
            links=self._links(records.links),
            member_links=self._links(records.member_links),
            title_lengths=np.bincount(works[in_title & ~gone], minlength=len(records)),
            token_offsets=offsets_of(np.bincount(works[~gone], minlength=len(records))),
            token_ids=records.token_ids[~gone],
        )

    def values_of(self, attribute: Attribute) -> set[str]:
        """The attribute's values that name a removed person, such as someone's manager.

        A short number, such as a grade, may equal an id by coincidence, so it is usually kept.
        """
        texts = attribute.texts
        named = set(compress(texts, self.names_someone(texts)))
        if not (equal := self._exact.intersection(texts)):
            return named
        ids = sum(self._network.find_person(text) is not None for text in texts)
        of_people = bool(_NAMES_A_PERSON.search(attribute.name))
        return named | {
            text
            for text in equal
            if of_people
            or not text.isdigit()
            or (len(text) >= _LONGER_THAN_A_YEAR and 2 * ids >= len(texts))
        }

    def _parts_of_names(self) -> list[str]:
        """First names and surnames that can only mean a removed person.

        A word that others' works use in a title or in lower case is kept, like Ruby or Page.
        """
        network = self._network
        parts = {word for label in self._exact if " " in label for word, _ in _words(label)}
        if not parts or network.origin is None or network.works is None:
            return []
        theirs = network.works.members[:, sorted(self._people)].sum(axis=1)
        records, names = network.origin.records, pattern_of(self._labels)
        others = np.flatnonzero(theirs == 0)
        uses: Counter[str] = Counter()
        for texts in (titles := records.titles.take(others), records.texts.take(others)):
            for row, pattern in _near(texts, telling(parts)):
                for use in pattern.findall(names.sub(REMOVED, texts[row])):
                    uses[skill_key(use)] += 1
                    if texts is titles or use.islower():
                        self._common.add(skill_key(use))
        staying = (n for person, n in enumerate(network.person_names) if person not in self._people)
        parts -= self._common.union(*(skill_key(name).split() for name in staying))
        return telling(part for part in parts if uses[part] < COMMON_LABEL)

    def _links(self, links: Texts) -> Texts:
        return _with(links, dict.fromkeys(_scrubbed(links, self._labels), ""))

    def _work_ids(self, ids: list[str]) -> list[str]:
        taken = set(ids)
        free = (name for number in count(1) if (name := f"removed-{number}") not in taken)
        named = _scrubbed(Texts.of(ids), self._labels)
        return [next(free) if row in named else old for row, old in enumerate(ids)]

    def _named_tokens(self, records: Records) -> Bools:
        """For each use of a token, whether it holds a name or is a word of one."""
        numbers = {
            token: n for n, token in enumerate(zip(records.tokens, records.stems, strict=True))
        }
        named = self.names_someone(records.tokens)
        phrases = []
        for label in self._labels:
            words = _words(label) if "@" not in label or label in self._exact else []
            named[[numbers[w] for w in words if w in numbers and w[0] not in self._common]] = True
            if len(words) > 1 and all(word in numbers for word in words):
                phrases.append([numbers[word] for word in words])
        gone: Bools = named[records.token_ids]
        for phrase in phrases:
            gone[_occurrences(records.token_ids, phrase)] = True
        return gone


def _addresses(network: Network, people: Sequence[int]) -> set[str]:
    """The people's own e-mail addresses. Columns such as `manager` hold other people's."""
    found: set[str] = set()
    if not people or network.attributes is None:
        return found
    for attribute in network.attributes:
        if not _NAMES_A_PERSON.search(attribute.name):
            column = network.attributes.column(attribute)
            own = {column.pop(person, "") for person in people}
            found |= {text for text in own.difference(column.values()) if "@" in text}
    return found


def _words(label: str) -> list[tuple[str, str]]:
    return [word for chunk in label.split() for word in words_of(chunk)]


def _near(texts: Texts, labels: Sequence[str]) -> Iterator[tuple[int, re.Pattern[str]]]:
    """Yield rows that may contain a label, each with the exact pattern to confirm it."""
    for start in range(0, len(labels) * bool(len(texts.utf8)), _PATTERNS_AT_ONCE):
        some = labels[start : start + _PATTERNS_AT_ONCE]
        # Arrow's regex runs in linear time but has no lookaround, so it is only a prefilter.
        near = pc.match_substring_regex(
            texts.to_arrow(), "|".join(map(loose, some)), ignore_case=True
        )
        yield from zip(pc.indices_nonzero(near).to_pylist(), repeat(pattern_of(some)))


def _scrubbed(texts: Texts, labels: Sequence[str]) -> dict[int, str]:
    """The scrubbed text of each row that contains a label."""
    scrubbed: dict[int, str] = {}
    for row, pattern in _near(texts, labels):
        text, count = pattern.subn(REMOVED, scrubbed.get(row, texts[row]))
        scrubbed |= {row: text} if count else {}
    return scrubbed


def _without(texts: Texts, labels: Sequence[str]) -> Texts:
    return _with(texts, _scrubbed(texts, labels))


def _with(texts: Texts, changed: Mapping[int, str]) -> Texts:
    if not changed:
        return texts
    new, rows = Texts.of(changed.values()), np.arange(len(texts))
    rows[list(changed)] = len(texts) + np.arange(len(changed))
    offsets = np.append(texts.offsets, texts.offsets[-1] + new.offsets[1:])
    return Texts(np.append(texts.utf8, new.utf8), offsets).take(rows)


def _occurrences(token_ids: Ints, phrase: list[int]) -> Ints:
    starts = np.flatnonzero(token_ids[: max(len(token_ids) - len(phrase) + 1, 0)] == phrase[0])
    places = starts[:, None] + np.arange(len(phrase))
    whole: Ints = places[(token_ids[places] == phrase).all(axis=1)]
    return whole.ravel()


def _common_words(network: Network, people: Sequence[int]) -> set[str]:
    """Words in wide use apart from these people, in explicit skills or in others' works."""
    staying = np.ones(network.n_people, bool)
    staying[list(people)] = False
    given = network.origin or network
    held = given.skills[np.flatnonzero(staying)]
    counted = [(given.skill_names, np.bincount(held.indices[held.data > 0]) >= COMMON_LABEL)]
    if network.origin and network.works:
        theirs = network.works.members @ ~staying
        records = network.origin.records.take(np.flatnonzero(theirs == 0))
        every = Terms(list(records.tokens), np.arange(len(records.tokens), dtype=np.int32))
        cells = every.counts(records.token_offsets, records.token_ids)
        uses = np.bincount(cells.indices, minlength=len(records.tokens))
        stemmed = np.diff(records.stems.offsets) > 0
        counted.append((records.tokens, uses >= np.where(stemmed, COMMON_WORD, COMMON_LABEL)))
        is_skill = np.zeros(len(uses), bool)
        for token in np.flatnonzero(uses >= COMMON_SKILL).tolist():
            is_skill[token] = network.find_skill(records.tokens[token]) is not None
        counted.append((records.tokens, is_skill))
    labels = (names[number] for names, common in counted for number in np.flatnonzero(common))
    # Also keep label words that have a digit, or removing the id EC2 would remove "AWS EC2".
    return {
        word
        for label in map(skill_key, labels)
        for word in label.split()
        if word.isalnum() and (word == label or not word.isalpha())
    }
