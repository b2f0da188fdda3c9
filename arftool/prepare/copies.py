"""Rows that repeat others whole, more often than chance can explain."""

from collections.abc import Sequence

import numpy as np

from arftool.arrays import Ints, any_fractional, chunks, renumbered, starts_of
from arftool.readers.table import Column

LEAST_SHARE = 0.02
FEWEST_COPIES = 10
FEWEST_PATTERNS = 15
"""The chance that so many patterns all occur an even number of times is small."""
NEAR_SHARE = 0.25
"""Rows that agree by chance in every column are outnumbered by those that agree in all but one.
Copies are not."""
_MOST_COLUMNS = 40
_GLANCE = 5000


def copied_rows(columns: Sequence[Column], rows: Ints | None) -> Ints | None:
    """A number for each row that its copies share, or None. A column of distinct whole numbers or
    texts may only number the rows, and is passed over."""
    parts: list[np.ndarray] = []
    size = len(columns[0].values if rows is None else rows)
    fewest, whole = max(FEWEST_COPIES, LEAST_SHARE * size), np.zeros(size, np.uint64)
    for column in sorted(columns[:_MOST_COLUMNS], key=_is_whole):
        values = column.values if rows is None else column.values.take(rows)
        if not _repeats(values[:_GLANCE]) and (repeats := _repeats(values)) < fewest:
            if repeats or not _is_whole(column):
                return None
            continue
        parts.append(_hashed(values, len(parts)))
        whole += parts[-1]
        # Copies are no more than the rows that agree so far. That is looked at ever more seldom.
        if len(parts) in (2, 4, 8, 16) and _repeats(whole) < fewest:
            return None
    if len(parts) < 2 or (copies := _repeats(whole)) < fewest:
        return None
    _, firsts, codes = np.unique(whole, return_index=True, return_inverse=True)
    codes = renumbered(firsts[codes])[1]
    sizes = np.bincount(codes)
    patterns = np.count_nonzero(sizes > 1)  # many rows that are all blank are only one
    near = (_repeats(whole - part) - copies for part in parts)
    if (
        patterns >= fewest
        and all(x < NEAR_SHARE * patterns for x in near)
        and 10 * _by_chance(parts) < patterns
    ):
        return codes
    if len(sizes) < FEWEST_PATTERNS or (times := int(np.gcd.reduce(sizes))) < 2:
        return None
    places = codes.argsort(kind="stable").argsort() - starts_of(sizes)[codes]
    return renumbered(codes * size + places // times)[1]


def _hashed(values: np.ndarray, place: int) -> np.ndarray:
    """Equal values give equal bits, and mixing them makes a sum over the columns a hash."""
    hashes = np.empty(len(values), np.uint64)
    for chunk in chunks(len(values)):
        bits = np.fmin(values[chunk] + 0.0, np.inf).view(np.uint64)
        bits = (bits ^ bits >> 32) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(place + 1)
        bits = (bits ^ bits >> 29) * np.uint64(0xBF58476D1CE4E5B9)
        np.bitwise_xor(bits, bits >> 32, out=hashes[chunk])
    return hashes


def _by_chance(parts: list[np.ndarray]) -> int:
    """The repeats among rows whose columns have been shuffled apart."""
    random = np.random.default_rng(0)
    return _repeats(np.sum([random.permutation(np.sort(each)) for each in parts], axis=0))


def _repeats(values: np.ndarray) -> int:
    ordered = np.sort(values)
    return int(np.count_nonzero((ordered[1:] == ordered[:-1]) | (ordered[:-1] != ordered[:-1])))


def _is_whole(column: Column) -> bool:
    return column.textual or not any_fractional(column.values[:8])
