"""A ranking or a team, before and after some edits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from exes_core.wording.phrases import Names
from exes_gateway.reports.canvas import (
    HELPS,
    HELPS_PALE,
    HURTS,
    HURTS_PALE,
    INK,
    LINE,
    MUTED,
    PALE,
    WIDE,
    Canvas,
)

_PITCH = 26
_HEAD = 28
_FIRST_ROWS = 12
_MOST_MOVERS = 12


@dataclass(frozen=True)
class Side:
    picked: Sequence[str]
    beyond: Mapping[str, int | None] = field(default_factory=dict)
    """Ranks of some of the people who are not picked."""


@dataclass(frozen=True)
class Moves:
    before: Side
    after: Side
    names: Names
    ranked: bool
    followed: Sequence[str] = ()
    """Shown in bold, picked or not."""

    @property
    def joins(self) -> list[str]:
        return _only_in(self.after, self.before)

    @property
    def leaves(self) -> list[str]:
        return _only_in(self.before, self.after)


def _only_in(side: Side, other: Side) -> list[str]:
    others = set(other.picked)
    return [person for person in side.picked if person not in others]


Row = tuple[str, int | None]


def draw_moves(moves: Moves, width: int) -> str:
    joins, leaves = moves.joins[:_MOST_MOVERS], moves.leaves[:_MOST_MOVERS]
    movers = [*moves.followed, *joins, *leaves]
    sides = (moves.before, moves.after)
    inside = [_picked_rows(side, movers) for side in sides]
    outside = [_other_rows(side, movers) if moves.ranked else [] for side in sides]
    line = _HEAD + _PITCH * max(map(len, inside))
    below = max(map(len, outside))
    described = [f"{moves.names[person]} joins." for person in joins]
    described += [f"{moves.names[person]} leaves." for person in leaves]
    height = line + (22 + _PITCH * below if below else 0)
    canvas = Canvas(width, height, " ".join(["Before and after.", *described]))
    column = width * (0.4 if width >= WIDE else 0.47)
    heights: list[dict[str, float]] = []
    for number, (title, x) in enumerate((("Before", 0.0), ("After", width - column))):
        canvas.text(x + 8, 10, title, colour=MUTED, size=12, bold=True)
        heights.append({})
        for top, rows in ((_HEAD, inside[number]), (line + 22, outside[number])):
            for place, row in enumerate(rows):
                heights[-1][row[0]] = middle = top + _PITCH * place + 11
                _draw_row(canvas, moves, row, (x, middle), column, _mark(row[0], joins, leaves))
    for person, y in heights[0].items():
        if person in heights[1]:
            colour = _MARKS[_mark(person, joins, leaves)][0]
            ends = (column + 3, y), (width - column - 3, heights[1][person])
            canvas.line(*ends, colour, 1 if colour == LINE else 2, dashed=person in leaves)
    if below:
        canvas.line((0, line + 9), (width, line + 9), MUTED, dashed=True)
        top_k = f"top {len(moves.before.picked)} above"
        canvas.text(8, line + 9, top_k, colour=MUTED, size=11, backed=True)
    return canvas.to_svg()


_MARKS = {"": (LINE, PALE), "in": (HELPS, HELPS_PALE), "out": (HURTS, HURTS_PALE)}


def _mark(person: str, joins: list[str], leaves: list[str]) -> str:
    return "in" if person in joins else "out" if person in leaves else ""


def _picked_rows(side: Side, movers: list[str]) -> list[Row]:
    """Rows for the first few people picked, and for anyone who moves."""
    return [
        (person, rank)
        for rank, person in enumerate(side.picked, 1)
        if rank <= _FIRST_ROWS or person in movers
    ]


def _other_rows(side: Side, movers: list[str]) -> list[Row]:
    rows = {person: side.beyond.get(person) for person in movers if person not in side.picked}
    return sorted(rows.items(), key=lambda row: row[1] or float("inf"))


def _draw_row(
    canvas: Canvas, moves: Moves, row: Row, at: tuple[float, float], column: float, mark: str
) -> None:
    (person, rank), (x, y), (colour, fill) = row, at, _MARKS[mark]
    canvas.box(x, y - 11, column, 22, fill)
    number = f"{rank:,}" if rank else "–"
    indent = 8 + max(22, 7 * len(number) + 6) * moves.ranked
    if moves.ranked:
        canvas.text(x + indent - 7, y, number, anchor="end", colour=MUTED, size=12)
    sign = {"in": "▲ in", "out": "▼ out", "": ""}[mark][: None if canvas.width >= WIDE else 1]
    room = column - indent - 8 * len(sign) - 8
    name, bold = moves.names[person], person in moves.followed
    canvas.text(x + indent, y, name, colour=INK, size=12, bold=bold, room=room)
    if sign:
        canvas.text(x + column - 6, y, sign, anchor="end", colour=colour, size=11, bold=True)
