"""The mean response along an axis, with its uncertainty."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from arftool.arrays import Floats, run_starts

STEPS = 160
FEWEST_ROWS = 10

Band = Callable[[Floats, Floats, Floats], tuple[Floats, Floats]]
"""Gives the intervals' ends from means, variances and numbers of rows."""


@dataclass(frozen=True)
class Estimates:
    """Means at some positions, each with an ordinary 95% interval."""

    positions: Floats
    means: Floats
    low: Floats
    high: Floats


def by_position(positions: Floats, response: Floats, band: Band) -> Estimates:
    """The mean at each distinct position."""
    places, group, counts = np.unique(positions, return_inverse=True, return_counts=True)
    means = np.bincount(group, response, len(places)) / counts
    squares = np.bincount(group, (response - means[group]) ** 2, len(places))
    return _estimates(places, means, squares / np.maximum(counts - 1, 1), counts, band)


def smoothed(positions: Floats, response: Floats, band: Band, detail: float = 1.0) -> Estimates:
    """A Gaussian kernel over ranks, so that sparse stretches are as steady as dense ones.

    `detail` is the share of the rows in the narrowest feature that should still show.
    """
    order = np.argsort(positions)
    positions, n, centre = positions[order], len(order), response.mean()
    response = response[order] - centre
    ties = np.flatnonzero(run_starts(positions))
    starts = ties[run_starts(ties * STEPS // n)]
    counts = np.diff(starts, append=n)
    ranks = starts + counts / 2
    bandwidth = max(n * min(0.22 * n**-0.2, detail / 4), FEWEST_ROWS, n / STEPS)
    # The kernel narrows towards the ends, or the curve would stop well short of them.
    inwards = np.minimum(ranks, n - ranks) / bandwidth
    widths = np.maximum(bandwidth * (1 - 0.6 * np.exp(-inwards / 1.5)), FEWEST_ROWS)
    weights = np.exp(-0.5 * ((ranks[:, None] - ranks) / widths[:, None]) ** 2)
    total = weights @ counts
    means, squares, places = (
        weights @ np.add.reduceat(values, starts) / total
        for values in (response, response**2, positions)
    )
    rows = total**2 / (weights**2 @ counts)
    return _estimates(places, means + centre, np.maximum(squares - means**2, 0), rows, band)


def _estimates(
    positions: Floats, means: Floats, variances: Floats, rows: np.ndarray, band: Band
) -> Estimates:
    return Estimates(positions, means, *band(means, variances, rows))
