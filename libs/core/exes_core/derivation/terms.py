"""Merge spellings of a tag, and forms of a word, into terms with readable names."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import Ints, gather_runs, offsets_of
from exes_core.cleaning import skill_key
from exes_core.origin import Records, run_numbers

UNUSED = -1
_LONGEST_ACRONYM = 4


def merge_spellings(spellings: Sequence[str], uses: Ints) -> tuple[list[str], Ints]:
    """The commonest spelling of each name in use, by `skill_key`, and each spelling's number."""
    keys = [skill_key(spelling) for spelling in spellings]
    commonest = _commonest(keys, spellings, uses)
    numbers = {key: number for number, key in enumerate(sorted(commonest))}
    merged = np.array([numbers.get(key, UNUSED) for key in keys], np.int32)
    return [commonest[key] for key in numbers], merged


def _commonest(keys: Sequence[str], spellings: Sequence[str], uses: Ints) -> dict[str, str]:
    best: dict[str, tuple[int, str]] = {}
    for key, spelling, count in zip(keys, spellings, uses.tolist(), strict=True):
        most, known = best.get(key, (0, ""))
        if count > most or (count == most > 0 and oddness(spelling) < oddness(known)):
            best[key] = count, spelling
    return {key: spelling for key, (_, spelling) in best.items()}


def oddness(spelling: str) -> tuple[bool, bool, bool, bool, str]:
    """Puts Python before python and PYTHON, and SQL before Sql and sql."""
    return (
        spelling.endswith("."),
        not unicodedata.is_normalized("NFKC", spelling),
        spelling.isupper() and len(spelling) > _LONGEST_ACRONYM,
        spelling.islower(),
        spelling,
    )


@dataclass(frozen=True)
class Terms:
    names: Sequence[str]
    """In the order of `skill_key`."""
    of_token: Ints
    """`UNUSED` for a token that is no form of a known term."""

    @classmethod
    def learn(cls, records: Records) -> Terms:
        tokens, stems = list(records.tokens), list(records.stems)
        uses = np.bincount(records.token_ids, minlength=len(tokens))
        # Titles name topics, so their form of a word ("parsing", not "parse") reads best.
        in_titles = np.bincount(title_tokens(records)[1], minlength=len(tokens))
        readable = _commonest(stems, tokens, uses + 20 * in_titles)
        named = [
            readable.get(stem, "") if stem else token
            for token, stem in zip(tokens, stems, strict=True)
        ]
        return cls(*merge_spellings(named, uses))

    def counts(self, offsets: Ints, token_ids: Ints) -> csr_array:
        """(works, terms): how often each run of tokens uses each term."""
        terms = self.of_token[token_ids]
        known = terms != UNUSED
        if not known.all():
            offsets = offsets_of(
                np.bincount(run_numbers(offsets)[known], minlength=len(offsets) - 1)
            )
            terms = terms[known]
        shape = (len(offsets) - 1, len(self.names))
        table = csr_array((np.ones(len(terms), np.float32), terms, offsets.copy()), shape=shape)
        table.sum_duplicates()
        return table


def title_tokens(records: Records) -> tuple[Ints, Ints]:
    starts = records.token_offsets[:-1]
    bounds = np.column_stack([starts, starts + records.title_lengths]).ravel()
    return gather_runs(bounds, records.token_ids, np.arange(0, len(bounds), 2))
