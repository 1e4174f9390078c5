"""An attribute's cells as values, so that numbers and dates can be compared."""

import re
from collections.abc import Sequence
from contextlib import suppress

from exes_client.errors import BadInput
from exes_core.attributes import value_text
from exes_ingest.cells.dates import parse_date

_NO_VALUE = {"", "-", "–", "?", "n/a", "#n/a", "na", "nan", "none", "null", "unknown", "tbd"}
_NUMBER = re.compile(r"-?\d+(\.\d+|,(?!\d{3}$)\d+)?")
"""1,000 could be one or a thousand, so it stays text."""


def attribute_values(cells: Sequence[str], date_format: str | None) -> list[str]:
    """'' for no value. A placeholder counts as one only among numbers or dates, since elsewhere it
    may be a value, as NA is among regions."""
    texts = list(map(value_text, cells))
    given = {text for text in texts if text.casefold() not in _NO_VALUE}
    if given and all(map(_NUMBER.fullmatch, given)):
        return [value_text(text.replace(",", ".")) if text in given else "" for text in texts]
    with suppress(BadInput):
        if given and all(len(re.findall(r"\w+", text)) >= 3 for text in given):
            days = {text: parse_date(text, date_format) for text in given}
            return [str(days.get(text) or "") for text in texts]
    return texts
