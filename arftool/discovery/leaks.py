"""Predictors that give the response exactly, so that it was probably made from them."""

import numpy as np

from arftool.arrays import Floats
from arftool.model.condition import selected
from arftool.model.findings import Leak, Subset
from arftool.model.schema import Dataset
from arftool.outcomes import Outcome

MOST_TERMS = 8
_MOST_COLUMNS = 60
_GLANCE = 400
_SPARE_ROWS = 20
_EXACT = 1e-3
"""What is left of the response's spread, at most, in a sum of columns that were rounded."""


def leaks_of(subsets: tuple[Subset, ...], whole: Outcome, data: Dataset) -> tuple[Leak, ...]:
    """A headline subset that is all of one value, with the rest all of another; or else a sum."""
    for subset in (each for each in subsets if each.headline and not each.contrast):
        outcome = whole.target(subset.target)
        if {subset.mean, subset.rest_mean} == set(outcome.limits):
            inside = selected(subset.rule, data.columns)
            if not any(np.ptp(outcome.values[rows]) for rows in (inside, ~inside)):
                return (Leak(subset.rank),)
    return _exact_sum(data) if whole.summable else ()


def _exact_sum(data: Dataset) -> tuple[Leak, ...]:
    """It is looked for in a few rows, and then checked on all that have the columns."""
    inverse = {"log": np.exp, "log1p": np.expm1, "sqrt": np.square}.get(data.schema.transform or "")
    numeric = [at for at, each in enumerate(data.schema.predictors) if not each.categorical]
    rows = slice(None, None, len(data) // _GLANCE + 1)
    y = inverse(data.response[rows]) if inverse else data.response[rows]
    x = np.array([data.columns[at][rows] for at in numeric]).reshape(len(numeric), len(y))
    # The columns with the fewest gaps, and of those the closest to the response, keep enough rows.
    with np.errstate(all="ignore"):
        centred = np.nan_to_num(x - np.nansum(x, axis=1, keepdims=True) / len(y))
        closeness = np.nan_to_num(
            np.abs(centred @ (y - y.mean())) / np.sqrt((centred**2).sum(axis=1))
        )
    order = np.lexsort((-closeness, np.isnan(x).mean(axis=1).round(1)))[:_MOST_COLUMNS]
    complete = np.logical_and.accumulate(~np.isnan(x[order]))
    count = np.count_nonzero(complete.sum(axis=1) >= np.arange(len(order)) + _SPARE_ROWS)
    if not count:
        return ()
    chosen, x, y = order[:count].tolist(), x[:, complete[count - 1]], y[complete[count - 1]]
    if _fit(x[chosen], y) is None:
        return ()
    for column in chosen[::-1]:
        fewer = [each for each in chosen if each != column]
        chosen = fewer if fewer and _fit(x[fewer], y) is not None else chosen
    if len(chosen) > MOST_TERMS:
        return ()
    variables = sorted(numeric[each] for each in chosen)
    x, y = (
        np.array([data.columns[at] for at in variables]),
        inverse(data.response) if inverse else data.response,
    )
    known = ~np.isnan(x).any(axis=0)
    if (weights := _fit(x[:, known], y[known])) is None:
        return ()
    *slopes, constant = (float(f"{each:.3g}") for each in weights)
    return (
        Leak(
            None,
            tuple(zip(variables, slopes, strict=True)),
            constant * (abs(constant) > 10 * _EXACT * float(y.std())),
        ),
    )


def _fit(x: Floats, y: Floats) -> Floats | None:
    """The weights and the constant by which the columns add up to y, if they do."""
    with np.errstate(all="ignore"):
        means, spreads = x.mean(axis=1, keepdims=True), x.std(axis=1, keepdims=True)
        scaled, centred = np.nan_to_num((x - means) / spreads, posinf=0, neginf=0), y - y.mean()
        weights = np.linalg.lstsq(scaled.T, centred, rcond=1e-9)[0]
        if not (centred - weights @ scaled).std() < _EXACT * y.std():
            return None
        weights = np.nan_to_num(weights / spreads[:, 0])
        return np.append(weights, y.mean() - weights @ means[:, 0])
