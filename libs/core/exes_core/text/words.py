"""The words of a text, and the terms that an index knows them by."""

import re
import threading
from functools import lru_cache

import numpy as np
import Stemmer
from xxhash import xxh3_64_intdigest

from exes_core.arrays import Array
from exes_core.cleaning import skill_key

_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
TOKEN = re.compile(rf"['’]{_LETTER}{{1,2}}\b|(?P<word>{_LETTER}+(?:\+\+|#)?)|[^\s-]")
"""A word, or else something that parts words more than a space or a hyphen does."""
BREAK = 0
"""The term of such a thing, and of a function word."""
TERM_BITS = 48
_FUNCTION_WORDS = """
    a about above after again against all also although am among an and another any anyone are
    around as at be because been before being below between both but by can cannot could did didn
    do does doesn doing don down during each either else even ever every for from further had has
    have having he her here hers him his how however i if in into is isn it its itself just may me
    might more most much must my neither no nor not now of off often on once only onto or other
    others our ours out over own per please rather same several shall she should since so some
    somebody someone something still such than that the their theirs them themselves then there
    therefore these they this those though through thus to too toward towards under until up upon
    us very via was we well were what when where whereas whether which while who whom whose why will
    with within without would yet you your yours
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
_stemmers = threading.local()


@lru_cache(2**17)
def stem_of(word: str) -> str:
    if not hasattr(_stemmers, "english"):  # One cannot be shared between threads.
        _stemmers.english = Stemmer.Stemmer("english", 0)
    return str(_stemmers.english.stemWord(skill_key(word)))


@lru_cache(2**17)
def term_of(word: str) -> int:
    """A hash, so that an index holds no words, and needs no vocabulary to be searched."""
    return BREAK if not word or word.casefold() in FUNCTION_WORDS else _hashed(stem_of(word))


def _hashed(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace")) >> 64 - TERM_BITS | 1


def terms_of(text: str) -> list[int]:
    return list(map(term_of, TOKEN.findall(text)))


def terms_of_tag(tag: str) -> list[int]:
    """Its words, and itself as a whole, since `c` or `it` may be a tag."""
    return [_hashed(f"#{skill_key(tag)}"), BREAK, *terms_of(tag), BREAK]


def pairs_of(terms: Array) -> Array:
    """For each uint64 term but the last, that of it and the next together, or `BREAK`."""
    mixed = (terms[:-1] * np.uint64(0x9E3779B97F4A7C15) + terms[1:]) * np.uint64(0xBF58476D1CE4E5B9)
    both = (terms[:-1] != BREAK) & (terms[1:] != BREAK)
    return np.asarray((mixed >> 64 - TERM_BITS | 1) * both)
