"""Each column's values put into bins of similar size, without sorting it."""

import math
from dataclasses import dataclass

import numpy as np

from arftool.arrays import Bools, Floats, chunks, run_edges, sizes_of
from arftool.splitting.predictors import Predictors, ordinals

BINS_PER_ROOT = 2.0
"""Bins for each square root of the rows. A bin's doubt is then a steady share of a z score."""
_SAMPLED_PER_BIN = 4
_CELL_SHIFT = 12


@dataclass(frozen=True)
class Bins:
    """Each row's bin, rising with its value, and for each bin whether its values may differ.

    The last bin holds the missing values.
    """

    codes: np.ndarray
    mixed: Bools


def bins_of(predictors: Predictors, variable: int) -> Bins:
    """An unordered factor's bins are its codes."""
    column, levels = predictors.columns[variable], int(predictors.levels[variable])
    if not levels:
        return _number_bins(column)
    return Bins(
        np.fmin(column, levels).astype(np.min_scalar_type(levels)), np.zeros(levels + 1, bool)
    )


def _number_bins(column: Floats) -> Bins:
    """A sample sets the edges. Bad ones slow a search, and never change its result."""
    wanted = BINS_PER_ROOT * math.sqrt(len(column)) * _SAMPLED_PER_BIN
    sample = np.sort(column[:: math.ceil(len(column) / wanted)])
    sample = sample[: sample.searchsorted(np.nan)]
    sample = sample if len(sample) else np.zeros(1)
    centres = (float(sample[len(sample) // 2]), float(sample[0]))
    centre = min(centres, key=lambda each: np.square(_crowds(_cells(sample, each), sample)).sum())
    cells = _cells(sample, centre)
    common = np.flatnonzero(sample[:-_SAMPLED_PER_BIN] == sample[_SAMPLED_PER_BIN:])
    edges = np.unique(np.concatenate([cells[::_SAMPLED_PER_BIN], cells[common] + 1, cells[common]]))
    missing, origin = len(edges) + 1, edges[0] - 1
    widths = sizes_of(np.concatenate([[origin], edges, [edges[-1] + 1]]))
    bin_of_cell = np.arange(missing, dtype=np.min_scalar_type(missing)).repeat(widths)

    sampled = np.full(missing + 1, np.nan)
    sampled[bin_of_cell.take(cells - origin, mode="clip")] = sample
    codes, mixed = np.empty(len(column), bin_of_cell.dtype), np.full(missing + 1, not len(common))
    for chunk in chunks(len(column)):
        values, some = column[chunk], codes[chunk]
        bin_of_cell.take(_cells(values, centre) - origin, mode="clip", out=some)
        some[np.isnan(values).nonzero()] = missing
        if len(common):
            mixed[some.compress(sampled.take(some, mode="wrap") != values)] = True
    mixed[missing] = False
    return Bins(codes, mixed)


def _cells(values: Floats, centre: float) -> np.ndarray:
    """The leading bits of each value's distance from the centre: the finest cells lie there."""
    with np.errstate(over="ignore"):
        return ordinals((values - centre).astype(np.float32)) >> _CELL_SHIFT


def _crowds(cells: np.ndarray, sample: Floats) -> np.ndarray:
    """How many values share each cell that holds different ones."""
    starts = run_edges(cells)
    return sizes_of(starts)[sample[starts[:-1]] < sample[starts[1:] - 1]]
