"""Dates as people write them. The whole column shows whether the day or the month comes first."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cached_property, lru_cache

from exes_client.errors import BadInput
from exes_ingest.doubts import Choice, unsure

_PLAIN = ("%Y-%m-%d", "%Y", "%Y-%m", "%Y/%m/%d", "%Y.%m.%d", "%Y/%m", "%m/%Y", "%Y年%m月%d日")
_WORDED = [
    form.format(month)
    for form in ("%d {} %Y", "{} %d %Y", "%d {} %y", "{} %Y")
    for month in ("%b", "%B")
]
_ORDERS = ("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d")
_THREE_NUMBERS = re.compile(r"\d\d?([-./])\d\d?\1(\d\d){1,2}")
_TIME = re.compile(r",?[T ]\d\d?:\d\d.*|\.0$")
_TRIMMINGS = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|[-/.,]", re.I)
_SERIAL, _SERIAL_ZERO = re.compile(r"[2-5]\d{4}(\.\d+)?"), date(1899, 12, 30)
_UNKNOWN = {"", "0", "-", "n/a"}


def parse_date(text: str, date_format: str | None = None) -> date | None:
    """A year alone stands for its first day."""
    return _plain_date(text, date_format) or Dates([text], date_format).day(text)


class Dates:
    def __init__(self, cells: Iterable[str], date_format: str | None) -> None:
        self._cells, self._format = cells, date_format

    def day(self, text: str) -> date | None:
        if text.casefold() in _UNKNOWN:
            return None
        if day := _plain_date(text, self._format):
            return day
        if not (days := _days_by_order(text)):
            raise BadInput(
                f"{text[:40]!r} is not a date in a known form. Write YYYY-MM-DD, or name the form, "
                "as in --date-format '%Y week %W day %w'."
            )
        if not (fitting := {order: day for order, day in days.items() if order in self._orders}):
            raise BadInput(
                f"{text!r} has its day and month in another order than other dates of the "
                "column. Write them all as YYYY-MM-DD."
            )
        # Dates written with dots conventionally put the day first.
        if len(set(fitting.values())) == 1 or (text.count(".") == 2 and _day_first(fitting)):
            return next(iter(fitting.values()))
        mark = next(each for each in text if not each.isdigit())
        raise unsure(
            f"{text!r} has several readings, and neither other dates nor --date-format settle it.",
            [
                Choice(["--date-format", order.replace("/", mark)], f"it is {day.day} {day:%B %Y}")
                for order, day in fitting.items()
            ],
        )

    @cached_property
    def _orders(self) -> set[str]:
        """The day and month orders that fit every date in the column, with 2- or 4-digit years."""
        fitting = {order.lower() for order in _ORDERS}
        for cell in self._cells:
            if not _plain_date(cell, self._format) and (days := _days_by_order(cell)):
                fitting &= {order.lower() for order in days}
        return {order for order in _ORDERS if order.lower() in fitting}


def _day_first(orders: Iterable[str]) -> bool:
    return any(order.startswith("%d") for order in orders)


@lru_cache(maxsize=2**16)
def _plain_date(text: str, date_format: str | None) -> date | None:
    """Parse a date that is unambiguous or matches `date_format`. Otherwise None."""
    short = _TIME.sub("", text)
    attempts = [(each, date_format) for each in (text, short) if date_format]
    attempts += [(short, form) for form in _PLAIN]
    if len(short) == len("YYYYMMDD"):
        attempts.append((short, "%Y%m%d"))
    worded = " ".join(_TRIMMINGS.sub(" ", short).split())
    for written, form in (*attempts, *((worded, form) for form in _WORDED)):
        if day := _parsed(written, form):
            return day
    return _SERIAL_ZERO + timedelta(int(float(text))) if _SERIAL.fullmatch(text) else None


@lru_cache(maxsize=2**16)
def _days_by_order(text: str) -> dict[str, date]:
    if not (match := _THREE_NUMBERS.fullmatch(_TIME.sub("", text))):
        return {}
    days = ((order, _parsed(match[0].replace(match[1], "/"), order)) for order in _ORDERS)
    return {order: day for order, day in days if day}


def _parsed(text: str, form: str) -> date | None:
    with suppress(ValueError, re.error):
        return datetime.strptime(text, form).date()
    return None
