"""Patterns that find a person's id or name in other text. Match them without regard to case."""

import re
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


def pattern_of(labels: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(bounded, telling(labels))) or "(?!)", re.IGNORECASE)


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
