"""Everything read so far, in the order met. People and skills have provisional numbers."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain
from urllib.parse import quote

import numpy as np
import xxhash

from exes_client.errors import BadInput
from exes_client.schemas.imports import ImportOptions
from exes_core.arrays import Floats, Ints, Texts, offsets_of
from exes_core.origin import Records
from exes_ingest.building.report import Report
from exes_ingest.building.words import is_path, words_of

NO_DATE = np.iinfo(np.int64).min
_REMEMBERED_CHUNKS = 2_000_000
_TEXTS = ("titles", "texts", "links", "member_texts", "member_links")
_EPOCH = date(1970, 1, 1).toordinal()


@dataclass(frozen=True)
class Work:
    id: str
    members: Sequence[str]
    """Person ids."""
    title: str = ""
    text: str = ""
    tags: Sequence[str] = ()
    day: date | None = None
    member_days: Sequence[date | None] | None = None
    """When each member contributed. With these, a member who is repeated counts each time."""
    member_texts: Sequence[str] = ()
    member_links: Sequence[str] = ()
    """One for each contribution. Used only with `member_days`."""
    link: str = ""
    writer: str | None = None
    """The text's author, who need not be a member. Removing the author removes the text."""


def id_from_content(title: str, *details: str) -> str:
    """An id for a work that has none. Titles are not unique: many papers are called Editorial."""
    return xxhash.xxh64_hexdigest("\n".join((title, *details)).encode(errors="replace"))


class Numbering[Key](dict[Key, int]):
    """Numbers each key as it is first looked up."""

    def __missing__(self, key: Key) -> int:
        self[key] = len(self)
        return self[key]

    def of(self, keys: Iterable[Key]) -> Ints:
        return np.fromiter(map(self.__getitem__, keys), np.int32)


class _TokenCache(dict[str, tuple[int, ...]]):
    """Caches the token numbers of each whitespace-separated chunk."""

    def __init__(self, tokens: Numbering[tuple[str, str]]) -> None:
        self._tokens = tokens

    def __missing__(self, chunk: str) -> tuple[int, ...]:
        if len(self) >= _REMEMBERED_CHUNKS:
            self.clear()
        self[chunk] = tuple(self._tokens[word] for word in words_of(chunk))
        return self[chunk]


class _TextLog:
    """Holds texts as bytes, in a fraction of the memory of strings."""

    def __init__(self) -> None:
        self._utf8, self._sizes = bytearray(), array("q")

    def add(self, *texts: str) -> None:
        for text in texts:
            self._utf8 += (encoded := text.encode(errors="replace"))
            self._sizes.append(len(encoded))

    def extend(self, texts: Texts) -> None:
        self._utf8 += texts.utf8.data
        self._sizes.frombytes(np.diff(texts.offsets).tobytes())

    def take_all(self) -> Texts:
        texts = Texts(np.frombuffer(self._utf8, np.uint8), offsets_of(np.asarray(self._sizes)))
        self._utf8, self._sizes = bytearray(), array("q")
        return texts


class NetworkDraft:
    def __init__(self, options: ImportOptions | None = None) -> None:
        self.options = options or ImportOptions()
        self.report = Report()
        self.people: Numbering[str] = Numbering()
        self.names: dict[str, str] = {}
        self.listed: dict[str, str] = {}
        """Names ('' if none) from lists of people. They override `names`, found in works."""
        self.skill_names: Numbering[str] = Numbering()
        self.levels: dict[str, float] = {}
        self.skills: list[tuple[Ints, Ints, Floats]] = []
        """Batches of people, skills and weights."""
        self.collaborations: list[tuple[Ints, Ints]] = []
        self.denied_collaborations: list[tuple[Ints, Ints]] = []
        self.removed: list[int] = []
        """People whom an update removes, and ids that were merged. No report names them."""
        self.headers: list[str] = []
        """Graph attributes that were read, which options may name as they do columns."""
        self.attributes: dict[str, dict[int, str]] = {}
        """By name, each person's value."""
        self.protected = set(self.options.protected)
        self.withheld = list(self.options.protected)
        """Attributes that this import or an earlier version protects."""
        self.aliases = dict(self.options.aliases) if isinstance(self.options.aliases, dict) else {}
        self.works = WorkLog(self)

    def meet(self, person_id: str, name: str) -> None:
        """Record a person's name. The longest spelling wins, so input order does not matter."""
        known = self.names.get(person_id, "")
        if name != known and (len(name), name) > (len(known), known):
            self.names[person_id] = name

    def merge_people(self, meant: Mapping[str, str]) -> None:
        """Merge duplicate ids in works. `meant` maps each alias to the person's real id."""
        met = [alias for alias, person in meant.items() if alias in self.people and alias != person]
        numbers = {self.people[alias]: self.people[meant[alias]] for alias in met}
        self.works.renumber(numbers)
        self.removed += numbers

    def list_people(self, ids: Sequence[str], names: Sequence[str]) -> None:
        self.people.of(ids)
        for person_id, name in zip(ids, names, strict=True):
            self.listed[person_id] = max(name, self.listed.get(person_id, ""), key=_fullness)


class WorkLog:
    """Takes works one at a time, and keeps token numbers in place of their text."""

    def __init__(self, draft: NetworkDraft) -> None:
        self._draft = draft
        self._fingerprints: dict[str, int] = {}
        self._texts = {name: _TextLog() for name in _TEXTS}
        self._writers = array("i")
        self._tokens: Numbering[tuple[str, str]] = Numbering()
        self._chunks = _TokenCache(self._tokens)
        self._days, self._member_days = array("q"), array("q")
        self._member_ids, self._token_ids = array("i"), array("i")
        self._member_counts, self._token_counts = array("i"), array("i")
        self._title_lengths, self._tagged = array("i"), array("b")

    def __contains__(self, work_id: str) -> bool:
        return work_id in self._fingerprints

    def __len__(self) -> int:
        return len(self._fingerprints)

    def renumber(self, people: Mapping[int, int]) -> None:
        numbers = np.arange(len(self._draft.people), dtype=np.int32)
        numbers[list(people)] = list(people.values())
        self._member_ids = array("i", numbers[np.asarray(self._member_ids)].tobytes())

    def add(self, work: Work) -> None:
        members = frozenset(work.members)
        if not members:
            self._draft.report.drop("works", "no members", examples=[work.id])
            return
        if self._is_repeat(work, members):
            return
        link_format = self._draft.options.link_format or ""
        self._texts["titles"].add(work.title)
        self._texts["texts"].add(work.text)
        self._texts["links"].add(work.link or link_format.replace("{id}", quote(work.id)))
        self._writers.append(self._draft.people[work.writer] if work.writer else -1)
        self._days.append(_day_number(work.day))
        if work.member_days is None:
            self._member_days.extend([self._days[-1]] * len(members))
        else:
            self._member_days.extend(map(_day_number, work.member_days))
        entries = members if work.member_days is None else work.members
        self._member_ids.extend(map(self._draft.people.__getitem__, entries))
        self._member_counts.append(len(entries))
        self._texts["member_texts"].add(*work.member_texts or [""] * len(entries))
        self._texts["member_links"].add(*work.member_links or [""] * len(entries))
        self._add_tokens(work)

    def _is_repeat(self, work: Work, members: frozenset[str]) -> bool:
        fingerprint = hash((members, work.title, work.text, frozenset(work.tags), work.day))
        if work.id not in self._fingerprints:
            self._fingerprints[work.id] = fingerprint
            return False
        if self._fingerprints[work.id] != fingerprint:
            raise BadInput(f"Two different works have the id {work.id!r}. Give each its own.")
        self._draft.report.drop("works", "repeated", examples=[work.id])
        return True

    def _add_tokens(self, work: Work) -> None:
        start = len(self._token_ids)
        tags = {" ".join(tag.split()) for tag in work.tags} - {""}
        tagged = bool(tags) and self._draft.options.skills_from != "text"
        if tagged:
            self._token_ids.extend(self._tokens[tag, ""] for tag in tags)
        elif not is_path(work.title):
            self._add_words(work.title)
        self._title_lengths.append(0 if tagged else len(self._token_ids) - start)
        if not tagged:
            self._add_words(work.text)
        self._tagged.append(tagged)
        self._token_counts.append(len(self._token_ids) - start)

    def _add_words(self, text: str) -> None:
        self._token_ids.extend(chain.from_iterable(map(self._chunks.__getitem__, text.split())))

    def extend(self, records: Records) -> None:
        """Take over records whose members are numbered as in the draft."""
        self._fingerprints.update(dict.fromkeys(records.ids, 0))
        for name, log in self._texts.items():
            log.extend(getattr(records, name))
        tokens = self._tokens.of(zip(records.tokens, records.stems, strict=True))
        for column, values in (
            (self._days, records.dates),
            (self._writers, records.writers),
            (self._member_days, records.member_dates),
            (self._member_ids, records.member_ids),
            (self._token_ids, tokens[records.token_ids]),
            (self._member_counts, np.diff(records.member_offsets)),
            (self._token_counts, np.diff(records.token_offsets)),
            (self._title_lengths, records.title_lengths),
            (self._tagged, records.tagged),
        ):
            column.frombytes(values.astype(column.typecode).tobytes())

    def records(self) -> Records:
        """Return the records. Call it only once, since it empties the text buffers."""
        return Records(
            ids=Texts.of(self._fingerprints),
            **{name: log.take_all() for name, log in self._texts.items()},
            writers=np.asarray(self._writers),
            dates=np.asarray(self._days).view("datetime64[D]"),
            member_offsets=offsets_of(np.asarray(self._member_counts)),
            member_ids=np.asarray(self._member_ids),
            member_dates=np.asarray(self._member_days).view("datetime64[D]"),
            tagged=np.asarray(self._tagged, bool),
            title_lengths=np.asarray(self._title_lengths),
            token_offsets=offsets_of(np.asarray(self._token_counts)),
            token_ids=np.asarray(self._token_ids),
            tokens=Texts.of(token for token, _ in self._tokens),
            stems=Texts.of(stem for _, stem in self._tokens),
        )


def _fullness(name: str) -> tuple[int, str]:
    return len(name), name


def _day_number(day: date | None) -> int:
    return NO_DATE if day is None else day.toordinal() - _EPOCH
