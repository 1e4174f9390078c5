"""Dates as people write them, short of guessing whether the day or the month comes first."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from exes_client.errors import BadInput

_FORMATS = ("%Y-%m-%d", "%Y", "%Y-%m", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y")
_TIME = re.compile(r"[T ]\d\d?:\d\d.*|\.0$")
_UNKNOWN = {"", "0", "-", "n/a"}


@lru_cache(maxsize=2**16)
def parse_date(text: str, date_format: str | None = None) -> date | None:
    """A year alone stands for its first day."""
    if text.casefold() in _UNKNOWN:
        return None
    attempts = [(_TIME.sub("", text), form) for form in _FORMATS]
    if date_format:
        attempts[:0] = [(text, date_format), (_TIME.sub("", text), date_format)]
    for written, form in attempts:
        with suppress(ValueError, re.error):
            return datetime.strptime(written, form).date()
    raise BadInput(
        f"{text[:40]!r} is not a date that reads only one way. Write YYYY-MM-DD, "
        "or name the form, as in --date-format %d/%m/%Y."
    )
