"""Patterns that find a person's id or name in other text. Match them without regard to case."""

import re
import unicodedata
from collections.abc import Iterable

REMOVED = "[removed]"
_UNMISTAKABLE_LENGTH = 8
_BETWEEN_WORDS = "(?-i:(?<![A-Za-z])|(?![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
"""Also those of ThanksAdaLovelace."""


def telling(labels: Iterable[str]) -> list[str]:
    """Longest first. "7" or "Al" points to nobody outside a list of people, and is left out."""
    kept = (label for label in labels if not re.fullmatch(r"\d{1,6}|[ -~]{1,2}", label))
    return sorted(kept, key=lambda label: (-len(label), label))


def is_word(label: str) -> bool:
    """Such a label, like `max` or `rank`, also turns up where nobody is meant."""
    return label.isalpha() and label.isascii()


def spellings(labels: Iterable[str]) -> set[str]:
    """José García is also "García, José", and the other way round, and either without accents."""
    orders = set()
    for label in labels:
        first, _, last = label.rpartition(" ")
        surname, comma, given = label.partition(", ")
        orders |= {label, f"{given} {surname}" if comma else f"{last}, {first}" if first else label}
    parted = (unicodedata.normalize("NFD", each) for each in orders)
    return orders | {unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", e)) for e in parted}


def pattern_of(labels: Iterable[str]) -> re.Pattern[str]:
    every = telling(spellings(labels))
    return re.compile("|".join(map(bounded, every)) or "(?!)", re.IGNORECASE)


def loose(label: str) -> str:
    """Ada Lovelace is also ada-lovelace and AdaLovelace."""
    parts = re.split(r"[ ._-]+", label.strip(" ._-")) if label.strip(" ._-") else [label]
    return "[ ._-]*".join(map(re.escape, parts))


def bounded(label: str) -> str:
    """`loose`, but not as part of a longer word or number: Alex Chen is not Alex Cheng."""
    if len(label) >= _UNMISTAKABLE_LENGTH:
        return (
            _BETWEEN_WORDS + loose(label) + (r"(?!\d)" if label[-1].isdigit() else _BETWEEN_WORDS)
        )
    return rf"(?<![a-z0-9]){loose(label)}(?![a-z0-9])"
