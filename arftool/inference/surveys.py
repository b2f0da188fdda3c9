"""Estimates from rows that have weights, clusters or strata, by linearization.

A row's influence is how far it moves an estimate. The estimate's variance is that of the clusters'
total influences within strata, as if the clusters had been drawn with replacement.
"""

from collections.abc import Sequence

import numpy as np

from arftool.arrays import Bools, Floats, renumbered
from arftool.inference.effects import Estimate
from arftool.model.design import Design


def linearized(
    value: float, influence: Floats, design: Design, groups: Sequence[Bools] = ()
) -> Estimate:
    """An estimate with its variance. The degrees of freedom are the clusters less the strata, in
    the smallest of the `groups` that it compares."""
    cells = design.clusters
    if cells is not None and cells.max() > len(cells):
        cells = renumbered(cells)[1]

    def by_cluster(values: np.ndarray) -> np.ndarray:
        return values if cells is None else np.bincount(cells, values)

    totals, sizes = by_cluster(influence), by_cluster(np.ones(len(influence)))
    strata = np.zeros(len(totals), np.int64)
    if design.strata is not None:
        strata[slice(None) if cells is None else cells] = design.strata
    present = np.bincount(strata, sizes > 0)
    units = np.maximum(present if design.units is None else design.units[: len(present)], 2)
    squares = np.bincount(strata, totals**2) - np.bincount(strata, totals) ** 2 / units
    counts = [np.bincount(strata, by_cluster(each) > 0) for each in groups] or [present]
    freedom = min(each.sum() - np.count_nonzero(each) for each in counts)
    return Estimate(value, max(float((squares * units / (units - 1)).sum()), 0), max(freedom, 1))


def mean_of(values: Floats, design: Design) -> Estimate:
    """The weighted mean."""
    shares = 1 / len(values) if design.weights is None else design.weights / design.weights.sum()
    mean = float((values * shares).sum())
    return linearized(mean, (values - mean) * shares, design)


def rates_influence(
    totals: Floats, exposure: Floats | float, first: Bools, weights: Floats | None, link: str
) -> Floats | None:
    """On the contrast of the `first` rows' rate with the others', on the scale of the `link`:
    "difference", "ratio" or "odds". None if a rate is at the end of that scale."""
    weights = np.ones(len(totals)) if weights is None else weights
    sums, held = (np.bincount(first, each * weights, 2) for each in (totals, exposure))
    rates = sums / held
    slopes = {"difference": np.ones(2), "ratio": rates, "odds": rates * (1 - rates)}[link] * held
    if slopes.min() < 1e-12 * held.min():
        return None
    return weights * (totals - rates[first * 1] * exposure) * ([-1, 1] / slopes)[first * 1]


def quantiles(values: Floats, weights: Floats | None, shares: Floats) -> Floats:
    """The values below which these shares of the weight lie."""
    if weights is None:
        return np.quantile(values, shares)
    return np.quantile(values, shares, method="inverted_cdf", weights=weights)
