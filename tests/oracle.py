"""Brute force, written from the definitions and sharing no code with the product."""

import itertools
import math

import numpy as np
import pandas as pd


def impurity(y, criterion):
    if criterion == "variance":
        return y.var()
    shares = np.unique(y, return_counts=True)[1] / len(y)
    if criterion == "gini":
        return 1 - (shares**2).sum()
    return -(shares * np.log(shares)).sum() if criterion == "entropy" else 1 - shares.max()


def merit(y, inside, method, criterion):
    """Higher is better."""
    sides = y[inside], y[~inside]
    if method == "ARF":
        h, reach = inside.sum(), math.log(0.75 * len(y))
        z = (sides[0].mean() - y.mean()) / (y.std() / math.sqrt(h))
        return z + 1.5 * min(math.log(h), reach) / reach if z > 1e-7 else -math.inf
    if method == "XM":
        return max(side.mean() for side in sides) - y.mean()
    if method == "NM":
        return y.mean() - min(side.mean() for side in sides)
    if method == "PURITY":
        return impurity(y, criterion) - min(impurity(side, criterion) for side in sides)
    if criterion == "unequal-variance":
        return -sum(len(s) * math.log(max(s.var() / y.var(), 1e-6)) for s in sides)
    return len(y) * impurity(y, criterion) - sum(len(s) * impurity(s, criterion) for s in sides)


def candidates(column, y, method, criterion, quantiles=None):
    """Every set of rows that a split on this column may put on one side."""
    missing = column.isna().to_numpy()
    if not pd.api.types.is_numeric_dtype(column):
        labels = column.fillna("~").to_numpy(str)
        levels = sorted(set(labels))
        if criterion in ("gini", "entropy", "misclassification") and y.dtype.kind == "U":
            sizes = range(1, len(levels))
            groups = [group for size in sizes for group in itertools.combinations(levels, size)]
        else:
            levels.sort(key=lambda level: -round(y[labels == level].mean(), 9))
            groups = [levels[:size] for size in range(1, len(levels))]
        return [np.isin(labels, group) for group in groups]
    x = column.to_numpy(float)
    values = np.unique(x[~missing])
    if method == "ARF":
        sets = [(x >= a) & (x <= b) for a, b in itertools.combinations_with_replacement(values, 2)]
    elif quantiles and len(values):
        sets = [x <= t + 1e-9 for t in np.nanquantile(x, np.arange(1, quantiles) / quantiles)]
    else:
        sets = [x <= value for value in values]
    return [*sets, *(each | missing for each in sets if missing.any()), missing]


def best_merit(frame, y, method, criterion, min_size, quantiles=None):
    least_other = 1 if method == "ARF" else min_size
    return max(
        (
            merit(y, inside, method, criterion)
            for name in frame
            for inside in candidates(frame[name], y, method, criterion, quantiles)
            if inside.sum() >= min_size and (~inside).sum() >= least_other
        ),
        default=-math.inf,
    )


def rows_of(rule, frame):
    """The rows that a printed rule selects, from its text alone."""
    chosen = pd.Series(True, frame.index)
    for part in rule.split(" and ") if rule != "all rows" else []:
        text = part.strip("()").removesuffix(" or missing")
        name = next(word for word in text.split() if word in frame)
        column = frame[name]
        if text.startswith("any "):
            met = column.notna() | True
        elif " is " in text:
            met = column.notna() if "not" in text else column.isna()
        elif pd.api.types.is_numeric_dtype(column):
            met = frame.eval(text.replace(" = ", " == "))
        else:
            met = column.isin(text.split(maxsplit=2)[2].strip("{}").split(", "))
        chosen &= met | (column.isna() & ("or missing" in part))
    return chosen.to_numpy()
