"""What a network with works was derived from, kept so that it can be derived again."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import Array, Bools, Ints, Texts, gather_runs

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
    member_offsets: Ints
    member_ids: Ints
    """One entry a contribution, so someone who answered a thread twice appears twice."""
    member_dates: Array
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

    def take(self, rows: Ints) -> "Records":
        member_offsets, member_ids = gather_runs(self.member_offsets, self.member_ids, rows)
        token_offsets, token_ids = gather_runs(self.token_offsets, self.token_ids, rows)
        return Records(
            ids=take_texts(self.ids, rows),
            titles=take_texts(self.titles, rows),
            dates=self.dates[rows],
            member_offsets=member_offsets,
            member_ids=member_ids,
            member_dates=gather_runs(self.member_offsets, self.member_dates, rows)[1],
            tagged=self.tagged[rows],
            title_lengths=self.title_lengths[rows],
            token_offsets=token_offsets,
            token_ids=token_ids,
            tokens=self.tokens,
            stems=self.stems,
        )


@dataclass(frozen=True, eq=False)
class Origin:
    recipe: Recipe
    skill_names: Texts
    skills: csr_array
    """(people, skill_names): the weights that were given explicitly, or `DENIED`."""
    collaborations: csr_array
    """(people, people): 1 where given explicitly, or `DENIED`."""
    records: Records


def take_texts(texts: Texts, rows: Ints) -> Texts:
    offsets, utf8 = gather_runs(texts.offsets, texts.utf8, rows)
    return Texts(utf8, offsets)


def run_numbers(offsets: Ints) -> Ints:
    """For each value of a ragged array, the number of its run."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))
