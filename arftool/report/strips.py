"""Small drawings that stand in a table's cells: the rows of a forest plot, and bars."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportlab.platypus import Flowable

from arftool.outcomes import Terms
from arftool.report import fonts, theme
from arftool.report.plots.grid import Axis

HEIGHT = theme.SMALL * theme.LEADING
INSET = 8.0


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


class _Strip(Flowable):
    def __init__(self, axis: Axis, width: float) -> None:
        super().__init__()
        self.axis, self.width, self.height, self.hAlign = axis, width, HEIGHT, "LEFT"

    def fill(self, height: float) -> None:
        """Grow to the height of the row, so that a vertical line runs on unbroken."""
        self.height = height

    def x(self, value: float) -> float:
        return INSET + (self.width - 2 * INSET) * self.axis.share(value)

    def stroke(self, colour: str, width: float, *ends: float) -> None:
        self.canv.setStrokeColor(colour)
        self.canv.setLineWidth(width)
        self.canv.line(*ends)


class ForestRow(_Strip):
    """A mean and its interval, across a line at the overall mean."""

    def __init__(self, estimate: Estimate, axis: Axis, width: float) -> None:
        super().__init__(axis, width)
        self.estimate = estimate

    def draw(self) -> None:
        estimate, middle = self.estimate, self.height - HEIGHT / 2 - 0.5
        overall = self.x(estimate.overall)
        self.stroke(theme.MUTED, 0.6, overall, -2.2, overall, self.height + 2.2)
        self.stroke(
            estimate.colour, 1.3, self.x(estimate.low), middle, self.x(estimate.high), middle
        )
        self.canv.setLineWidth(0.9)
        self.canv.setFillColor(theme.WHITE if estimate.hollow else estimate.colour)
        self.canv.circle(self.x(estimate.mean), middle, 2.4, fill=1)
        if estimate.shrunken is not None:
            at = self.x(estimate.shrunken)
            self.stroke(theme.INK, 1.2, at, middle - 3.6, at, middle + 3.6)


class ForestAxis(_Strip):
    def draw(self) -> None:
        self.canv.setFont(fonts.REGULAR, theme.SMALLEST)
        self.canv.setFillColor(theme.MUTED)
        end = -INSET
        for value, text in self.axis.ticks:
            x, half = self.x(value), fonts.width(text, theme.SMALLEST) / 2
            self.stroke(theme.INK, 0.4, x, -2.2, x, 0)
            if x - half > end + 3 and x + half < self.width + 4:
                self.canv.drawCentredString(x, 2, text)
                end = x + half


class Bar(_Strip):
    """A bar from zero to a value."""

    def __init__(self, value: float, low: float, high: float, width: float) -> None:
        super().__init__(Axis("", [], (low, high if high > low else low + 1)), width)
        self.value = value

    def draw(self) -> None:
        self.stroke(theme.LINE, 0.4, self.x(0), -2.2, self.x(0), self.height + 2.2)
        middle = self.height - HEIGHT / 2
        self.stroke(theme.shade(0.7), 6, self.x(0), middle, self.x(self.value), middle)
