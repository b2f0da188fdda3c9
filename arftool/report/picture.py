"""A figure measured in points, which can stand in the report or be saved alone."""

import io
import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Affine2D
from reportlab.pdfgen.canvas import Canvas

from arftool.errors import UsageError
from arftool.files import PathLike
from arftool.report import fonts, theme
from arftool.report.renderer import BOLD_WEIGHT, CanvasRenderer
from arftool.report.trees.layout import Line, Rectangle

Style = dict[str, Any]

FORMATS = ("pdf", "svg", "png")
BORDER = 8.0

_STYLE = {
    "font.family": fonts.FAMILY,
    "font.size": theme.SMALL,
    "text.color": theme.INK,
    "text.parse_math": False,
    "axes.edgecolor": theme.LINE,
    "axes.facecolor": "none",
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "lines.linewidth": 1.2,
    "lines.markeredgewidth": 0,
    "svg.fonttype": "none",
    "svg.hashsalt": "arftool",
    **{
        f"{axis}tick.{key}": value
        for axis in "xy"
        for key, value in {
            "color": theme.LINE,
            "labelcolor": theme.INK,
            "labelsize": theme.SMALLEST,
            "major.size": 2.5,
            "major.width": 0.6,
            "major.pad": 2,
        }.items()
    },
}


def styled() -> AbstractContextManager[Any]:
    """Pictures are made and drawn inside this, whatever the user's own matplotlib settings."""
    return matplotlib.style.context(["default", _STYLE])


def format_of(path: PathLike) -> str:
    extension = Path(path).suffix.removeprefix(".").lower()
    if extension not in FORMATS:
        raise UsageError(f"The name {os.fspath(path)} must end in .pdf, .svg or .png.")
    return extension


class Picture:
    """Positions are in points, from the top left corner."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.figure = Figure(figsize=(width / 72, height / 72), dpi=72)
        self.figure.patch.set_visible(False)
        flipped = Affine2D().scale(1 / width, -1 / height).translate(0, 1)
        self.points = flipped + self.figure.transFigure
        self.links: list[tuple[Rectangle, str]] = []
        self.anchors: list[tuple[Rectangle, str]] = []

    def axes(self, area: Rectangle) -> Axes:
        left, bottom = area.left / self.width, 1 - area.bottom / self.height
        return self.figure.add_axes(
            (left, bottom, area.width / self.width, area.height / self.height)
        )

    def write(
        self,
        x: float,
        y: float,
        text: str,
        size: float = theme.SMALLEST,
        bold: bool = False,
        **style: Any,
    ) -> None:
        """Printable text, by default starting at x on the baseline y."""
        weight = BOLD_WEIGHT if bold else "normal"
        self.figure.text(x, y, text, size=size, weight=weight, transform=self.points, **style)

    def boxes(self, areas: list[Rectangle], fill: Any = "none", **style: Any) -> None:
        corners = [area.corners for area in areas]
        style = {"linewidths": 0, "transform": self.points, **style}
        self.figure.add_artist(PolyCollection(corners, facecolors=fill, **style))

    def lines(self, lines: list[Line], colour: str = theme.LINE, **style: Any) -> None:
        style = {"linewidths": 0.6, "transform": self.points, **style}
        self.figure.add_artist(LineCollection(lines, colors=colour, **style))

    def saved(self, format: str) -> bytes:
        """The picture alone, as a file's content."""
        if format not in FORMATS:
            raise UsageError(f"The format must be pdf, svg or png, not {format!r}.")
        output = io.BytesIO()
        if format == "pdf":
            size = (self.width + 2 * BORDER, self.height + 2 * BORDER)
            canvas = Canvas(output, size, initialFontName=fonts.REGULAR)
            canvas.translate(BORDER, BORDER)
            self.figure.draw(CanvasRenderer(canvas, self.width, self.height))
            canvas.save()
            return output.getvalue()
        self._pick_fonts(["sans-serif"] * (format == "svg"))
        self.figure.savefig(
            output,
            format=format,
            dpi=self._dots,
            bbox_inches=self.figure.bbox_inches.padded(BORDER / 72),
            metadata={"Date": None} if format == "svg" else None,
        )
        return output.getvalue()

    def pixels(self) -> np.ndarray:
        """The picture with no border, at the resolution of print."""
        self._pick_fonts([])
        self.figure.set_dpi(self._dots)
        canvas = FigureCanvasAgg(self.figure)
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())

    @property
    def _dots(self) -> float:
        return min(300, 72 * 8000 / max(self.width, self.height))

    def _pick_fonts(self, last: list[str]) -> None:
        """For matplotlib's own renderers, which also join and order right-to-left text."""
        self.figure.patch.set_visible(True)
        for text in self.figure.findobj(Text):
            families = fonts.families(text.get_text())
            text.set_fontfamily(families + last)
            text.set_text(fonts.isolated(text.get_text()))
            if families[1:]:  # A stand-in may have no bold, which matplotlib would complain of.
                text.set_fontweight("normal")
