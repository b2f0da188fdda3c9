"""Conditional plots: the response over one or two variables, in panels by others."""

from collections.abc import Sequence
from itertools import product
from math import ceil, prod

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from arftool.arrays import Bools
from arftool.model.condition import selected
from arftool.model.findings import Subset
from arftool.model.schema import Dataset
from arftool.output.wording import Wording
from arftool.report import theme
from arftool.report.keys import OUTLINE, Key
from arftool.report.picture import Pen, Picture
from arftool.report.plots import marks
from arftool.report.plots.facets import View, view_of_subset
from arftool.report.plots.grid import Title, grid
from arftool.report.plots.marks import Plotted, Trend
from arftool.report.plots.panel import Axis
from arftool.report.plots.scale import Scale, Stretch, scale_of
from arftool.words import capitalised

MOST_COLUMNS = 5
MOST_ROWS = 6
MOST_PANELS = MOST_COLUMNS * MOST_ROWS
LONE_WIDTH = 400.0
CLEARANCE = 2.6
"""A dot's centre is kept this many points from a subset's outline."""


class Panel(Struct, frozen=True):
    title: Title
    outcome: Plotted
    rows: Bools
    region: Bools
    """Those of its rows that lie inside the outline."""


def subset_plot(
    dataset: Dataset, wording: Wording, subset: Subset, given: tuple[int, ...], width: float
) -> tuple[Picture, str]:
    """The picture, and a caption that says how to read it."""
    view = view_of_subset(dataset, wording, subset.rule, given)
    outcome = Plotted.of(dataset, subset.target, wording)
    wording = outcome.wording
    if view.y is None:
        x = wording.predictor(view.x)
        average = wording.terms.plotted_measure.format(wording.outcome(subset.target))
        caption = f"The {average} by {x}. The orange box is the subset"
        caption += f", and the orange line its {wording.average}."
    else:
        unit = (
            "Each cell pools the rows in it"
            if outcome.binned
            else f"Each dot is one {wording.schema.unit}"
        )
        colour = (marks.ShadedDots if outcome.binned else outcome.dots).caption
        colour = colour.format(wording.outcome(subset.target))
        caption = f"{unit}; {colour}. The orange box is the subset."
    if view.only:
        caption += f" Only rows with {wording.rule(view.only, brief=True)} are shown."
    return conditional_plot(dataset, [outcome], view, width), caption


def conditional_plot(
    dataset: Dataset, outcomes: Sequence[Plotted], view: View, width: float
) -> Picture:
    """Several outcomes, one for each level of a response, get a set of panels each."""
    panels = _panels(dataset, outcomes, view)
    # Crossed facets form rows and columns; one facet is wrapped.
    sizes = [len(facet) for facet in view.facets]
    crossed = len(sizes) + (len(outcomes) > 1) > 1 and len(panels) <= MOST_ROWS * sizes[0]
    columns = sizes[0] if crossed and sizes[0] <= MOST_COLUMNS else _columns(len(panels))
    width = min(width, LONE_WIDTH) if len(panels) == 1 else width
    draw = _trends if view.y is None else _colours
    return draw(dataset, view, panels, columns, width)


def panel_count(outcomes: Sequence[Plotted], view: View) -> int:
    return len(outcomes) * prod(map(len, view.facets))


def _columns(panels: int) -> int:
    return ceil(panels / ceil(panels / (4 if panels <= 4 * MOST_ROWS else MOST_COLUMNS)))


def _panels(dataset: Dataset, outcomes: Sequence[Plotted], view: View) -> list[Panel]:
    on_axes = tuple(each for each in view.rule if each.variable in (view.x, view.y))
    shown, region, subset = (
        selected(rule, dataset.columns) for rule in (view.only, on_axes, view.rule)
    )
    panels = []
    for outcome, cell in product(outcomes, product(*view.facets[::-1])):
        rows = np.logical_and.reduce([shown, *(members for _, members in cell)])
        names = [name for name, _ in reversed(cell)]
        names += [outcome.wording.outcome(outcome.target)] if len(outcomes) > 1 else []
        holds = bool(view.rule) and bool((rows & subset).any())
        groups = [(capitalised(outcome.wording.average), rows)]
        if view.rule:
            inside = "Subset" if holds else "Dashed box"
            groups = [(inside, rows & region), ("Outside", rows & ~region)]
        notes = [
            f"{name}: {outcome.wording.value(outcome.level(members))} (n = {members.sum():,})"
            for name, members in groups
            if members.any()
        ]
        notes = notes if names else ["  ·  ".join(notes)]
        panels.append(
            Panel(Title(names, notes or ["No rows"], holds), outcome, rows, rows & region)
        )
    return panels


def _scale(
    dataset: Dataset, view: View, wording: Wording, index: int
) -> tuple[Scale, list[Stretch]]:
    condition = next((each for each in view.rule if each.variable == index), None)
    variable, values = dataset.schema.predictors[index], dataset.columns[index]
    scale = scale_of(variable, wording.predictor(index), values, condition)
    return scale, scale.stretches(condition)


def _trends(
    dataset: Dataset, view: View, panels: list[Panel], columns: int, width: float
) -> Picture:
    first = panels[0].outcome
    wording = first.wording
    scale, stretches = _scale(dataset, view, wording, view.x)
    trends, levels = [], []
    for panel in panels:
        detail = panel.region.sum() / panel.rows.sum() if panel.region.any() else 1.0
        trend = Trend.of(panel.outcome, scale, dataset.columns[view.x], panel.rows, detail)
        if trend.points and view.rule:
            across = scale.cleared(trend.points[0], stretches, CLEARANCE * columns / (width - 50))
            trend = replace(trend, points=(across, trend.points[1]))
        trends.append(trend)
        levels.append([panel.outcome.level(panel.region)] if panel.title.marked else [])
    label = first.axis_label if panels[-1].outcome is first else capitalised(wording.average)
    y = marks.trend_axis(trends, label, [level for each in levels for level in each])
    titles = [panel.title for panel in panels]
    height = 125 if len(panels) <= columns else 100
    picture, plots = grid(width, height, [Axis.of(scale)], y, titles, columns)
    for axes, panel, trend, level in zip(plots, panels, trends, levels, strict=True):
        trend.draw(axes)
        if view.rule:
            marks.outline(axes, stretches, [y.limits], panel.title.marked, tinted=True)
        for stretch in stretches if level else ():
            axes.plot(stretch, level * 2, Pen(theme.ACCENT, 1))
    key = Key(picture)
    marks.trend_key(key, trends)
    if view.rule:
        key.patch("Subset", theme.ACCENT_TINT, OUTLINE)
    key.draw()
    return picture


def _colours(
    dataset: Dataset, view: View, panels: list[Panel], columns: int, width: float
) -> Picture:
    assert view.y is not None
    first, random = panels[0].outcome, np.random.default_rng(0)
    (x, across), (y, up) = (_scale(dataset, view, first.wording, i) for i in (view.x, view.y))
    xs, ys = (
        scale.place(dataset.columns[i])
        if first.binned
        else scale.scatter(dataset.columns[i], random)
        for scale, i in ((x, view.x), (y, view.y))
    )
    height = 150 if len(panels) <= columns else 115
    if view.rule and not first.binned:
        xs, ys = (
            x.cleared(xs, across, CLEARANCE * columns / (width - 50)),
            y.cleared(ys, up, CLEARANCE / height),
        )
    titles = [panel.title for panel in panels]
    picture, plots = grid(width, height, [Axis.of(x)], Axis.of(y), titles, columns)
    cells = 26 if len(panels) <= 3 else 16
    edges = (x.cell_edges(across, cells), y.cell_edges(up, cells))
    for axes, panel in zip(plots, panels, strict=True):
        if first.binned:
            marks.draw_cells(axes, panel.outcome, xs, ys, panel.rows, edges)
        else:
            first.dots.draw(
                axes, panel.outcome, xs, ys, panel.rows, 3.4 if len(panels) == 1 else 2.8
            )
        if view.rule:
            marks.outline(axes, across, up, panel.title.marked)
    key = Key(picture)
    several = panels[-1].outcome is not first
    marks.colour_key(key, first, first.binned, "the panel's level" if several else None)
    if view.rule:
        key.patch("Subset", None, OUTLINE)
    key.draw()
    return picture
