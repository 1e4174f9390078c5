"""What a table holds. Numbers stay numbers until they are shown, so that exports lose nothing."""

from collections.abc import Callable


class Shown(float):
    """A number with its own way of being written."""

    text: str


def shown(value: float | None, write: Callable[[float], str]) -> Shown | None:
    if value is None:
        return None
    cell = Shown(value)
    cell.text = write(value)
    return cell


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
