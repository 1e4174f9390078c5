"""An attribute's cells as values, so that numbers and dates can be compared."""

import re
from collections.abc import Sequence
from contextlib import suppress

from exes_client.errors import BadInput
from exes_client.schemas.imports import ImportOptions
from exes_core.attributes import value_text
from exes_ingest.cells.dates import Dates
from exes_ingest.cells.numbers import Numbers, readings

_NO_VALUE = {"", "-", "–", "?", "n/a", "na", "nan", "none", "null", "unknown", "tbd"}
# Codes that look like numbers, such as the floor 3E1 or the phone number +49.
_CODE = re.compile(r"\+.*|\d+[eE]\d+")
_AS_STORED = re.compile(r"-?[0-9]+(\.[0-9]{1,2}|\.[0-9]{4,})?")


def attribute_values(cells: Sequence[str], options: ImportOptions) -> list[str]:
    """Normalise an attribute's cells, with '' for no value. Ambiguous values stay as text.

    Placeholders count as missing only among numbers or dates: NA may be a real region.
    """
    texts = list(map(value_text, cells))
    given = {c for c, text in zip(cells, texts, strict=True) if text.casefold() not in _NO_VALUE}
    with suppress(BadInput):
        if given and all(readings(cell) and not _CODE.fullmatch(cell) for cell in given):
            numbers = Numbers(given, options.decimal_mark)
            return [_number(cell, numbers) if cell in given else "" for cell in cells]
        if given and all(len(re.findall(r"\w+", cell)) >= 3 for cell in given):
            dates = Dates(given, options.date_format)
            return [str(dates.day(cell)) if cell in given else "" for cell in cells]
    return texts


def _number(cell: str, numbers: Numbers) -> str:
    """Normalise a number, keeping the leading zeros of one like 007."""
    return value_text(cell if _AS_STORED.fullmatch(cell) else f"{numbers.value(cell):f}")
