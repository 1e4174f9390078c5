"""Horizontal bars from zero, with their 95% intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from exes_explainer.kinds.saliency.wording import Z95
from exes_gateway.reports.canvas import INK, MUTED, PALE, WIDE, Canvas, fill_of, text_width

_VALUE_ROOM = 66

Formatter = Callable[[float], str]


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    stderr: float = 0.0
    span: tuple[float, float] | None = None
    """An interval that is not symmetric."""

    @property
    def interval(self) -> tuple[float, float]:
        return self.span or (self.value - Z95 * self.stderr, self.value + Z95 * self.stderr)


def draw_bars(bars: Sequence[Bar], write: Formatter, width: int) -> str:
    """Labels stand beside their bars, or above them where the figure is narrow."""
    stacked = width < WIDE
    pitch = 48 if stacked else 30
    description = "; ".join(f"{bar.label} {write(bar.value)}" for bar in bars)
    canvas = Canvas(width, pitch * len(bars) + 8, f"Bars: {description}")
    left = 2 if stacked else min(width * 0.42, max(text_width(bar.label) for bar in bars) + 24)
    ends = [0.0, *(end for bar in bars for end in bar.interval)]
    scale = (width - left - _VALUE_ROOM) / (max(ends) - min(ends) or 1)
    zero = left - min(ends) * scale
    for row, bar in enumerate(bars):
        y = 4 + pitch * (row + 1) - 15
        if stacked:
            canvas.line((0, y - 31), (width, y - 31), PALE)
            canvas.text(0, y - 18, bar.label, room=width)
        else:
            canvas.text(left - 14, y, bar.label, anchor="end", room=left - 14)
        _draw_bar(canvas, bar, zero, scale, y)
        canvas.line((zero, y - (10 if stacked else 15)), (zero, y + (10 if stacked else 15)), MUTED)
        canvas.text(width, y, write(bar.value), anchor="end", colour=MUTED)
    return canvas.to_svg()


def _draw_bar(canvas: Canvas, bar: Bar, zero: float, scale: float, y: float) -> None:
    length = max(1, abs(bar.value) * scale)
    start = zero if bar.value > 0 else zero - length
    canvas.box(start, y - 8, length, 16, fill_of(bar.value), bar.label)
    if bar.stderr or bar.span:
        low, high = (zero + end * scale for end in bar.interval)
        canvas.line((low, y), (high, y), INK, 1.5)
        for x in (low, high):
            canvas.line((x, y - 4), (x, y + 4), INK, 1.5)
