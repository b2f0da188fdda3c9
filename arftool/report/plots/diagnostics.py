"""Plots of how a model was chosen and how well it predicts."""

from collections.abc import Sequence

import numpy as np

from arftool.arrays import Floats
from arftool.model.analysis import Ensemble
from arftool.model.findings import Complexity
from arftool.outcomes import outcome_for
from arftool.report import theme
from arftool.report.keys import Key
from arftool.report.picture import Picture, Style
from arftool.report.plots.grid import Axis, Title, grid
from arftool.report.plots.marks import OVERALL
from arftool.report.plots.scale import Scale

WIDTH = 420.0
HEIGHT = 140.0
MOST_STEPS = 400
_CURVE: Style = {"color": theme.BLUE, "linewidth": 1.3}
_CHOSEN: Style = {"color": theme.ACCENT, "marker": "D", "markersize": 5.5, "linestyle": ""}


def complexity_plot(rows: Sequence[Complexity]) -> Picture:
    splits, errors, margins, own = np.array(
        [(row.splits, row.cv_error, row.cv_se, row.error) for row in rows]
    ).T
    top = (errors + margins).max()
    y = Axis.spanning("Error, relative to no split", min(own.min(), (errors - margins).min()), top)
    picture, (axes,) = grid(WIDTH, HEIGHT, [_counts("Number of splits", 0, splits.max())], y)
    training: Style = {"color": theme.LINE, "linewidth": 1.0}
    axes.plot(splits, own, **training)
    axes.plot(axes.get_xlim(), [(errors + margins)[errors.argmin()]] * 2, **OVERALL)
    axes.vlines(splits, errors - margins, errors + margins, color=theme.BLUE, linewidth=0.6)
    axes.plot(splits, errors, **_CURVE)
    chosen = [row.chosen for row in rows]
    axes.plot(splits[chosen], errors[chosen], **_CHOSEN)
    key = Key(picture)
    key.mark("Cross-validated, ± 1 SE", **_CURVE)
    key.mark("On the rows it was grown on", **training)
    key.mark("Least + 1 SE", **OVERALL)
    key.mark("Chosen", **_CHOSEN)
    key.draw()
    return picture


def error_plot(ensemble: Ensemble, label: str) -> Picture:
    errors, single = np.array(ensemble.errors), ensemble.single_tree_error
    terms = outcome_for(ensemble.schema).terms
    y = Axis.spanning(label, min(np.nanmin(errors), single), max(np.nanmax(errors), single), terms)
    picture, (axes,) = grid(WIDTH, HEIGHT, [_counts("Number of trees", 1, len(errors))], y)
    steps = np.unique(np.geomspace(1, len(errors), MOST_STEPS).round().astype(int))
    axes.plot(steps, errors[steps - 1], marker="o", markevery=[-1], markersize=4, **_CURVE)
    axes.plot(axes.get_xlim(), [single] * 2, **OVERALL)
    key = Key(picture)
    key.mark("All the trees so far", **_CURVE)
    key.mark("One pruned tree", **OVERALL)
    key.draw()
    return picture


def residual_plot(ensemble: Ensemble, response: str) -> Picture:
    predicted, low, median, high = np.array(ensemble.residuals).T
    x = Axis.spanning(f"Predicted {response}", predicted.min(), predicted.max())
    y = Axis.spanning("Actual less predicted", min(low.min(), 0), max(high.max(), 0))
    picture, (axes,) = grid(WIDTH, HEIGHT, [x], y)
    axes.fill_between(predicted, low, high, color=theme.BLUE_TINT, linewidth=0)
    axes.plot(x.limits, [0, 0], **OVERALL)
    axes.plot(predicted, median, marker="o", markersize=3, **_CURVE)
    key = Key(picture)
    key.mark("Median", **_CURVE)
    key.patch("10th to 90th percentile", theme.BLUE_TINT)
    key.draw()
    return picture


def criterion_plot(
    profiles: Sequence[tuple[Scale, Floats, Floats]], label: str, width: float
) -> Picture:
    """A panel for each variable's scale, values and scores. The best score of all is marked."""
    every = np.concatenate([scores for _, _, scores in profiles])
    y, xs = Axis.spanning(label, every.min(), every.max()), [Axis.of(each[0]) for each in profiles]
    picture, plots = grid(width, 56, xs, y, [Title()] * len(xs), min(4, len(xs)), keyed=False)
    for axes, (scale, values, scores) in zip(plots, profiles, strict=True):
        # The best of each run of values, so that thinning never loses a peak.
        runs = np.array_split(np.arange(len(scores)), min(len(scores), MOST_STEPS))
        kept = [run[scores[run].argmax()] for run in runs]
        axes.plot(scale.place(values[kept]), scores[kept], color=theme.BLUE, linewidth=0.9)
        peak = scores.argmax()
        best = (
            _CHOSEN if scores[peak] == every.max() else {**_CURVE, "marker": "o", "markersize": 3}
        )
        axes.plot(scale.place(values[[peak]]), scores[peak], **best)
    return picture


def _counts(label: str, low: float, high: float) -> Axis:
    return Axis.spanning(label, low, max(high, low + 4))
