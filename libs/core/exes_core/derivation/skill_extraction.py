"""Skills from works: every tag, and the words that stand out by TF-IDF."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import Bools, Floats, Ints, canonical
from exes_core.derivation.terms import Terms, title_tokens
from exes_core.origin import Recipe, Records, run_numbers

WORDS_PER_WORK = 8
# A word in the title counts as much as this many works that mention it in passing.
_TITLE_WEIGHT = 3
_FEWEST_WORDS = 3
# At 0 the prolific would take nearly all skills; at 1 their breadth would leave them fewest.
_LEVELLING = 0.6


@dataclass(frozen=True)
class TermUsage:
    """Three tables of (works, terms)."""

    tags: csr_array
    """1 for each tag."""
    words: csr_array
    """The damped frequency of each word, with the title's counting extra."""
    titles: csr_array

    @classmethod
    def of(cls, records: Records, terms: Terms) -> TermUsage:
        counts = terms.counts(records.token_offsets, records.token_ids)
        titles = ones(terms.counts(*title_tokens(records)))
        is_tag = np.repeat(records.tagged, np.diff(counts.indptr))
        words = _scaled(counts, ~is_tag)
        words.data = 1 + np.log(words.data)
        return cls(ones(_scaled(counts, is_tag)), words + _TITLE_WEIGHT * titles, titles)

    def rarity(self) -> Floats:
        """Each term's inverse document frequency. It is positive even for a term in every work."""
        works = np.count_nonzero(np.diff(self.words.indptr))
        rarity: Floats = np.log((works + 2) / (_works_using(self.words) + 1)).astype(np.float32)
        return rarity

    def called_for(self, is_skill: Bools, rarity: Floats) -> csr_array:
        """(works, terms): each work's tags, or its most telling words, among the skills."""
        words = _columns(self.words, rarity * is_skill)
        return _columns(self.tags, is_skill) + ones(_scaled(words, _places(words) < WORDS_PER_WORK))


@dataclass(frozen=True)
class Vocabulary:
    """All that one person's skills owe to other people's works."""

    tags: Floats
    """(terms,): 1 for each tag that gives a skill."""
    words: Floats
    """(terms,): the rarity of each word that may, and otherwise 0."""
    threshold: float | None = None
    """What a word must reach to stand out. None until the skills are first derived."""

    @classmethod
    def learn(cls, usage: TermUsage, recipe: Recipe) -> Self:
        tags, words = np.zeros((2, usage.tags.shape[1]), np.float32)
        if recipe.skills_from in ("tags", "tags_or_text"):
            uses = _works_using(usage.tags)
            tags[_top(uses, recipe.max_tags or len(uses))] = 1
        if recipe.skills_from in ("text", "tags_or_text") and usage.words.nnz:
            uses = _works_using(usage.titles) * (usage.tags.shape[0] + 1) + _works_using(
                usage.words
            )
            words = usage.rarity() * _top(uses, recipe.max_words)
        return cls(tags, words)


def skills_from_works(
    usage: TermUsage, members: csr_array, effort: csr_array, recipe: Recipe, vocabulary: Vocabulary
) -> tuple[csr_array, Vocabulary]:
    """(people, terms): the effort that each person put into works with each of their skills. And
    the vocabulary, with its threshold."""
    by_person = effort.T.tocsr()
    found = by_person @ _columns(usage.tags, vocabulary.tags)
    if (words := _columns(usage.words, vocabulary.words)).nnz:
        scores = canonical(members.T.tocsr() @ words)
        chosen, threshold = _standing_out(scores, recipe.skills_per_person, vocabulary.threshold)
        found += (by_person @ ones(words)).multiply(chosen)
        vocabulary = replace(vocabulary, threshold=threshold)
    return canonical(found), vocabulary


def _standing_out(
    scores: csr_array, mean: int, threshold: float | None
) -> tuple[csr_array, float | None]:
    """One threshold for everyone, on levelled profiles, set to give `mean` skills each."""
    if not scores.nnz:
        return scores, threshold
    lengths = scores.sum(axis=1, dtype=np.float64) ** _LEVELLING
    rows, fewest = run_numbers(scores.indptr), min(mean, _FEWEST_WORDS)
    share = scores.data / lengths[rows]
    if threshold is None:
        beaten = max(len(share) - mean * int(np.count_nonzero(lengths)), 0)
        threshold = float(np.partition(share, beaten)[beaten])
    chosen = share >= threshold
    # A flat profile can lie wholly under the threshold.
    short = (np.bincount(rows[chosen], minlength=len(lengths)) < fewest)[rows]
    chosen[short] = _places(_scaled(scores, short)) < fewest
    return ones(_scaled(scores, chosen)), threshold


def ones(table: csr_array) -> csr_array:
    return csr_array((np.ones(table.nnz, np.float32), table.indices, table.indptr), table.shape)


def _works_using(table: csr_array) -> Ints:
    return np.bincount(table.indices, minlength=table.shape[1])


def _top(uses: Ints, count: int) -> Bools:
    top = np.zeros(len(uses), bool)
    top[np.argsort(-uses, kind="stable")[:count]] = True
    return top


def _places(table: csr_array) -> Ints:
    """Each positive value's place in its row, from 0 for the largest; the left wins a tie."""
    rows = run_numbers(table.indptr)
    # Positive floats order as their bits do, so one integer sort does for rows and values.
    keys = (rows.astype(np.int64) << 32) - table.data.astype(np.float32).view(np.int32)
    places = np.empty(table.nnz, np.int64)
    places[np.argsort(keys, kind="stable")] = np.arange(table.nnz) - table.indptr[rows]
    return places


def _columns(table: csr_array, factors: Floats | Bools) -> csr_array:
    return _scaled(table, factors[table.indices])


def _scaled(table: csr_array, factors: Floats | Bools) -> csr_array:
    """Each entry times its factor. Those that become 0 are dropped."""
    parts = (table.data * factors, table.indices.copy(), table.indptr.copy())
    result = csr_array(parts, table.shape)
    result.eliminate_zeros()
    return result
