"""The predictors, and the sorting of their values."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from msgspec import Struct

from arftool.arrays import Bools, Floats, Ints, chunks, run_edges


class Predictors(Struct, frozen=True, dict=True):
    """Columns of float64, and for each its number of levels if it is an unordered factor, or 0."""

    columns: Sequence[Floats]
    levels: Ints

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def missing_rank(self) -> int:
        """The rank of a missing value. It is all ones in binary, and no rank needs more bits."""
        return (1 << max(len(self.columns[0]), int(self.levels.max())).bit_length()) - 1

    @cached_property
    def ranks(self) -> tuple[np.ndarray, Bools]:
        """Every value's rank, shaped (columns, rows), and which columns have ties."""
        ranks = np.empty((len(self.columns), len(self.columns[0])), np.int32)
        tied = np.empty(len(self.columns), bool)
        for variable in range(len(ranks)):
            order, sorted_ranks = self.sort(variable)
            tied[variable] = sorted_ranks is not None
            ranks[variable, order] = np.arange(len(order)) if sorted_ranks is None else sorted_ranks
        return ranks, tied

    def ranked(self) -> "Predictors":
        """These predictors with their ranks found, so that batches need not each find them."""
        _ = self.ranks
        return self

    def sort(self, variable: int, rows: Ints | None = None) -> tuple[Ints, np.ndarray | None]:
        """The order of the rows by value, and their ranks, unless all are observed and distinct.

        A factor's ranks are its codes.
        """
        column = self.columns[variable]
        column = column if rows is None else column.take(rows, mode="wrap")
        if self.levels[variable]:
            order, codes = sort_integers(np.fmin(column, self.missing_rank).astype(np.int64))
            return order, codes.astype(np.int32)
        order, ranks, observed = ranks_in_order(column)
        if ranks is not None:
            ranks[observed:] = self.missing_rank
        return order, ranks

    def values(self, variables: Ints, rows: Ints) -> Floats:
        """The value of `variables[i]` in each of `rows[..., i]`; NaN where the row is -1."""
        values = np.empty(rows.shape)
        order = variables.argsort(kind="stable")
        for first, end in pairwise(run_edges(variables[order]).tolist() if len(order) else ()):
            places = order[first:end]
            values[..., places] = self.columns[variables[order[first]]][rows[..., places]]
        values[rows < 0] = np.nan
        return values


def ranks_in_order(values: Floats) -> tuple[Ints, np.ndarray | None, int]:
    """The order of the values; their ranks in it, unless all are observed and distinct; and the
    number observed."""
    order, repeats, observed = sort_values(values)
    if not len(repeats) and observed == len(values):
        return order, None, observed
    steps = np.ones(len(values), np.int32)
    steps[repeats] = steps[0] = 0
    return order, steps.cumsum(dtype=np.int32), observed


def sort_values(values: Floats) -> tuple[Ints, Ints, int]:
    """The order of the values, missing ones last; the places in it that repeat the value before;
    and the number observed.

    Sorting integers that hold a value's leading bits above its row number is several times as
    fast as `argsort`. The few rows that those bits cannot tell apart are then put right.
    """
    order = np.empty(len(values), np.int64)
    row_mask, observed = (1 << (len(values) - 1).bit_length()) - 1, len(values)
    for chunk in chunks(len(values)):
        observed -= int(np.count_nonzero(np.isnan(values[chunk])))
        leading = ordinals(values[chunk], observed < len(values))
        leading &= ~row_mask
        np.bitwise_or(leading, np.arange(chunk.start, chunk.stop), out=order[chunk])
    order.sort()
    alike = np.zeros(len(values) + 1, bool)
    for chunk in chunks(len(values) - 1):
        differences = (order[chunk] ^ order[1:][chunk]).view(np.uint64)
        np.less_equal(differences, row_mask, out=alike[1:][chunk])
    order &= row_mask
    (unsure,) = (alike[1:] | alike[:-1]).nonzero()
    if not len(unsure):
        return order, unsure, observed
    rows = order.take(unsure)
    whole = ordinals(values.take(rows), observed < len(values))
    if (whole[:-1] > whole[1:]).any():
        by_value = whole.argsort()
        order[unsure], whole = rows[by_value], whole[by_value]
    return order, unsure[1:].compress(whole[:-1] == whole[1:]), observed


def ordinals(values: np.ndarray, some_missing: bool = False) -> np.ndarray:
    """Integers as wide as the floats, and in their order."""
    floats = (np.fmin(values, np.inf) if some_missing else values) + 0.0
    integers = floats.view(f"i{floats.itemsize}")
    flips = integers >> (8 * floats.itemsize - 1)
    flips &= (1 << (8 * floats.itemsize - 1)) - 1
    integers ^= flips
    return integers


def sort_integers(keys: Ints) -> tuple[Ints, Ints]:
    """The order and the sorted values of integers that leave room for a row number. Uses `keys`."""
    row_bits = (len(keys) - 1).bit_length()
    keys <<= row_bits
    keys |= np.arange(len(keys))
    keys.sort()
    order = keys & ((1 << row_bits) - 1)
    keys >>= row_bits
    return order, keys
