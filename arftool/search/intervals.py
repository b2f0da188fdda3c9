"""ARF's best interval, exactly, by branch and bound on pyramids of running sums.

An interval is a pair of points i < j of the running sums C. For i in block I and j in block J,
none scores more than (max C_J - min C_I) / sqrt(fewest rows) + reward(most rows). Pairs of
blocks that cannot reach the best score found so far are dropped, and the others are halved, all
pairs of all segments at once.
"""

from dataclasses import dataclass

import numpy as np

from arftool.arrays import Floats, Ints
from arftool.search.criteria import ActiveRegion
from arftool.search.level import Runs

_HALVES = np.array([[0], [1]])
_FIRST_BLOCKS = 8


@dataclass(frozen=True)
class Stretches:
    """Ranges of points to search. Every interval of one also takes in its extra rows.

    `segment` is column * nodes + node. A segment with missing values has two stretches: one
    with the missing rows as its last run, and one with them as the extra rows.
    """

    segment: Ints
    first: Ints
    final: Ints
    extra_rows: Ints
    extra_sum: Floats


def best_intervals(
    runs: Runs, sums: Floats, stretches: Stretches
) -> tuple[Ints, Floats, Ints, Ints]:
    """The winning stretches, with their scores and end points, given the sums before each run.

    Only an interval above its node's mean counts. A segment that is not among its node's
    `level.rules.keep` best may have no winner.
    """
    level, rows = runs.level, runs.rows_before
    region, min_size = level.rules.criterion.score, level.rules.min_size
    assert isinstance(region, ActiveRegion)
    nodes = stretches.segment % len(level.sizes)
    node_size = level.sizes[nodes]
    rate = region.rate(node_size)
    rounding = 1e-7 + 2 * node_size.max() / level.unit
    has_extra = stretches.extra_rows.any()
    best = np.full(len(runs.nodes), -np.inf)

    height = int((stretches.final - stretches.first).max() // _FIRST_BLOCKS).bit_length() + 1
    lowest, highest = _pyramid(sums, height, np.minimum), _pyramid(sums, height, np.maximum)
    stretch, start, end = _all_pairs(stretches.first >> height, stretches.final >> height)
    for tier in reversed(range(height)):
        # Arrays for starts are shaped (2, 1, pairs) and those for ends (2, pairs).
        start, end = (2 * start + _HALVES)[:, None], 2 * end + _HALVES
        first, final = stretches.first.take(stretch), stretches.final.take(stretch)
        start_low, start_high = _points(start, tier, first, final)
        end_low, end_high = _points(end, tier, first, final)
        most = rows(end_high) - rows(start_low)
        real = (most > 0) & (start_low <= start_high) & (end_low <= end_high)
        fewest = rows(end_low) - rows(start_high)
        widest = sums.take(end_high, mode="clip") - sums.take(start_low, mode="clip")
        largest = highest[tier].take(end, mode="clip") - lowest[tier].take(start, mode="clip")
        if has_extra:
            extra_rows, extra_sum = stretches.extra_rows[stretch], stretches.extra_sum[stretch]
            most, fewest = most + extra_rows, fewest + extra_rows
            widest, largest = widest + extra_sum, largest + extra_sum
        size = node_size.take(stretch)
        real &= (most >= min_size) & (fewest < size) & (largest > rounding)
        counts = np.maximum(most, 1).astype(np.float64)
        reward = region.reward(counts, rate.take(stretch))

        # The widest interval of a pair is a real one, so its score raises the bar for the rest.
        scores = widest / np.sqrt(counts) + reward
        scores *= real & (most < size) & (widest > rounding)
        segment = stretches.segment.take(stretch)
        np.maximum.at(best, segment, scores.reshape(4, -1).max(axis=0))
        bounds = largest / np.sqrt(np.maximum(fewest, min_size).astype(np.float64)) + reward
        real &= bounds >= level.bars(best).take(segment)
        kept = np.flatnonzero(real)
        corner, pair = np.divmod(kept, max(len(stretch), 1))
        start = start[0, 0].take(pair) + (corner >> 1)
        end, stretch = end[0].take(pair) + (corner & 1), stretch.take(pair)

    segment = stretches.segment[stretch]
    order = np.lexsort((stretch, end, start, segment))
    winners = order[np.unique(segment[order], return_index=True)[1]]
    return stretch[winners], best[segment[winners]], start[winners], end[winners]


def _pyramid(sums: Floats, height: int, extreme: np.ufunc) -> list[Floats]:
    tiers = [sums]
    for _ in range(height - 1):
        below = tiers[-1]
        pairs = len(below) // 2
        tier = np.empty(len(below) - pairs)
        tier[-1] = below[-1]
        extreme(below[: 2 * pairs : 2], below[1::2], out=tier[:pairs])
        tiers.append(tier)
    return tiers


def _all_pairs(first: Ints, final: Ints) -> tuple[Ints, Ints, Ints]:
    blocks = np.arange((final - first).max() + 1)
    wanted = (blocks[:, None] <= blocks) & (blocks <= (final - first)[:, None, None])
    stretch, start, end = np.nonzero(wanted)
    return stretch, first[stretch] + start, first[stretch] + end


def _points(block: Ints, tier: int, first: Ints, final: Ints) -> tuple[Ints, Ints]:
    low = block << tier
    return np.maximum(low, first), np.minimum(low + ((1 << tier) - 1), final)
