"""A figure as a list of marks, measured in points from its top left corner.

`pdf/drawings.py` and `svg.py` each paint the marks. They are not matplotlib's, as loading it and
making its axes doubles the time of a command that writes a report.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from arftool.arrays import Floats
from arftool.report import theme
from arftool.report.trees.layout import Rectangle

TINT, FILL, CLOUD, LINES, FRAME, TEXT = range(6)
"""The layers, from the lowest."""
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


class Pen(NamedTuple):
    """It draws a line unless its `width` is 0, and at each point any `marker`, `size` across."""

    colour: str = theme.LINE
    width: float = 0.6
    dashes: tuple[float, ...] = ()
    marker: Literal["", "o", "D", "|"] = ""
    size: float = 0.0
    hollow: bool = False

    @property
    def rim(self) -> float:
        """The width of a marker's outline."""
        return max(0.5, self.size / 6) if self.hollow else 0.5 * (self.marker == "|")

    @property
    def reaches(self) -> dict[str, str]:
        """For a marker's outline: its width, its radius, the reach of the control points of a
        quarter circle, and that of a diamond's corner."""
        shares = {"w": 1, "r": 0.5, "k": 0.276, "d": 0.707}
        return {name: f"{share * self.size:.2f}" for name, share in shares.items()}


def dot(colour: str, size: float, hollow: bool = False) -> Pen:
    return Pen(colour, 0, marker="o", size=size, hollow=hollow)


class Stroke(NamedTuple):
    """`points` is shaped (points, 2), here and in the other marks."""

    points: Floats
    pen: Pen


class Markers(NamedTuple):
    points: Floats
    pen: Pen


class Area(NamedTuple):
    points: Floats
    fill: str | None
    pen: Pen | None


class Label(NamedTuple):
    """Printable text on the baseline y, with the share `align` of it before x. If it is `turned`,
    it reads upwards along the baseline x."""

    x: float
    y: float
    text: str
    size: float
    bold: bool
    colour: str
    align: float
    turned: bool


Mark = Stroke | Markers | Area | Label


class Picture:
    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.links: list[tuple[Rectangle, str]] = []
        self.anchors: list[tuple[Rectangle, str]] = []
        self._layers: list[list[Mark]] = [[] for _ in range(TEXT + 1)]

    @property
    def marks(self) -> list[Mark]:
        """In the order of painting."""
        return [mark for layer in self._layers for mark in layer]

    def write(
        self,
        x: float,
        y: float,
        text: str,
        size: float = theme.SMALLEST,
        bold: bool = False,
        colour: str = theme.INK,
        align: float = LEFT,
        turned: bool = False,
    ) -> None:
        """See `Label`."""
        if text:
            self._layers[TEXT].append(Label(x, y, text, size, bold, colour, align, turned))

    def draw(self, points: ArrayLike, pen: Pen, layer: int = LINES) -> None:
        """The line breaks at a point that is not finite."""
        points = np.asarray(points, float).reshape(-1, 2)
        known = np.isfinite(points).all(axis=1)
        for piece in np.split(points, np.flatnonzero(~known)) if pen.width else ():
            if len(piece := piece[np.isfinite(piece).all(axis=1)]) > 1:
                self._layers[layer].append(Stroke(piece, pen))
        if pen.marker and known.any():
            self._layers[layer].append(Markers(points[known], pen))

    def lines(self, lines: Iterable[ArrayLike], pen: Pen, layer: int = LINES) -> None:
        """Whose points are all finite."""
        self._layers[layer] += [Stroke(np.asarray(each, float), pen) for each in lines]

    def area(
        self, points: ArrayLike, fill: str | None, pen: Pen | None = None, layer: int = FILL
    ) -> None:
        """A polygon, filled or outlined or both."""
        self._layers[layer].append(Area(np.asarray(points, float), fill, pen))
