"""What a table holds. Numbers stay numbers until they are shown, so that exports lose nothing."""

from exes_core.words.phrases import number, percent, signed


class Share(float):
    """From 0 to 1, shown as a percentage."""


class Rough(float):
    """Shown to three digits."""


class Signed(float):
    """An effect, shown with its sign."""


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
        case Share():
            return percent(cell)
        case Signed():
            return signed(cell)
        case Rough():
            return number(cell)
        case float():
            return f"{cell:.4g}"
        case list():
            return "\nand ".join(cell)
    return str(cell)
