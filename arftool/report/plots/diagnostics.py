"""Plots of how a model was chosen and how well it predicts."""

from collections.abc import Sequence

import numpy as np

from arftool.arrays import Floats
from arftool.model.analysis import Ensemble
from arftool.model.findings import Complexity
from arftool.outcomes import outcome_for
from arftool.report import theme
from arftool.report.keys import Key
from arftool.report.picture import Pen, Picture, dot
from arftool.report.plots.grid import Title, grid
from arftool.report.plots.marks import OVERALL
from arftool.report.plots.panel import Axis
from arftool.report.plots.scale import Scale

WIDTH = 420.0
HEIGHT = 140.0
MOST_STEPS = 400
_CURVE = Pen(theme.BLUE, 1.3)
_CHOSEN = Pen(theme.ACCENT, 0, marker="D", size=5.5)


def complexity_plot(rows: Sequence[Complexity]) -> Picture:
    splits, errors, margins, own = np.array(
        [(row.splits, row.cv_error, row.cv_se, row.error) for row in rows]
    ).T
    top = (errors + margins).max()
    y = Axis.spanning("Error, relative to no split", min(own.min(), (errors - margins).min()), top)
    picture, (panel,) = grid(WIDTH, HEIGHT, [_counts("Number of splits", 0, splits.max())], y)
    training = Pen(theme.LINE, 1)
    panel.plot(splits, own, training)
    panel.level((errors + margins)[errors.argmin()], OVERALL)
    panel.ranges(splits, errors - margins, errors + margins, Pen(theme.BLUE))
    panel.plot(splits, errors, _CURVE)
    chosen = [row.chosen for row in rows]
    panel.plot(splits[chosen], errors[chosen], _CHOSEN)
    key = Key(picture)
    key.mark("Cross-validated, ± 1 SE", _CURVE)
    key.mark("On the rows it was grown on", training)
    key.mark("Least + 1 SE", OVERALL)
    key.mark("Chosen", _CHOSEN)
    key.draw()
    return picture


def error_plot(ensemble: Ensemble, label: str) -> Picture:
    errors, single = np.array(ensemble.errors), ensemble.single_tree_error
    terms = outcome_for(ensemble.schema).terms
    y = Axis.spanning(label, min(np.nanmin(errors), single), max(np.nanmax(errors), single), terms)
    picture, (panel,) = grid(WIDTH, HEIGHT, [_counts("Number of trees", 1, len(errors))], y)
    steps = np.unique(np.geomspace(1, len(errors), MOST_STEPS).round().astype(int))
    panel.plot(steps, errors[steps - 1], _CURVE)
    panel.plot(len(errors), errors[-1], dot(theme.BLUE, 4))
    panel.level(single, OVERALL)
    key = Key(picture)
    key.mark("All the trees so far", _CURVE)
    key.mark("One pruned tree", OVERALL)
    key.draw()
    return picture


def residual_plot(ensemble: Ensemble, response: str) -> Picture:
    predicted, low, median, high = np.array(ensemble.residuals).T
    x = Axis.spanning(f"Predicted {response}", predicted.min(), predicted.max())
    y = Axis.spanning("Actual less predicted", min(low.min(), 0), max(high.max(), 0))
    picture, (panel,) = grid(WIDTH, HEIGHT, [x], y)
    panel.band(predicted, low, high, theme.BLUE_TINT)
    panel.level(0, OVERALL)
    panel.plot(predicted, median, _CURVE._replace(marker="o", size=3))
    key = Key(picture)
    key.mark("Median", _CURVE)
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
    for panel, (scale, values, scores) in zip(plots, profiles, strict=True):
        # The best of each run of values, so that thinning never loses a peak.
        runs = np.array_split(np.arange(len(scores)), min(len(scores), MOST_STEPS))
        kept = [run[scores[run].argmax()] for run in runs]
        panel.plot(scale.place(values[kept]), scores[kept], Pen(theme.BLUE, 0.9))
        peak = scores.argmax()
        best = _CHOSEN if scores[peak] == every.max() else dot(theme.BLUE, 3)
        panel.plot(scale.place(values[[peak]]), scores[peak], best)
    return picture


def _counts(label: str, low: float, high: float) -> Axis:
    return Axis.spanning(label, low, max(high, low + 4))
