"""What a network with works was derived from, kept so that it can be derived again."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import Array, Bools, Ints, Texts, gather_runs, offsets_of
from exes_core.bundle import Bundle
from exes_core.computed import Computed

DENIED = -1.0
"""In a given table: this skill or collaboration was removed, whatever the works suggest."""


@dataclass(frozen=True)
class Recipe:
    """The import options that bear on derivation, with their defaults settled."""

    skills_from: Literal["tags_or_text", "tags", "text", "none"]
    max_members: int
    skills_per_person: int
    max_words: int
    max_tags: int | None
    half_life_days: float | None


@dataclass(frozen=True, eq=False)
class Records:
    """Works as they were read, before anything was counted across them."""

    ids: Texts
    titles: Texts
    dates: Array
    texts: Texts
    links: Texts
    writers: Ints
    """Who wrote each work's text, if someone did who need not be a member. Otherwise -1."""
    member_offsets: Ints
    member_ids: Ints
    """One entry a contribution, so someone who answered a thread twice appears twice."""
    member_dates: Array
    member_texts: Texts
    """Each contribution's own, such as an answer."""
    member_links: Texts
    tagged: Bools
    """Whether a work's tokens are its tags, or else the words of its title and text."""
    title_lengths: Ints
    token_offsets: Ints
    token_ids: Ints
    tokens: Texts
    stems: Texts
    """For each token: its stem if it is a word, and '' if it is a tag."""

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Ints) -> Records:
        numbers = np.arange(len(self.member_ids))
        member_offsets, entries = gather_runs(self.member_offsets, numbers, rows)
        token_offsets, token_ids = gather_runs(self.token_offsets, self.token_ids, rows)
        return replace(
            self.with_entries(entries, member_offsets),
            texts=self.texts.take(rows),
            links=self.links.take(rows),
            writers=self.writers[rows],
            ids=self.ids.take(rows),
            titles=self.titles.take(rows),
            dates=self.dates[rows],
            tagged=self.tagged[rows],
            title_lengths=self.title_lengths[rows],
            token_offsets=token_offsets,
            token_ids=token_ids,
        )

    def tags_of(self, work: int) -> list[str]:
        tokens = self.token_ids[self.token_offsets[work] : self.token_offsets[work + 1]]
        return [self.tokens[token] for token in tokens.tolist()] if self.tagged[work] else []

    def with_entries(self, entries: Ints, offsets: Ints) -> Records:
        """With only these contributions, in this order."""
        return replace(
            self,
            member_offsets=offsets,
            member_ids=self.member_ids[entries],
            member_dates=self.member_dates[entries],
            member_texts=self.member_texts.take(entries),
            member_links=self.member_links.take(entries),
        )

    def renumbered(self, numbers: Ints) -> Records:
        """With new numbers for people, of whom -1 are gone."""
        writers = np.append(numbers, -1).astype(np.int32)[self.writers]
        return replace(self, member_ids=numbers[self.member_ids], writers=writers)


_GIVEN = ("skill_names", "skills", "collaborations")
_SHARED = ("ids", "titles", "dates")
"""What works and their records both have is stored once."""
_OF_WORKS, _OF_MEMBERS = ("texts", "links"), ("member_texts", "member_links")
_ALWAYS = Records.__annotations__.keys() - {*_SHARED, *_OF_WORKS, *_OF_MEMBERS, "writers"}


@dataclass(frozen=True, eq=False)
class Origin:
    recipe: Recipe
    skill_names: Texts
    skills: csr_array
    """(people, skill_names): the weights that were given explicitly, or `DENIED`."""
    collaborations: csr_array
    """(people, people): 1 where given explicitly, or `DENIED`."""
    records: Records

    @cached_property
    def computed(self) -> Computed:
        return Computed()

    def put_in(self, bundle: Bundle) -> None:
        records = self.records
        bundle.meta["recipe"] = asdict(self.recipe)
        bundle.put("origin.", self, _GIVEN)
        bundle.put("origin.", records, _ALWAYS)
        bundle.put("origin.", records, (n for n in _OF_WORKS if len(getattr(records, n).utf8)))
        if (records.writers >= 0).any():
            bundle.put("origin.", records, ["writers"])
        for name in _OF_MEMBERS:
            # By work, since a delta can tell which old work a new one is, but not which entry.
            if len((texts := getattr(records, name)).utf8):
                bundle.arrays |= {
                    f"origin.{name}.utf8": texts.utf8,
                    f"origin.{name}.offsets": texts.offsets[records.member_offsets],
                    f"origin.{name}.sizes": np.diff(texts.offsets),
                }

    @classmethod
    def out_of(cls, bundle: Bundle) -> Self:
        fields, arrays = (
            bundle.get("works.", _SHARED) | bundle.get("origin.", _ALWAYS),
            bundle.arrays,
        )
        works, entries = len(fields["ids"]), len(fields["member_ids"])
        fields["writers"] = arrays.get("origin.writers", np.full(works, -1, np.int32))
        for name in (*_OF_WORKS, *_OF_MEMBERS):
            key = f"origin.{name}"
            if f"{key}.utf8" not in arrays:
                fields[name] = Texts.blank(works if name in _OF_WORKS else entries)
            elif name in _OF_WORKS:
                fields |= bundle.get("origin.", [name])
            else:
                fields[name] = Texts(arrays[f"{key}.utf8"], offsets_of(arrays[f"{key}.sizes"]))
        given = bundle.get("origin.", _GIVEN)
        return cls(Recipe(**bundle.meta["recipe"]), records=Records(**fields), **given)


def run_numbers(offsets: Ints) -> Ints:
    """For each value of a ragged array, the number of its run."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))
