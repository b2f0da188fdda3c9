"""Pictures and strips on a page. They stay vector, and share the document's fonts."""

import io
from collections.abc import Sequence
from functools import cache

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from arftool.arrays import Floats
from arftool.report import fonts
from arftool.report.picture import Area, Label, Markers, Pen, Picture, Stroke
from arftool.report.strips import HEIGHT, Strip

_OUTLINES = {
    "o": "{r} 0 m {r} {k} {k} {r} 0 {r} c -{k} {r} -{r} {k} -{r} 0 c "
    "-{r} -{k} -{k} -{r} 0 -{r} c {k} -{r} {r} -{k} {r} 0 c h",
    "D": "{d} 0 m 0 {d} l -{d} 0 l 0 -{d} l h",
    "|": "0 -{r} m 0 {r} l",
}
"""Of each marker, as PDF operators."""


class DrawnPicture(Flowable):
    """With its links and anchors."""

    def __init__(self, picture: Picture) -> None:
        super().__init__()
        self.picture, self.hAlign = picture, "CENTER"
        self.width, self.height = picture.width, picture.height

    def draw(self) -> None:
        _paint(self.canv, self.picture)
        for area, name in self.picture.links:
            corners = (area.left, self.height - area.bottom, area.right, self.height - area.top)
            self.canv.linkRect("", name, corners, relative=1, thickness=0)
        for area, name in self.picture.anchors:
            self.canv.bookmarkHorizontal(name, 0, self.height - area.top + 20)


class DrawnStrip(Flowable):
    """A table gives it the `height` of its row, so that an upright line runs on unbroken."""

    def __init__(self, strip: Strip) -> None:
        super().__init__()
        self.strip, self.width, self.height, self.hAlign = strip, strip.width, HEIGHT, "LEFT"

    def draw(self) -> None:
        _paint(self.canv, self.strip.picture(self.height))


def pdf_of(pictures: Sequence[Picture], border: float) -> bytes:
    """Each picture alone, on a page of its own size."""
    canvas = Canvas(output := io.BytesIO(), initialFontName=fonts.REGULAR)
    for picture in pictures:
        canvas.setPageSize((picture.width + 2 * border, picture.height + 2 * border))
        canvas.translate(border, border)
        _paint(canvas, picture)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def _paint(canvas: Canvas, picture: Picture) -> None:
    marks = picture.marks
    shapes = "\n".join(_shape(each) for each in marks if not isinstance(each, Label))
    canvas.addLiteral(f"q 1 0 0 -1 0 {picture.height:.2f} cm\n{shapes}\nQ")
    text = canvas.beginText()
    for label in (each for each in marks if isinstance(each, Label)):
        x, y = label.x, picture.height - label.y
        before = label.align and label.align * fonts.width(label.text, label.size, label.bold)
        turn = (0, 1, -1, 0, x, y - before) if label.turned else (1, 0, 0, 1, x - before, y)
        text.setTextTransform(*turn)
        text.setFillColor(label.colour)
        for font, piece in fonts.runs(label.text, label.bold):
            text.setFont(font, label.size)
            text.textOut(piece)
    canvas.drawText(text)


def _shape(mark: Area | Markers | Stroke) -> str:
    if isinstance(mark, Stroke):
        return f"{_ink(mark.pen)} {_path(mark.points)} S"
    if isinstance(mark, Area):
        fill, edge = mark.fill and f"{_rgb(mark.fill)} rg", mark.pen and _ink(mark.pen)
        operator = "B" if fill and edge else "f" if fill else "S"
        return f"{fill or ''} {edge or ''} {_path(mark.points)} h {operator}"
    pen = mark.pen
    outline = _OUTLINES[pen.marker].format(**pen.reaches)
    outline += " S" if pen.marker == "|" else " B" if pen.hollow else " f"
    # Every copy has the same outline, which costs next to nothing once compressed.
    copies = (f"q 1 0 0 1 {x:.1f} {y:.1f} cm {outline} Q" for x, y in mark.points.tolist())
    fill = "1 1 1" if pen.hollow else _rgb(pen.colour)
    return "\n".join([f"{fill} rg {_ink(Pen(pen.colour, pen.rim))}", *copies])


def _path(points: Floats) -> str:
    first, *others = (f"{x:.2f} {y:.2f}" for x, y in points.tolist())
    return f"{first} m {' l '.join(others)} l"


@cache
def _ink(pen: Pen) -> str:
    dashes = " ".join(f"{length:.2f}" for length in pen.dashes)
    return f"{_rgb(pen.colour)} RG {pen.width:.2f} w [{dashes}] 0 d"


@cache
def _rgb(colour: str) -> str:
    return " ".join(f"{part / 255:.3f}" for part in bytes.fromhex(colour[1:]))
