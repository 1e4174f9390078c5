"""Split text into the words that could name a skill."""

import html
import re
import unicodedata
from functools import cache

import Stemmer

# Hyphens split words, except after these prefixes, which mean little alone.
_PREFIXES = (
    "anti|bi|co|cross|de|end-to|few|fine|high|human-in-the|in|inter|intra|low|meta|multi|non|one"
    "|out-of|part-of|post|pre|re|real|self|semi|sub|zero"
)
_WORD = re.compile(rf"(?:(?:{_PREFIXES})-)?[^\W_]+(?:\+\+|#)?")
_NOT_PROSE = re.compile(r"\w://|www\.|\w@\w|\w\.(?:com|org|io|edu)\b|\\[a-z]")
_LONGEST_WORD = 40

# Stop words that every abstract uses. They are matched by stem.
_EMPTY_WORDS = """
    ability able according account achieve actually addition additional additionally address
    advance advantage aim allow amount analyse analysis analyze application apply approach art
    article aspect assess associated attempt author available average base baseline basic
    beneficial benefit best better bring build called capable capture carry case challenge
    characteristic clear code combine come common compare comparison competitive comprehensive
    conclude conduct consider consist consistently construct contain contribute contribution create
    crucial current currently deal demonstrate describe description design despite determine
    develop did difference different difficult directly discuss does doing easy effect effective
    effort eg empirical employ enable enhance especially essential establish et al examine example
    exist experiment experimental explore extend extensive fact far finally finding focus follow
    framework fully furthermore future gain gap general generally given goal going good great help
    high higher highlight highly identify idea ie impact important improve include incorporate
    increase indicate initial insight inspired instead introduce introduction investigate involve
    issue just key kind known lack large larger lead leverage level like limit look main major make
    method methodology model moreover multiple need new non note novel number observe obtain offer
    order original outperform overall overview paper participate particular particularly perform
    performance possible potential preliminary present previous prior problem proceedings process
    produce promising propose prove provide publicly purpose range real really recent recently
    reduce related release rely remain report require research respectively result reveal revisit
    rethinking role run second set setting shared showed shown significant simple single small
    solution solve specific specifically standard state step strategy strong study submission
    submit substantial successful suggest superior support systems table taking task tackle team
    technique test thing tool type typically use useful usually utilize variety various vs want
    way wide widely work yield aware driven guided oriented meet lesson innovative relevant quick
    highquality realworld multi pre end accurate
"""
# These share a stem with a stop word, yet name a field.
_KEPT_WORDS = frozenset({"coding", "designer", "developer", "testing", "processor"})
# Without them a title in French, German or Spanish would be mostly articles.
_FOREIGN_WORDS = """
    au aux avec ce ces cet cette dans des du en entre est la le les nous ou par pas plus pour que
    qui sont sur un une vers das der die ein eine für mit und von zur del el las los para por una
"""


def words_of(chunk: str) -> list[tuple[str, str]]:
    """Split a chunk of text without spaces into (word, stem) pairs."""
    chunk = unicodedata.normalize("NFKC", html.unescape(chunk)).casefold()
    if _NOT_PROSE.search(chunk):
        return []
    stemmer, stop_words, stop_stems = _language()
    found = []
    for word in _WORD.findall(chunk):
        if 1 < len(word) <= _LONGEST_WORD and word not in stop_words and not word.isdigit():
            stem = stemmer.stemWord(word.replace("-", ""))
            if stem not in stop_stems or word in _KEPT_WORDS:
                found.append((word, stem))
    return found


def is_path(title: str) -> bool:
    """Whether a title is a path, such as `owner/repository`, which names no topic."""
    return "/" in title and " " not in title


@cache
def _language() -> tuple[Stemmer.Stemmer, frozenset[str], frozenset[str]]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    stemmer = Stemmer.Stemmer("english")
    stop_words = ENGLISH_STOP_WORDS | set(_FOREIGN_WORDS.split())
    return stemmer, stop_words, frozenset(stemmer.stemWords(_EMPTY_WORDS.split()))
