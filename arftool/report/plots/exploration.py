"""Plots of the data as a whole: the response along each predictor, and the scatterplot matrix."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from arftool.model.schema import Dataset
from arftool.report import fonts, theme
from arftool.report.keys import KEY_HEIGHT, Key
from arftool.report.picture import CENTRE, Picture
from arftool.report.plots import marks
from arftool.report.plots.grid import Title, grid, stacked_ticks
from arftool.report.plots.marks import Plotted, Trend
from arftool.report.plots.panel import LINE, Axis, Panel
from arftool.report.plots.scale import Scale, Ticks, scale_of
from arftool.report.trees.layout import Rectangle

MOST_PAIRED = 8
MOST_MATRIX_POINTS = 1000
TICK_ROOM = 42.0


def response_plots(
    dataset: Dataset, outcome: Plotted, indexes: Sequence[int], width: float
) -> Picture:
    scales = [_scale(dataset, outcome, index, ticks=4) for index in indexes]
    rows = np.ones(len(dataset), bool)
    trends = [
        Trend.of(outcome, scale, dataset.columns[index], rows)
        for scale, index in zip(scales, indexes, strict=True)
    ]
    y, xs = marks.trend_axis(trends, outcome.axis_label, []), [Axis.of(scale) for scale in scales]
    picture, plots = grid(width, 95, xs, y, [Title()] * len(xs), min(3, len(xs)))
    for panel, trend in zip(plots, trends, strict=True):
        trend.draw(panel)
    key = Key(picture)
    marks.trend_key(key, trends)
    key.draw()
    return picture


def scatterplot_matrix(
    dataset: Dataset, outcome: Plotted, indexes: Sequence[int], width: float
) -> Picture:
    """Each pair once, below a diagonal that names the variables."""
    count, random = len(indexes), np.random.default_rng(0)
    side = min((width - TICK_ROOM) / count, 110)
    picture = Picture(TICK_ROOM + count * side, count * side + TICK_ROOM + KEY_HEIGHT)
    scales = [_scale(dataset, outcome, index, ticks=3, slots=int(side / 11)) for index in indexes]
    binned, rows = len(dataset) > MOST_MATRIX_POINTS, np.ones(len(dataset), bool)
    places = [
        scale.place(dataset.columns[i]) if binned else scale.scatter(dataset.columns[i], random)
        for scale, i in zip(scales, indexes, strict=True)
    ]
    for at, scale in enumerate(scales):
        lines = fonts.wrap(scale.label, theme.SMALLEST, side - 8, int(side / LINE) - 1, bold=True)
        for line, text in enumerate(lines):
            y = (at + 0.5) * side + (line - len(lines) / 2 + 0.8) * LINE
            picture.write(TICK_ROOM + (at + 0.5) * side, y, text, bold=True, align=CENTRE)
    for column, row in combinations(range(count), 2):
        area = Rectangle(TICK_ROOM + column * side, row * side, side - 5, side - 5)
        panel = Panel(picture, area, Axis.of(scales[column]), Axis.of(scales[row]))
        across = _ticks(panel.x, side - 5, row == count - 1)
        panel.frame(across, _ticks(panel.y, side - 5, column == 0), turned=True)
        if binned:
            edges = (scales[column].cell_edges([], 10), scales[row].cell_edges([], 10))
            marks.draw_cells(panel, outcome, places[column], places[row], rows, edges)
        else:
            outcome.dots.draw(panel, outcome, places[column], places[row], rows, side / 45 + 0.3)
    key = Key(picture)
    marks.colour_key(key, outcome, binned)
    key.draw()
    return picture


def _scale(dataset: Dataset, outcome: Plotted, index: int, ticks: int, slots: int = 12) -> Scale:
    variable, name = dataset.schema.predictors[index], outcome.wording.predictor(index)
    return scale_of(variable, name, dataset.columns[index], ticks=ticks, slots=slots)


def _ticks(axis: Axis, length: float, shown: bool) -> Ticks:
    return stacked_ticks(axis, length, TICK_ROOM - 5) if shown else []
