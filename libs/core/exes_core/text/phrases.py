"""Part a text into phrases, and take some of them out."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from exes_core.arrays import Ints
from exes_core.text.words import BREAK, TOKEN, term_of

_FEWEST_PHRASES, MOST_PHRASES = 3, 16
Span = tuple[int, int]
_CLAUSE_END = re.compile(r"[,;:.?!]+(?=\s|$)|[()\[\]{}\n]|\s[-–—]\s")
_SENTENCE_END = re.compile(r"[.?!]+(?=\s|$)|\n")


def phrases_of(text: str) -> list[Span]:
    """Runs of words between function words and punctuation. If those are too few, single words.
    If too many, clauses, then sentences, and then groups of sentences. Of a phrase that is
    repeated, only the first."""
    words = [each for each in TOKEN.finditer(text) if each["word"]]
    telling = np.array([term_of(each["word"]) != BREAK for each in words], bool)
    starts, ends = np.array([each.span() for each in words], int).reshape(-1, 2).T

    def parts(end: re.Pattern[str]) -> Ints:
        return np.asarray(np.searchsorted([each.start() for each in end.finditer(text)], starts))

    clauses, sentences = parts(_CLAUSE_END), parts(_SENTENCE_END)
    order = np.unique(sentences[telling], return_inverse=True)[1]
    groups = np.zeros(len(words), int)
    groups[telling] = order * MOST_PHRASES // (order.max(initial=0) + 1)
    runs = clauses + np.cumsum(~telling)
    few = len(np.unique(runs[telling])) < _FEWEST_PHRASES
    for part in (*[np.arange(len(words))] * few, runs, clauses, sentences, groups):
        whole = part is clauses or part is sentences  # These read better with function words.
        kept = np.isin(part, part[telling]) if whole else telling
        firsts = np.unique(part[kept], return_index=True)[1]
        lasts = np.append(firsts, kept.sum())[1:] - 1
        spans: dict[str, Span] = {}
        for start, end in zip(
            starts[kept][firsts].tolist(), ends[kept][lasts].tolist(), strict=True
        ):
            spans.setdefault(" ".join(text[start:end].lower().split()), (start, end))
        if len(spans) <= MOST_PHRASES:
            break
    return list(spans.values())


@lru_cache(1024)
def occurrences(text: str, phrase: str) -> list[Span]:
    """As whole words, whatever their case and spacing."""
    pattern = r"\s+".join(map(re.escape, phrase.split()))
    return [each.span() for each in re.finditer(rf"(?<![^\W_]){pattern}(?![^\W_])", text, re.I)]


def without(text: str, phrases: Iterable[str]) -> str | None:
    """A comma stands in each gap, or the words around it would make a new phrase. None if no
    telling word is left."""
    pieces, at = [], 0
    for start, end in sorted(span for phrase in phrases for span in occurrences(text, phrase)):
        pieces.append(text[at:start].strip())
        at = max(at, end)
    rest = ", ".join(filter(None, [*pieces, text[at:].strip()]))
    return rest if any(term_of(each["word"]) for each in TOKEN.finditer(rest)) else None
