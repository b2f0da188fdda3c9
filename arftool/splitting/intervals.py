"""ARF's best interval, exactly, by branch and bound on pyramids of running sums.

An interval is a pair of points i < j of the running sums C. For i in block I and j in block J,
none scores more than (max C_J - min C_I) / sqrt(least information) + reward(most information).
Pairs of blocks that cannot reach the best score found so far are dropped, and the others are
halved, all pairs of all segments at once.
"""

import math
from dataclasses import dataclass

import numpy as np

from arftool.arrays import Floats, Ints, run_starts
from arftool.splitting.criteria import ActiveRegion
from arftool.splitting.nodes import Runs

STORED_TIER = 4
"""Few blocks of under 2**4 points are ever asked about, so their extremes are not stored."""
_FIRST_PAIRS = 3000
_HALVES = np.array([[0], [1]])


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
    extra_sums: Ints
    """Shaped (statistics, stretches)."""


def best_intervals(
    runs: Runs, all_sums: Ints, stretches: Stretches
) -> tuple[Ints, Floats, Ints, Ints]:
    """The winning stretches, with their scores and end points, given the sums after each run.

    Only an interval above its node's mean counts. A segment that is not among its node's
    `SplitRules.keep` best may have no winner.
    """
    scored, rows = runs.scored, runs.rows_before
    region, min_size = scored.rules.criterion.score, scored.rules.min_size
    assert isinstance(region, ActiveRegion)
    node_size = scored.sizes[stretches.segment % len(scored.sizes)]
    scale = None if scored.scale is None else scored.scale[stretches.segment % len(scored.sizes)]
    sums, rate = all_sums[0], region.rate(node_size if scale is None else node_size * scale)
    rounding = 1e-7 * scored.unit + 2 * node_size.max()
    has_extra, best = bool(stretches.extra_rows.any()), np.zeros(len(runs.nodes))

    def surplus(start: Ints, end: Ints, stretch: Ints) -> Floats:
        """How far the information between two points exceeds the count of their rows."""
        before, after = (
            all_sums[-1].take(np.minimum(x, len(sums)) - 1, mode="wrap") for x in (start, end)
        )
        extra = stretches.extra_sums[-1].take(stretch) if has_extra else 0
        return (after - before + extra) / scored.unit

    least = min_size if scale is None else _least_information(runs, all_sums[-1], has_extra)

    blocks = max(math.isqrt(2 * _FIRST_PAIRS // len(node_size)), 4)
    tier = int((stretches.final - stretches.first).max() // blocks).bit_length()
    lowest, highest = _Pyramid(sums, tier, np.minimum), _Pyramid(sums, tier, np.maximum)
    stretch, start, end = _all_pairs(stretches.first >> tier, stretches.final >> tier)
    while True:
        # The widest interval of a pair is a real one, so its score raises the bar for the rest.
        first, final = stretches.first.take(stretch), stretches.final.take(stretch)
        low, high = np.maximum(start << tier, first), np.minimum((end + 1 << tier) - 1, final)
        most = rows(high) - rows(low)
        widest = sums.take(high - 1, mode="wrap") - sums.take(low - 1, mode="wrap")
        if has_extra:
            extra_rows, extra_sum = stretches.extra_rows[stretch], stretches.extra_sums[0, stretch]
            most, widest = most + extra_rows, widest + extra_sum
        real = (low < high) & (most >= min_size)
        unit: Floats | float = scored.unit
        if scale is None:
            held = size = np.maximum(most, 1).astype(np.float64)
        else:
            held = np.maximum(most + surplus(low, high, stretch), 1e-9)
            size, unit = held * scale[stretch], unit / np.sqrt(scale[stretch])
        reward = region.reward(size, rate.take(stretch))
        scores = widest / (np.sqrt(held) * unit) + reward
        scores *= real & (widest > rounding)
        segment = stretches.segment.take(stretch)
        np.maximum.at(best, segment, scores)
        bars = scored.bars(best).take(segment)
        if not tier or not len(stretch):
            break

        # Arrays for starts are now shaped (2, 1, pairs) and those for ends (2, pairs).
        tier -= 1
        start, end = (2 * start + _HALVES)[:, None], 2 * end + _HALVES
        start_high, end_low = (start + 1 << tier) - 1, end << tier
        fewest = rows(end_low) - rows(start_high)
        largest = highest.of(tier, end) - lowest.of(tier, start)
        if has_extra:
            fewest, largest = np.maximum(fewest, 0) + extra_rows, largest + extra_sum
        if scale is None:
            needed = np.sqrt(np.maximum(fewest, least, out=fewest))
        else:
            fewest = fewest + surplus(np.minimum(start_high, end_low), end_low, stretch)
            needed = np.sqrt(np.maximum(fewest, least))
        needed *= (bars - reward) * unit
        hopeful = largest >= np.maximum(needed, rounding, out=needed)
        hopeful &= (start_high >= first) & (start <= end)
        hopeful &= (end_low <= final) & real
        corner, pair = np.divmod(np.flatnonzero(hopeful), len(stretch))
        start = start[0, 0].take(pair) + (corner >> 1)
        end, stretch = end[0].take(pair) + (corner & 1), stretch.take(pair)

    tying = np.flatnonzero((scores > 0) & (scores >= bars))
    order = tying[np.lexsort([each[tying] for each in (stretch, end, start, segment)])]
    winners = order[run_starts(segment[order])]
    return stretch[winners], best[segment[winners]], start[winners], end[winners]


def _least_information(runs: Runs, surplus: Ints, has_extra: bool) -> float:
    """No interval of the least size has less. Few hold only the lightest rows, so it pays to
    look."""
    scored, size = runs.scored, runs.scored.rules.min_size
    least = size * scored.lightest
    if runs.untied and not has_extra and len(surplus) > size:
        lowest = min((surplus[size:] - surplus[:-size]).min(), surplus[size - 1])
        least = size + lowest / scored.unit
    return max(least - 1e-9, 0)


class _Pyramid:
    """The extreme of each block of 2**tier points. Point i is sums[i - 1]; the last is 0."""

    def __init__(self, sums: Ints, height: int, extreme: np.ufunc) -> None:
        self._sums, self._extreme = sums, extreme
        self._tiers: list[Ints] = []
        if height > STORED_TIER:
            firsts = np.arange(-1, len(sums), 1 << STORED_TIER).clip(0)
            self._tiers.append(extreme.reduceat(sums, firsts))
            self._tiers[0][0] = extreme(self._tiers[0][0], 0)
        for _ in range(STORED_TIER + 1, height):
            below = self._tiers[-1]
            self._tiers.append(below[::2].copy())
            paired = self._tiers[-1][: len(below) // 2]
            extreme(paired, below[1::2], out=paired)

    def of(self, tier: int, blocks: Ints) -> Ints:
        if tier >= STORED_TIER:
            return self._tiers[tier - STORED_TIER].take(blocks, mode="clip")
        places = np.add.outer(np.arange(-1, (1 << tier) - 1), blocks << tier)
        return self._extreme.reduce(self._sums.take(places, mode="wrap"))


def _all_pairs(first: Ints, final: Ints) -> tuple[Ints, Ints, Ints]:
    blocks = np.arange((final - first).max() + 1)
    wanted = (blocks[:, None] <= blocks) & (blocks <= (final - first)[:, None, None])
    stretch, start, end = np.nonzero(wanted)
    return stretch, first[stretch] + start, first[stretch] + end
