"""Numbers in any usual spelling. The whole column shows what a comma or a point means."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from exes_core.cleaning import skill_key
from exes_ingest.doubts import Choice, unsure


def _spelling(decimal: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(
        rf"([-+]?)(?=[{decimal}]?\d)({grouped}|\d*)(?:[{decimal}](\d*))?(e[-+]?\d{{1,3}})?"
    )


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_LONGEST = 60


@lru_cache(maxsize=2**16)
def readings(text: str) -> dict[str, Decimal]:
    """The text's value under each decimal mark that makes it a valid number."""
    key = skill_key(text).replace("−", "-") if len(text) <= _LONGEST else ""
    found = {}
    for mark, spelling in _SPELLINGS.items():
        if match := spelling.fullmatch(key):
            sign, whole, fraction, exponent = match.groups("")
            digits = "".join(filter(str.isdigit, whole))
            found[mark] = Decimal(f"{sign}{digits or 0}.{fraction}{exponent}")
    return found


class Numbers:
    def __init__(self, cells: Iterable[str], decimal_mark: str | None) -> None:
        self._given = decimal_mark
        self._telling = {c: mark for c in cells if len(readings(c)) == 1 for mark in readings(c)}

    def value(self, text: str) -> Decimal | None:
        values = readings(text)
        if len(set(values.values())) < 2:
            return next(iter(values.values()), None)
        if mark := self._given or self._settled(text):
            return values[mark]
        raise unsure(
            f"the mark in {text!r} could separate thousands or decimals.",
            [Choice(["--decimal-mark", m], f"it is {float(v):g}") for m, v in values.items()],
        )

    def _settled(self, text: str) -> str | None:
        marks = set(self._telling.values())
        if marks == {","} and "." in text:
            # People who type 1,5 also type 1.250 for one and a quarter.
            return "," if any("." in cell for cell in self._telling) else None
        if not marks:
            return "." if "." in text else None
        return marks.pop() if len(marks) == 1 else None
