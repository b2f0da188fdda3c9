"""The response drawn into one panel: as a trend along x, or as colour over x and y."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from arftool.arrays import Bools, Floats
from arftool.inference.smoothing import Estimates, by_position, smoothed
from arftool.model.schema import Dataset
from arftool.outcomes import Outcome, outcome_of
from arftool.output.wording import Wording
from arftool.report import theme
from arftool.report.keys import Key
from arftool.report.picture import Style
from arftool.report.plots.grid import Axis
from arftool.report.plots.scale import Scale, Stretch
from arftool.report.trees.layout import Rectangle
from arftool.words import capitalised, number

MOST_POINTS = 3000
"""More rows than this are binned, which keeps the plot legible and the file small."""
PALEST = 0.14
"""The shade of the lowest response. The scale's own end would vanish on white."""
FULL_CELL = 12
"""A cell with fewer rows than this is drawn smaller."""
SHADES = 9
OVERALL: Style = {"color": theme.MUTED, "linewidth": 0.6, "linestyle": (0, (4, 3))}
_OTHERS: Style = {
    "marker": "o",
    "color": "none",
    "markeredgecolor": "#8fa9c4",
    "markeredgewidth": 0.5,
}
_TARGETS: Style = {"marker": "o", "color": theme.BLUE}


@dataclass(frozen=True)
class Plotted:
    """The response, or the rate of its level `target`, with the words for it."""

    response: Outcome
    target: str | None
    wording: Wording

    @classmethod
    def of(cls, dataset: Dataset, target: str | None, wording: Wording) -> "Plotted":
        return cls(
            outcome_of(dataset, wording.statistic).target(target).plain, target, wording.plain
        )

    @property
    def values(self) -> Floats:
        return self.response.values

    @property
    def dots(self) -> "type[ShadedDots | FilledDots]":
        return DOTS[self.wording.terms.dots]

    @property
    def axis_label(self) -> str:
        return self.wording.terms.axis.format(self.wording.outcome(self.target))

    @property
    def binned(self) -> bool:
        return len(self.values) > MOST_POINTS

    @cached_property
    def mean(self) -> float:
        return self.response.average_of(self.values)

    @cached_property
    def ends(self) -> tuple[float, float]:
        return self.response.colour_range()

    def level(self, rows: np.ndarray) -> float:
        """The figure that the report gives for these rows."""
        return self.response.take(rows).estimate()

    def shades(self, values: Floats) -> Floats:
        low, high = self.ends
        return PALEST + (1 - PALEST) * ((values - low) / (high - low or 1)).clip(0, 1)


@dataclass(frozen=True)
class Trend:
    """The response of some rows along one axis: a curve, dots with intervals, or both."""

    outcome: Plotted
    points: tuple[Floats, Floats] | None
    curve: Estimates | None
    dots: Estimates

    @classmethod
    def of(
        cls, outcome: Plotted, scale: Scale, x: Floats, rows: np.ndarray, detail: float = 1.0
    ) -> "Trend":
        x, own = x[rows], outcome.response.take(rows)
        positions, apart, response = scale.place(x), np.isnan(x) | scale.slotted, own.values
        dots = by_position(positions[apart], response[apart], own.band, own.take(apart).design)
        curve = None
        if not apart.all():
            along = own.take(~apart)
            curve = smoothed(positions[~apart], along.values, own.band, detail, along.design)
        if curve and len(curve.positions) < 2:
            dots, curve = by_position(positions, response, own.band, own.design), None
        shown = outcome.dots.have_heights and not outcome.binned
        points = (scale.scatter(x, np.random.default_rng(0)), response) if shown else None
        return cls(outcome, points, curve, dots)

    @property
    def heights(self) -> Floats:
        """All that the y axis must reach. Among points, an interval may be cut short."""
        parts = [self.dots, self.curve] if self.curve else [self.dots]
        ends = [end for part in parts for end in (part.low, part.high)]
        return np.concatenate([[self.outcome.mean], *([self.points[1]] if self.points else ends)])

    def draw(self, axes: Axes) -> None:
        limits = axes.get_ylim()
        if self.points:
            axes.plot(*self.points, "o", markersize=2.2, color="#aab4bf", zorder=1.5)
        axes.plot([0, 1], [self.outcome.mean] * 2, **OVERALL)
        if curve := self.curve:
            xs = np.concatenate([curve.positions, curve.positions[::-1]])
            ys = np.concatenate([curve.low, curve.high[::-1]]).clip(*limits)
            axes.fill(xs, ys, color=theme.BLUE_TINT, linewidth=0)
            axes.plot(curve.positions, curve.means, color=theme.BLUE, linewidth=1.4)
        if len((dots := self.dots).positions):
            ends = (dots.low.clip(*limits), dots.high.clip(*limits))
            axes.vlines(dots.positions, *ends, color=theme.BLUE, linewidth=1)
            axes.plot(dots.positions, dots.means, "o", markersize=4.5, color=theme.BLUE)


def trend_axis(trends: list[Trend], label: str, also: list[float]) -> Axis:
    heights = np.concatenate([also, *(trend.heights for trend in trends)])
    terms = trends[0].outcome.wording.terms
    return Axis.spanning(label, heights.min(), heights.max(), terms, floored=True)


def trend_key(key: Key, trends: list[Trend]) -> None:
    average = trends[0].outcome.wording.terms.plotted
    if any(trend.curve for trend in trends):
        key.mark(f"Smoothed {average}", color=theme.BLUE, linewidth=1.4)
        key.patch("95% band", theme.BLUE_TINT)
    if any(len(trend.dots.positions) for trend in trends):
        key.mark(f"{capitalised(average)} and 95% interval", markersize=4.5, **_TARGETS)
    key.mark(f"Overall {average}", **OVERALL)


class ShadedDots:
    """A dot for each row, darker for a higher response."""

    caption = "darker is higher"
    have_heights = True
    """Whether the rows are worth drawing against an axis of the response."""

    @staticmethod
    def draw(axes: Axes, outcome: Plotted, x: Floats, y: Floats, rows: Bools, size: float) -> None:
        steps = (outcome.shades(outcome.values) * SHADES).round() / SHADES
        for step in np.unique(steps[rows]):
            chosen = rows & (steps == step)
            axes.plot(x[chosen], y[chosen], "o", markersize=size + 0.4, color=theme.shade(step))

    @staticmethod
    def key(key: Key, name: str, low: float, high: float, binned: bool) -> None:
        ends = (number(end, 10 * (high - low)) for end in (low, high))
        key.scale(f"Mean {name}" if binned else name, f"≤ {next(ends)}", f"≥ {next(ends)}", PALEST)


class FilledDots:
    """A dot for each row, filled where the response is 1 and hollow where it is 0."""

    caption = "filled dots have {}"
    have_heights = False

    @staticmethod
    def draw(axes: Axes, outcome: Plotted, x: Floats, y: Floats, rows: Bools, size: float) -> None:
        for value, style in enumerate((_OTHERS, _TARGETS)):
            chosen = rows & (outcome.values == value)
            axes.plot(x[chosen], y[chosen], linestyle="", markersize=size, **style)

    @staticmethod
    def key(key: Key, name: str, low: float, high: float, binned: bool) -> None:
        if binned:
            key.scale(f"Rate of {name}", "0%", f"{high:.0%}{' or more' * (high < 1)}", PALEST)
        else:
            key.mark(name, markersize=3.6, **_TARGETS)
            key.mark("Other rows", markersize=3.6, **_OTHERS)


DOTS: dict[str, type[ShadedDots | FilledDots]] = {"shaded": ShadedDots, "filled": FilledDots}


def draw_cells(
    axes: Axes,
    outcome: Plotted,
    x: Floats,
    y: Floats,
    rows: np.ndarray,
    edges: tuple[Floats, Floats],
) -> None:
    """A cell for each bin that has rows, shaded by their mean."""
    columns, bands = (
        np.searchsorted(borders[1:-1], positions[rows])
        for borders, positions in zip(edges, (x, y), strict=True)
    )
    cells = columns * len(edges[1]) + bands
    own, counts = outcome.response.take(rows), np.bincount(cells)
    sums, weights = (np.bincount(cells, own.weighted(x)) for x in (own.values, np.ones(len(own))))
    filled, corners = np.flatnonzero(counts), []
    for cell in filled.tolist():
        column, band = divmod(cell, len(edges[1]))
        (left, right), (low, high) = edges[0][column : column + 2], edges[1][band : band + 2]
        side = min(1.0, (counts[cell] / FULL_CELL) ** 0.5) * 0.96
        width, height = side * (right - left), side * (high - low)
        corners.append(
            Rectangle((left + right - width) / 2, (low + high - height) / 2, width, height).corners
        )
    colours = theme.RESPONSE_SCALE(outcome.shades(sums[filled] / weights[filled]))
    axes.add_collection(PolyCollection(corners, facecolors=colours, linewidths=0), autolim=False)


def colour_key(key: Key, outcome: Plotted, binned: bool, name: str | None = None) -> None:
    outcome.dots.key(key, name or outcome.wording.outcome(outcome.target), *outcome.ends, binned)


def outline(
    axes: Axes, xs: list[Stretch], ys: list[Stretch], solid: bool, tinted: bool = False
) -> None:
    """The subset's region; dashed in a panel that holds none of its rows."""
    corners = [Rectangle(x0, y0, x1 - x0, y1 - y0).corners for x0, x1 in xs for y0, y1 in ys]
    if solid and tinted:
        tint = PolyCollection(corners, facecolors=theme.ACCENT_TINT, linewidths=0, zorder=0)
        axes.add_collection(tint, autolim=False)
    frames = PolyCollection(
        corners,
        facecolors="none",
        edgecolors=theme.ACCENT,
        linewidths=1.3 if solid else 0.6,
        linestyles="solid" if solid else [(0, (4, 4))],
        zorder=3,
        clip_on=False,
    )
    axes.add_collection(frames, autolim=False)
