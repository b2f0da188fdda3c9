"""A picture as SVG, in which text stays text."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from arftool.arrays import Floats
from arftool.report import fonts, theme
from arftool.report.picture import CENTRE, LEFT, RIGHT, Area, Label, Markers, Pen, Picture

_ANCHORS = {LEFT: "start", CENTRE: "middle", RIGHT: "end"}
_OUTLINES = {
    "o": "m-{r} 0a{r} {r} 0 0 0 {w} 0a{r} {r} 0 0 0 -{w} 0",
    "D": "m-{d} 0l{d} {d}l{d} -{d}l-{d} -{d}z",
    "|": "m0 -{r}v{w}",
}
"""Of each marker, from its centre."""


def svg_of(picture: Picture, border: float) -> bytes:
    """The file's content."""
    width, height = (f"{side + 2 * border:.2f}" for side in (picture.width, picture.height))
    frame = {"width": f"{width}pt", "height": f"{height}pt", "viewBox": f"0 0 {width} {height}"}
    root = Element("svg", frame, xmlns="http://www.w3.org/2000/svg")
    _add(root, "rect", width=width, height=height, fill=theme.WHITE)
    family = f"'{fonts.FAMILY}', Calibri, Arial, sans-serif"
    group = _add(root, "g", transform=f"translate({border} {border})", font_family=family)
    for mark in picture.marks:
        if isinstance(mark, Label):
            _label(group, mark)
        elif isinstance(mark, Markers):
            _markers(group, mark)
        else:
            closed = isinstance(mark, Area)
            path, fill = f"M{'L'.join(_places(mark.points))}", getattr(mark, "fill", None)
            _add(group, "path", d=path + "z" * closed, fill=fill or "none", **_ink(mark.pen))
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def _label(group: Element, label: Label) -> None:
    _add(
        group,
        "text",
        transform=f"translate({label.x:.2f} {label.y:.2f})" + " rotate(-90)" * label.turned,
        font_size=label.size,
        font_weight=600 if label.bold else 400,
        fill=label.colour,
        text_anchor=_ANCHORS[label.align],
    ).text = fonts.isolated(label.text)


def _markers(group: Element, mark: Markers) -> None:
    pen = mark.pen
    outline = _OUTLINES[pen.marker].format(**pen.reaches)
    path = "".join(f"M{place}{outline}" for place in _places(mark.points))
    fill = theme.WHITE if pen.hollow else pen.colour
    _add(group, "path", d=path, fill=fill, **_ink(Pen(pen.colour, pen.rim)))


def _places(points: Floats) -> list[str]:
    return [f"{x:.2f} {y:.2f}" for x, y in points.tolist()]


def _ink(pen: Pen | None) -> dict[str, Any]:
    if not pen:
        return {}
    dashes = " ".join(map(str, pen.dashes)) or "none"
    return {"stroke": pen.colour, "stroke_width": f"{pen.width:.2f}", "stroke_dasharray": dashes}


def _add(parent: Element, tag: str, **attributes: Any) -> Element:
    return SubElement(parent, tag, {k.replace("_", "-"): str(x) for k, x in attributes.items()})
