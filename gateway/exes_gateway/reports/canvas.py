"""An SVG document to draw on. It holds no styles, so it looks the same in a page and on its own."""

from xml.etree.ElementTree import Element, SubElement, fromstring, register_namespace, tostring

from rich.cells import cell_len, set_cell_size

from exes_core.wording.phrases import printable

# Blue and orange suit all common colour blindness. Shape and sign carry the same meaning.
HELPS, HELPS_PALE = "#1f63b5", "#dfebfa"
HURTS, HURTS_PALE = "#b4500b", "#fbe8d8"
INK, MUTED, LINE, PALE, PAPER = "#1b2533", "#586577", "#c5cdd8", "#f1f4f8", "#ffffff"
DASHES = "7 5"
FONT_SIZE = 13
WIDE, NARROW = 760, 330

_NAMESPACE = "http://www.w3.org/2000/svg"
_HEADING = 60
_CELL = 0.55  # The mean width of a letter, as a share of the font's size.

Value = str | float | None


def text_width(text: str, size: float = FONT_SIZE) -> float:
    return cell_len(text) * size * _CELL


def colour_of(value: float) -> str:
    return HELPS if value > 0 else HURTS


def fill_of(value: float) -> str:
    """A lighter shade than `colour_of`, so that a dark line shows on it."""
    return "#5b94d8" if value > 0 else "#dd8140"


class Canvas:
    def __init__(self, width: float, height: float, description: str) -> None:
        self.width, self.height = round(width), round(height)
        self._root = Element("svg", xmlns=_NAMESPACE, role="img")
        self._root.attrib |= {
            "viewBox": f"0 0 {self.width} {self.height}",
            "width": str(self.width),
            "height": str(self.height),
            "aria-label": printable(description),
            "font-family": "Inter, system-ui, sans-serif",
            "font-size": str(FONT_SIZE),
            "fill": INK,
        }
        self.shape("rect", {"width": self.width, "height": self.height, "fill": PAPER})

    def shape(self, tag: str, attributes: dict[str, Value], tip: str | None = None) -> Element:
        written = {
            name: value if isinstance(value, str) else f"{value:.1f}"
            for name, value in attributes.items()
            if value is not None
        }
        element = SubElement(self._root, tag, written)
        if tip:
            SubElement(element, "title").text = printable(tip)
        return element

    def line(
        self,
        start: tuple[float, float],
        end: tuple[float, float],
        colour: str = LINE,
        width: float = 1,
        dashed: bool = False,
        tip: str | None = None,
    ) -> None:
        ends: dict[str, Value] = {"x1": start[0], "y1": start[1], "x2": end[0], "y2": end[1]}
        dashes = DASHES if dashed else None
        stroke: dict[str, Value] = {
            "stroke": colour,
            "stroke-width": width,
            "stroke-dasharray": dashes,
        }
        self.shape("line", ends | stroke, tip)

    def box(
        self, x: float, y: float, width: float, height: float, fill: str, tip: str | None = None
    ) -> None:
        place: dict[str, Value] = {"x": x, "y": y, "width": width, "height": height}
        self.shape("rect", place | {"rx": min(4, width / 2), "fill": fill}, tip)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        anchor: str = "start",
        colour: str = INK,
        size: float = FONT_SIZE,
        bold: bool = False,
        room: float | None = None,
        backed: bool = False,
    ) -> None:
        """Centred on `y`. Text wider than `room` is cut short, and shown whole on hovering."""
        shown = text = printable(text)
        if room is not None and text_width(text, size) > room:
            shown = set_cell_size(text, max(1, int(room / size / _CELL) - 1)).rstrip() + "…"
        attributes: dict[str, Value] = {"x": x, "y": y + size * 0.35, "text-anchor": anchor}
        attributes |= {"fill": colour, "font-size": size, "font-weight": "600" if bold else None}
        if backed and shown:
            width = text_width(shown, size)
            left = x - width * {"start": 0, "middle": 0.5, "end": 1}[anchor]
            backing: dict[str, Value] = {"x": left, "y": y - 7, "width": width, "height": 14}
            self.shape("rect", backing | {"fill": PAPER, "fill-opacity": 0.9})
        self.shape("text", attributes, None if shown == text else text).text = shown

    def to_svg(self) -> str:
        return tostring(self._root, encoding="unicode")


def with_heading(svg: str, title: str, detail: str) -> str:
    """Add a title and subtitle, for a figure that is exported on its own."""
    register_namespace("", _NAMESPACE)
    root = fromstring(svg)
    width, height = (int(root.attrib[side]) for side in ("width", "height"))
    heading = Canvas(width, _HEADING, "")
    heading.text(8, 16, title, size=15, bold=True, room=width - 16)
    heading.text(8, 37, detail, colour=MUTED, room=width - 16)
    SubElement(root, "g", transform=f"translate(0 -{_HEADING})").extend(heading._root)
    root.set("viewBox", f"0 -{_HEADING} {width} {height + _HEADING}")
    root.set("height", str(height + _HEADING))
    return tostring(root, encoding="unicode")
