"""Lists of people, where a comma may also stand inside a name."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

from exes_client.schemas.imports import ImportOptions
from exes_ingest.cells.lists import Lists, without_entities
from exes_ingest.doubts import Choice, unsure

_AND = re.compile(r",? (?:and|&) ")
_INITIALS = re.compile(r"(?:[^\W\d_]\.[- ]?){1,4}")
_SURNAME_AND_INITIALS = re.compile(r".+ [A-ZÀ-Þ]{1,3}\.?")
_SUFFIX = re.compile(r"[JS]r\.?|II|III|IV|Ph\.?D\.?|MD|MBA")
_PARTICLES = re.compile(r"^(?:(?:van|von|de[lnr]?|d[aiu]|l[ae]|dos|bin|al) )+", re.IGNORECASE)


class NameLists(Lists):
    def __init__(
        self,
        cells: Sequence[str],
        options: ImportOptions,
        is_known: Callable[[str], bool] = lambda name: False,
    ) -> None:
        super().__init__(cells, options.separator)
        self._order, self._is_known = options.names, is_known

    def surely_parted(self, text: str) -> list[str]:
        if parts := super().surely_parted(text):
            return [name for part in parts for name in _run_of_names(part)]
        # As BibTeX has it: Vale, Ana and Reed, Bo.
        parts = _AND.split(text)
        return parts if len(parts) > 1 and all(part.count(",") == 1 for part in parts) else []

    def parted_by_commas(self, text: str) -> list[str]:
        if self._is_known(text):
            return [text]
        parts = _name_parts(text)
        if len(parts) % 2 or any(map(_has_initials, parts)) or not self._surnames_come_first:
            return parts
        return [f"{last}, {first}" for last, first in zip(parts[::2], parts[1::2], strict=True)]

    @cached_property
    def _surnames_come_first(self) -> bool:
        if self._order:
            return self._order == "surname_first"
        if self.sure_items - {""}:
            return 2 * sum("," in name for name in self.sure_items) >= len(self.sure_items - {""})
        lists = [parts for cell in self.cells if (parts := _name_parts(without_entities(cell)))]
        if not lists or any(len(parts) % 2 for parts in lists):
            return False
        lasts, firsts = ({part for parts in lists for part in parts[n::2]} for n in (0, 1))
        # Surnames and first names rarely overlap, but whole names appear in any position.
        if 10 * len(lasts & firsts) > len(lasts) or any(map(self._is_known, lasts)):
            return False
        if 2 * sum(map(_is_one_word, lasts)) <= len(lasts):
            return False
        last, first = lists[0][:2]
        raise unsure(
            f"in {f'{last}, {first}'!r} the comma could separate two people, or be in one name.",
            [
                Choice(["--names", "surname_first"], f"{f'{first} {last}'!r} is one person"),
                Choice(["--names", "whole"], f"{last!r} and {first!r} are two"),
            ],
        )


def _name_parts(text: str) -> list[str]:
    """Split on commas, keeping initials and suffixes attached: `Vale, A.`, `Bo Reed, Jr.`"""
    parts: list[str] = []
    for part in filter(None, map(str.strip, re.split(r"[,，、]", _AND.sub(",", text)))):
        if parts and (_SUFFIX.fullmatch(part) or _INITIALS.fullmatch(part)):
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    return parts


def _run_of_names(text: str) -> list[str]:
    """Split PubMed-style authors, who are separated by commas within a semicolon-separated list."""
    parts = [part.strip() for part in text.split(",")]
    return parts if all(map(_SURNAME_AND_INITIALS.fullmatch, parts)) else [text]


def _has_initials(part: str) -> bool:
    return bool(_INITIALS.fullmatch(part.rpartition(", ")[2]))


def _is_one_word(part: str) -> bool:
    word = _PARTICLES.sub("", part)
    return word[:1].isupper() and re.sub("[-'’]", "", word).isalpha()
