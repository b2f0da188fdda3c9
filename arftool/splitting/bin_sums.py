"""A node's sums in each bin of each variable."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arftool.arrays import Bools, Ints, chunks, starts_of
from arftool.splitting.bins import Bins
from arftool.workers import Workers

_STRETCHES = 8


@dataclass(frozen=True)
class BinSums:
    """Of each bin that holds rows. `rise` is no less than the sum of its positive statistics."""

    code: Ints
    mixed: Bools
    missing: Bools
    count: Ints
    total: Ints
    rise: Ints


def sums_by_bin(
    bins: Sequence[Bins], rows: Ints, statistic: Ints, workers: Workers
) -> tuple[list[np.ndarray], list[BinSums]]:
    """For each variable, the bin of each of these rows, which rise, and the sums.

    One sum gives both the count, in its low bits, and the rise, rounded up, above them.
    """
    bits, everyone = len(rows).bit_length(), len(rows) == len(bins[0].codes)
    codes = [each.codes if everyone else np.empty(len(rows), each.codes.dtype) for each in bins]
    edges = starts_of(np.array([len(each.mixed) for each in bins]))

    def add_up(stretch: list[slice]) -> Ints:
        sums = np.zeros((2, edges[-1]), np.int64)
        tables = np.split(sums, edges[1:-1], axis=1)
        for chunk in stretch:  # every variable reads a chunk while it is in the cache
            packed = ((np.maximum(statistic[chunk], 0) >> bits) + 1) << bits | 1
            for each, own, (totals, both) in zip(bins, codes, tables, strict=True):
                if not everyone:
                    each.codes.take(rows[chunk], mode="wrap", out=own[chunk])
                places = own[chunk].astype(np.intp)
                np.add.at(totals, places, statistic[chunk])
                np.add.at(both, places, packed)
        return sums

    def unpacked(each: Bins, sums: Ints) -> BinSums:
        held = np.flatnonzero(sums[1])
        total, both = sums[:, held]
        count, missing = both & ((1 << bits) - 1), held == len(each.mixed) - 1
        return BinSums(held, each.mixed[held], missing, count, total, both - count)

    pieces = chunks(len(rows))
    stretches = [pieces[first::_STRETCHES] for first in range(min(_STRETCHES, len(pieces)))]
    sums = np.sum(workers.map(add_up, stretches), axis=0)
    return codes, list(map(unpacked, bins, np.split(sums, edges[1:-1], axis=1)))
