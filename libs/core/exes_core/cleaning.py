"""One form for text that looks the same."""

import re
import unicodedata

# Terminal colours, control codes, soft hyphens, zero-width spaces and direction marks.
_UNSEEN = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
)


def clean(text: str) -> str:
    """Composed accents, single spaces, and nothing invisible."""
    if not text.isprintable():
        text = _UNSEEN.sub("", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def skill_key(name: str) -> str:
    """What makes two spellings one skill: case and spacing do not count, punctuation does."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
