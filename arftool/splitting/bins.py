"""Each column's rows, sorted once and put into bins."""

import math

import numpy as np
from msgspec import Struct

from arftool.arrays import Bools, Ints, index_type, sizes_of
from arftool.splitting.ordering import Ordering
from arftool.splitting.predictors import Predictors
from arftool.workers import Workers

BINS_PER_ROOT = 2.0
"""Bins for each square root of the rows. A bin's doubt is then a steady share of a z score."""


class Bins(Struct, frozen=True):
    """A column's rows in `order` of value, with their `ranks` unless all are observed and distinct.

    The bins begin at `starts` in that order, and the last holds the missing values. `codes` is each
    row's bin, and `mixed` says whether a bin's values differ. A factor's bins are its levels.
    """

    order: np.ndarray
    ranks: np.ndarray | None
    starts: Ints
    codes: np.ndarray
    mixed: Bools


class BinnedColumns(Struct, frozen=True):
    """Each variable's bins, and the `ordering` of all rows, which shares their memory."""

    bins: list[Bins]
    ordering: Ordering


def binned_columns(predictors: Predictors, workers: Workers) -> BinnedColumns:
    """Sort and bin every column."""
    rows, variables = len(predictors.columns[0]), np.arange(len(predictors))
    orders = np.empty((len(variables), rows), index_type(rows))

    def bins_of(variable: int) -> Bins:
        order, ranks = predictors.sort(variable)
        starts = _starts(ranks, rows, int(predictors.levels[variable]), predictors.missing_rank)
        sizes = sizes_of(starts)
        codes = np.empty(rows, np.min_scalar_type(len(sizes)))
        codes[order] = np.arange(len(sizes), dtype=codes.dtype).repeat(sizes)
        mixed, orders[variable] = sizes > 1, order
        if ranks is not None:
            mixed[mixed] = ranks[starts[:-1][mixed]] < ranks[starts[1:][mixed] - 1]
        return Bins(orders[variable], ranks, starts, codes, mixed)

    bins = workers.map(bins_of, variables.tolist())
    ranks = [each.ranks for each in bins]
    return BinnedColumns(bins, Ordering(predictors, variables[:, None], orders, ranks))


def _starts(ranks: np.ndarray | None, rows: int, levels: int, missing_rank: int) -> Ints:
    """Bins narrow towards each end, where a few rows can make a high z score. Equal values share a
    bin, and a value that would fill one has its own."""
    if ranks is None:
        return np.append(_places(rows), [rows, rows])
    missing = ranks.dtype.type(missing_rank)
    if levels:
        firsts = np.arange(levels, dtype=ranks.dtype)
    else:
        firsts = ranks[_places(int(ranks.searchsorted(missing)))]
        firsts = np.union1d(firsts, firsts[1:][firsts[1:] == firsts[:-1]] + 1)
    return np.append(ranks.searchsorted(np.append(firsts, missing)), rows)


def _places(observed: int) -> Ints:
    angles = np.linspace(0, np.pi / 2, math.ceil(BINS_PER_ROOT * math.sqrt(observed)), False)
    return (observed * np.sin(angles) ** 2).astype(np.int64)
