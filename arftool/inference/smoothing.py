"""The mean response along an axis, with its uncertainty."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from arftool.arrays import Floats, Ints, renumbered, run_starts
from arftool.model.design import Design

STEPS = 160
FEWEST_ROWS = 10

Band = Callable[[Floats, Floats, Floats], tuple[Floats, Floats]]
"""Gives the intervals' ends from means, variances and numbers of rows."""


class Estimates(Struct, frozen=True):
    """Means at some positions, each with an ordinary 95% interval."""

    positions: Floats
    means: Floats
    low: Floats
    high: Floats


def by_position(
    positions: Floats, response: Floats, band: Band, design: Design | None = None
) -> Estimates:
    """The mean at each distinct position."""
    places, group = np.unique(positions, return_inverse=True)
    weights = _weights(design, len(group))
    totals, squared = (np.bincount(group, each, len(places)) for each in (weights, weights**2))
    means = np.bincount(group, weights * response, len(places)) / totals
    residuals, rows = response - means[group], totals**2 / squared
    variances = np.bincount(group, weights * residuals**2, len(places)) / totals
    rows = rows / _crowding(design, group, weights * residuals)
    return _estimates(places, means, variances * rows / np.maximum(rows - 1, 1), rows, band)


def smoothed(
    positions: Floats,
    response: Floats,
    band: Band,
    detail: float = 1.0,
    design: Design | None = None,
) -> Estimates:
    """A Gaussian kernel over ranks, so that sparse stretches are as steady as dense ones.

    `detail` is the share of the rows in the narrowest feature that should still show.
    """
    order = np.argsort(positions)
    positions, n, centre = positions[order], len(order), response.mean()
    response, design = response[order] - centre, design and design.take(order)
    ties = np.flatnonzero(run_starts(positions))
    starts = ties[run_starts(ties * STEPS // n)]
    counts, own = np.diff(starts, append=n), _weights(design, n)
    ranks = starts + counts / 2
    bandwidth = max(n * min(0.22 * n**-0.2, detail / 4), FEWEST_ROWS, n / STEPS)
    # The kernel narrows towards the ends, or the curve would stop well short of them.
    inwards = np.minimum(ranks, n - ranks) / bandwidth
    widths = np.maximum(bandwidth * (1 - 0.6 * np.exp(-inwards / 1.5)), FEWEST_ROWS)
    weights = np.exp(-0.5 * ((ranks[:, None] - ranks) / widths[:, None]) ** 2)
    total = weights @ np.add.reduceat(own, starts)
    means, squares, places = (
        weights @ np.add.reduceat(own * values, starts) / total
        for values in (response, response**2, positions)
    )
    rows = total**2 / (weights**2 @ np.add.reduceat(own**2, starts))
    stretches = (ranks // (3.5 * bandwidth)).astype(np.int64).repeat(counts)
    rows /= _crowding(design, stretches, own * (response - means.repeat(counts)))
    return _estimates(places, means + centre, np.maximum(squares - means**2, 0), rows, band)


def _weights(design: Design | None, rows: int) -> Floats:
    return np.ones(rows) if design is None or design.weights is None else design.weights


def _crowding(design: Design | None, groups: Ints, residuals: Floats) -> float:
    """How many times clusters enlarge the variance of the groups' means."""
    if design is None or design.clusters is None or not residuals.any():
        return 1.0
    cells = renumbered(design.clusters * (groups.max() + 1) + groups)[1]
    return max(float((np.bincount(cells, residuals) ** 2).sum() / (residuals**2).sum()), 1)


def _estimates(
    positions: Floats, means: Floats, variances: Floats, rows: np.ndarray, band: Band
) -> Estimates:
    return Estimates(positions, means, *band(means, variances, rows))
