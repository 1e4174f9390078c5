"""A result's detail as tables, for a terminal, a page or a spreadsheet alike.

Numbers stay numbers until they are shown, so that exports lose nothing.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from exes_core.wording.phrases import percent


class Shown(float):
    """A number with its own way of being written."""

    text: str


class Link(str):
    """A page makes it an anchor, if it is a web address."""

    @property
    def is_safe(self) -> bool:
        return self.lower().startswith(("https://", "http://"))


def shown(value: float | None, write: Callable[[float], str]) -> Shown | None:
    if value is None:
        return None
    cell = Shown(value)
    cell.text = write(value)
    return cell


def share(value: float | None) -> Shown | None:
    return shown(value, percent)


Cell = str | int | float | list[str] | None


def is_number(cell: object) -> bool:
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def cell_text(cell: object) -> str:
    """A list becomes a line for each item."""
    match cell:
        case None:
            return ""
        case bool():
            return "yes" if cell else "no"
        case Shown():
            return cell.text
        case float():
            return f"{cell:.4g}"
        case list():
            return "\nand ".join(cell)
    return str(cell)


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    meanings: Mapping[str, str] = field(default_factory=dict)
    """Of the columns that need explaining."""
    leads: bool = False
    """Whether it comes before the figures and the other tables."""

    @property
    def legend(self) -> str:
        return " ".join(f"{c}: {self.meanings[c]}." for c in self.columns if c in self.meanings)

    def without_blank_columns(self) -> Table:
        kept = [n for n in range(len(self.columns)) if any(row[n] is not None for row in self.rows)]
        if not kept:
            return self
        rows = [[row[n] for n in kept] for row in self.rows]
        return replace(self, columns=[self.columns[n] for n in kept], rows=rows)
