"""Lists in a column's cells. The separator is inferred from the whole column."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from html import unescape
from html.entities import html5

from exes_core.cleaning import clean, skill_key
from exes_ingest.cells.structures import Item, structured_items

_SURE_SEPARATOR = re.compile(r"[\r\n;|；•]")
_BETWEEN_SURE = re.compile(r"(?:\([^()\r\n]*\)|[^\r\n;|；•])+")
_BETWEEN_COMMAS = re.compile(r"(?:\([^()]*\)|[^,，、])+")
_ENTITY = re.compile(r"&(#\d{1,7};|#[xX][\da-fA-F]{1,6};|\w+;)")
_WITH_LEVEL = re.compile(r"(.+)(?:(?<!\d):|: |=| [-–] )([^:=]+)|(.+)[(\[]([^()\[\]]+)[)\]]")
_LONGEST_GRADED = 300


def without_entities(text: str) -> str:
    """Decode HTML entities, so the `;` in `&#246;` is not a separator. `R&D;` is left alone."""

    def decoded(found: re.Match[str]) -> str:
        return unescape(found[0]) if found[1][0] == "#" else html5.get(found[1], found[0])

    return _ENTITY.sub(decoded, text) if "&" in text else text


def split_list(text: str, separator: str | None = None) -> list[str]:
    return [item.name or item.id for item in Lists([text], separator).items(text)]


class Lists:
    """Splits on line breaks, semicolons or bars, or else on commas outside brackets."""

    def __init__(self, cells: Sequence[str], separator: str | None = None) -> None:
        self.cells, self._separator = cells, separator

    def items(self, cell: str) -> list[Item]:
        if (structure := structured_items(cell)) is not None:
            return structure
        text = without_entities(cell)
        if self._separator:
            parts = text.split(self._separator)
        else:
            parts = self.surely_parted(text) or self.parted_by_commas(clean(text))
        return [Item(part) for part in map(clean, parts) if part]

    def surely_parted(self, text: str) -> list[str]:
        """Split on unambiguous separators (not commas). Empty if there are none."""
        parts = _BETWEEN_SURE.findall(text) if _SURE_SEPARATOR.search(text) else []
        return parts * (parts != [text])

    def parted_by_commas(self, text: str) -> list[str]:
        """Split on commas, unless it is one item elsewhere: `Health, Safety and Environment`."""
        parts = _BETWEEN_COMMAS.findall(text)
        return [text] if len(parts) > 1 and skill_key(text) in self.sure_items else parts

    @cached_property
    def sure_items(self) -> set[str]:
        """The items of the column's lists that have an unambiguous separator."""
        parts = {part for cell in self.cells for part in self.surely_parted(without_entities(cell))}
        return set(map(skill_key, parts))


def with_levels(lists: list[list[Item]], is_level: Callable[[str], bool]) -> list[list[Item]]:
    """Parse levels like `SQL: 3`, if enough items have one. A lone `Python (3)` may be a name."""
    names = {item.name for items in lists for item in items if not item.level}
    graded = {}
    for name in names:
        if len(name) <= _LONGEST_GRADED and (found := _WITH_LEVEL.fullmatch(name)):
            skill, level = (clean(part) for part in found.groups() if part is not None)
            if is_level(level):
                graded[name] = Item(skill, level)
    if len(graded) < min(len(names), max(2, len(names) / 4)):
        return lists
    return [
        [item if item.level else graded.get(item.name, item) for item in each] for each in lists
    ]
