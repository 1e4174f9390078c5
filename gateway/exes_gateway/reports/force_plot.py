"""A force plot: what helps pushes the outcome right from its base, and what hurts pushes back."""

from collections.abc import Callable, Sequence
from itertools import accumulate

from exes_gateway.reports.bar_chart import Bar, Formatter
from exes_gateway.reports.canvas import (
    HELPS,
    HURTS,
    INK,
    MUTED,
    PAPER,
    Canvas,
    colour_of,
    fill_of,
    text_width,
)

_TOP, _BOTTOM = 52, 82
_POINT = 7
_LEAST_WIDTH = 9
_LEAST_LABELLED = 50


def draw_force(bars: Sequence[Bar], ends: tuple[Bar, Bar], write: Formatter, width: int) -> str:
    """`ends` are the base value and the outcome."""
    (base, outcome), labels = (end.value for end in ends), [end.label for end in ends]
    canvas = Canvas(width, 150, f"Force plot. {labels[0]}. {labels[1]}.")
    helping = sorted((bar for bar in bars if bar.value > 0), key=lambda bar: -bar.value)
    hurting = sorted((bar for bar in bars if bar.value < 0), key=lambda bar: bar.value)
    low = min(base, outcome - sum(bar.value for bar in helping))
    high = max(base, outcome - sum(bar.value for bar in hurting))
    scale = (width - 2 * _POINT - 2) / (high - low or 1)

    def x_of(value: float) -> float:
        return _POINT + 1 + (value - low) * scale

    for side in (helping, hurting):
        _draw_side(canvas, _pooled(side, _LEAST_WIDTH / scale), outcome, x_of, write)
    if base != outcome:
        canvas.line((x_of(base), 18), (x_of(base), _TOP), MUTED)
        _mark(canvas, x_of(base), 9, labels[0], bold=False)
    canvas.line((x_of(outcome), 40), (x_of(outcome), _TOP), INK, 2)
    _mark(canvas, x_of(outcome), 31, labels[1], bold=True)
    canvas.text(0, 140, "Helps →", colour=HELPS, size=12, bold=True)
    canvas.text(width, 140, "← Holds back", anchor="end", colour=HURTS, size=12, bold=True)
    return canvas.to_svg()


def _pooled(side: list[Bar], least: float) -> list[Bar]:
    """Merge the bars that are too thin to see into one."""
    kept = [bar for bar in side if abs(bar.value) >= least]
    rest = side[len(kept) :]
    if len(rest) < 2:
        return side
    return [*kept, Bar(f"{len(rest):,} smaller", sum(bar.value for bar in rest))]


def _draw_side(
    canvas: Canvas,
    side: list[Bar],
    outcome: float,
    x_of: Callable[[float], float],
    write: Formatter,
) -> None:
    edges = [x_of(edge) for edge in accumulate((-bar.value for bar in side), initial=outcome)]
    middle = (_TOP + _BOTTOM) / 2
    for number, (bar, head, tail) in enumerate(zip(side, edges, edges[1:], strict=False)):
        point = _POINT if bar.value > 0 else -_POINT
        corners = [(tail, _TOP), (head, _TOP), (head + point * bool(number), middle)]
        corners += [(head, _BOTTOM), (tail, _BOTTOM), (tail + point, middle)]
        if number == 0 and abs(head - tail) < _POINT:
            corners.pop()
        colour, room = colour_of(bar.value), abs(head - tail)
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)
        outline = {"points": points, "fill": fill_of(bar.value), "stroke": PAPER}
        canvas.shape("polygon", {**outline}, f"{bar.label}: {write(bar.value)}")
        if room >= _LEAST_LABELLED:
            x = (head + tail) / 2
            canvas.text(x, 97, bar.label, anchor="middle", colour=colour, size=12, room=room - 4)
            canvas.text(x, 113, write(bar.value), anchor="middle", colour=MUTED, size=11)


def _mark(canvas: Canvas, x: float, y: float, label: str, bold: bool) -> None:
    half = text_width(label) / 2 + 4
    x = max(half, min(x, canvas.width - half))
    canvas.text(x, y, label, anchor="middle", colour=INK if bold else MUTED, bold=bold, backed=True)
