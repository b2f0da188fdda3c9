"""Small drawings that stand in a table's cells: the rows of a forest plot, and bars."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arftool.outcomes import Terms
from arftool.report import fonts, theme
from arftool.report.plots.grid import Axis

HEIGHT = theme.SMALL * theme.LEADING
INSET = 8.0
BLEED = 2.2
"""An upright line runs this far past a strip, to meet that of the next row."""


class Stroke(NamedTuple):
    """Positions are in points, from the strip's bottom left corner."""

    colour: str
    width: float
    ends: tuple[float, float, float, float]


class Dot(NamedTuple):
    colour: str
    fill: str
    x: float
    y: float
    radius: float = 2.4


class Label(NamedTuple):
    """Centred on x, in the smallest type."""

    text: str
    x: float
    y: float


Marks = Iterator[Stroke | Dot | Label]


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float
    overall: float
    colour: str = theme.ACCENT
    hollow: bool = False
    shrunken: float | None = None


def forest_axis(estimates: Sequence[Estimate], terms: Terms) -> Axis:
    values = [x for each in estimates for x in (each.low, each.high, each.mean, each.overall)]
    if terms.effect:
        return Axis.of_effects("", values, terms)
    return Axis.spanning("", min(values), max(values), terms, floored=True)


class Strip:
    """A drawing along an axis."""

    def __init__(self, axis: Axis, width: float) -> None:
        self.axis, self.width = axis, width

    def marks(self, height: float) -> Marks:
        """What to draw, in a row of this height."""
        raise NotImplementedError

    def x(self, value: float) -> float:
        """Where a value lies."""
        return INSET + (self.width - 2 * INSET) * self.axis.share(value)


class ForestRow(Strip):
    """A mean and its interval, across a line at the overall mean."""

    def __init__(self, estimate: Estimate, axis: Axis, width: float) -> None:
        super().__init__(axis, width)
        self.estimate = estimate

    def marks(self, height: float) -> Marks:
        own, middle = self.estimate, height - HEIGHT / 2 - 0.5
        overall = self.x(own.overall)
        yield Stroke(theme.MUTED, 0.6, (overall, -BLEED, overall, height + BLEED))
        yield Stroke(own.colour, 1.3, (self.x(own.low), middle, self.x(own.high), middle))
        yield Dot(own.colour, theme.WHITE if own.hollow else own.colour, self.x(own.mean), middle)
        if own.shrunken is not None:
            at = self.x(own.shrunken)
            yield Stroke(theme.INK, 1.2, (at, middle - 3.6, at, middle + 3.6))


class ForestAxis(Strip):
    def marks(self, height: float) -> Marks:
        end = -INSET
        for value, text in self.axis.ticks:
            x, half = self.x(value), fonts.width(text, theme.SMALLEST) / 2
            yield Stroke(theme.INK, 0.4, (x, -BLEED, x, 0))
            if x - half > max(end + 3, 0) and x + half < self.width:
                yield Label(text, x, 2)
                end = x + half


class Bar(Strip):
    """A bar from zero to a value."""

    def __init__(self, value: float, low: float, high: float, width: float) -> None:
        super().__init__(Axis("", [], (low, high if high > low else low + 1)), width)
        self.value = value

    def marks(self, height: float) -> Marks:
        middle = height - HEIGHT / 2
        yield Stroke(theme.LINE, 0.4, (self.x(0), -BLEED, self.x(0), height + BLEED))
        yield Stroke(theme.shade(0.7), 6, (self.x(0), middle, self.x(self.value), middle))
