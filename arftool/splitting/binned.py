"""The exact cut search of one large node, from sums by bin.

The cuts between bins set a bar. Within a bin, the running sum can rise by no more than the bin's
positive values and fall by no more than its negative ones, which bounds every cut there. Only the
bins whose bound reaches the bar are opened. All else reads memory in order, so a row costs the same
however large the node.
"""

import numpy as np
from msgspec.structs import replace

from arftool.arrays import Bools, Floats, Ints, index_type, ranges, run_starts, sizes_of, taken
from arftool.splitting.bin_sums import BinSums, Tally
from arftool.splitting.bins import BinnedColumns
from arftool.splitting.cuts import cut_scores
from arftool.splitting.nodes import Runs, ScoredNodes
from arftool.splitting.scan import BestSplits, scan_runs
from arftool.workers import Workers


class BinnedSearch:
    """Stands in for an `Ordering` of these rows, under a convex criterion of one statistic.

    The rows must rise, and all have the same weight and information. The search makes their
    `tally`, unless it is given.
    """

    def __init__(self, columns: BinnedColumns, rows: Ints, tally: Tally | None) -> None:
        self.columns, self._bins, self._rows, self._given = columns, columns.bins, rows, tally
        self.predictors, self.variables = columns.ordering.predictors, columns.ordering.variables
        self._position_of = np.full(len(self._bins[0].codes), -1, index_type(len(rows)))
        self._position_of[rows] = np.arange(len(rows), dtype=self._position_of.dtype)

    def search(self, scored: ScoredNodes, workers: Workers) -> BestSplits:
        """The node's best cut on each variable."""
        own = scored.statistics[0]
        self.tally = self._given or Tally.of(self._bins, self._rows, own, scored.unit, workers)
        if self._given:
            scored = replace(scored, unit=scored.unit * np.ptp(self._given.statistic) / np.ptp(own))
        by_bin = self._sums = self.tally.by_bin()
        starts, self._ends = by_bin.starts, by_bin.count.cumsum()
        nodes = np.zeros(len(self._bins), np.int64)
        runs = Runs(scored, starts, nodes, (self._ends - 1) % len(self._rows) + 1)
        sums = self.tally.running(by_bin.total, self._ends)
        codes = np.where(by_bin.missing, self.predictors.missing_rank, by_bin.code)
        gapped, factor = by_bin.missing[starts[1:] - 1], self.predictors.levels > 0
        found = scan_runs(runs, sums[None], gapped, factor, codes)

        bars = scored.bars(found.score, 2).repeat(runs.lengths)
        opened = _bounds(runs, sums, by_bin) >= bars
        opened[starts[:-1]] |= found.distinct == 1  # to learn whether the variable varies at all
        opened &= by_bin.mixed & (by_bin.count > 1)
        for slot in np.flatnonzero(np.logical_or.reduceat(opened, starts[:-1])).tolist():
            exact = self._opened(scored, slot, opened[self._of(slot)])
            for name in ("score", "end", "with_missing", "span", "distinct"):
                getattr(found, name)[slot] = getattr(exact, name)[0]
        return found

    def count_values(self, found: BestSplits, slot: int) -> None:
        """Put one variable's `span` and `distinct`, which count bins, in distinct values."""
        if self._bins[slot].ranks is None:
            found.span[slot], found.distinct[slot] = found.end[slot], found.observed[slot]
        elif self._sums.mixed[self._of(slot)].any():
            values = self.predictors.columns[slot].take(self._rows, mode="wrap")
            values.sort()
            fresh = run_starts(values[: found.observed[slot]])
            found.span[slot] = np.count_nonzero(fresh[: found.end[slot]])
            found.distinct[slot] = np.count_nonzero(fresh)

    def offsets(self, slots: Ints) -> Ints:
        """Where each variable's rows begin, as if all were sorted and laid end to end."""
        return slots * len(self._rows)

    def positions(self, places: Ints) -> Ints:
        """The positions of the rows at these places in that order."""
        places = places.clip(0, self._ends[-1] - 1)
        bins, positions = self._ends.searchsorted(places, "right"), np.empty_like(places)
        for index in set(bins.ravel().tolist()):
            asked = bins == index
            positions[asked] = self._in_order(index)[places[asked] - self._ends[index]]
        return positions

    def members(self, places: Ints, lengths: Ints, groups: Ints) -> Ints:
        """Each group's positions rise, so that its rows stay in the order of memory."""
        order, slot = places.argsort(), places[0] // len(self._rows)
        places, groups = places[order], groups[order].astype(np.int8)
        own, firsts = self._of(slot), self._ends - self._sums.count
        group_of_bin = np.zeros(len(self._bins[slot].mixed), np.int8)
        group_of_bin[self._sums.code[own]] = groups[places.searchsorted(firsts[own], "right") - 1]
        group_of_row = taken(group_of_bin, taken(self._bins[slot].codes, self._rows))
        bins = self._ends.searchsorted(places, "right")
        for piece in np.flatnonzero(places > firsts[bins]).tolist():
            later = self._in_order(bins[piece])[places[piece] - firsts[bins[piece]] :]
            group_of_row[later] = groups[piece]
        return np.concatenate([np.flatnonzero(group_of_row == each) for each in np.unique(groups)])

    def _of(self, slot: int) -> slice:
        """A variable's bins, among those that hold rows."""
        return slice(self._sums.starts[slot], self._sums.starts[slot + 1])

    def _opened(self, scored: ScoredNodes, slot: int, opened: Bools) -> BestSplits:
        """The search of one variable, with the rows of the opened bins in place of those bins."""
        by_bin, own, ranks = self._sums, self._of(slot), self._bins[slot].ranks
        positions, places = self._sorted(slot, by_bin.code[own][opened])
        lengths = np.where(opened, by_bin.count[own], 1)
        of_rows = np.flatnonzero(opened.repeat(lengths))
        left = np.where(opened, 1, by_bin.count[own]).repeat(lengths).cumsum()
        totals = by_bin.total[own].repeat(lengths)
        totals[of_rows] = self.tally.at(positions)
        sums = self.tally.running(totals, left)
        if ranks is not None:
            repeats = of_rows[~run_starts(ranks.take(places))]
            left, sums = (np.delete(each, repeats - 1) for each in (left, sums))
        runs = Runs(scored, np.array([0, len(left)]), np.zeros(1, np.int64), left)
        return scan_runs(runs, sums[None], by_bin.missing[own][-1:], np.zeros(1, bool))

    def _in_order(self, index: int) -> Ints:
        """The positions of the rows in one of the bins that hold rows, by value."""
        slot = int(self._sums.starts.searchsorted(index, "right")) - 1
        return self._sorted(slot, self._sums.code[index : index + 1])[0]

    def _sorted(self, slot: int, codes: Ints) -> tuple[Ints, Ints]:
        """The positions of the rows in some bins, by value, and their places in the column's
        order."""
        bins = self._bins[slot]
        places = ranges(bins.starts[codes], sizes_of(bins.starts)[codes])
        positions = taken(self._position_of, taken(bins.order, places))
        (own,) = (positions >= 0).nonzero()
        return positions.take(own), places.take(own)


def _bounds(runs: Runs, sums: Ints, by_bin: BinSums) -> Floats:
    """What no cut within each bin can beat, with the missing rows on either side."""
    scored, finals = runs.scored, runs.starts[1:] - 1
    size, least = int(scored.sizes[0]), scored.rules.min_size
    bounds, gapped = np.full(len(sums), -np.inf), by_bin.missing[finals]
    for moved in [gapped & False, gapped] if gapped.any() else [gapped]:
        left = runs.left + (by_bin.count[finals] * moved).repeat(runs.lengths)
        after = sums + (by_bin.total[finals] * moved).repeat(runs.lengths)
        allowed = (left > least) & (left - by_bin.count < size - least)
        for edge in (left - by_bin.count + 1, left - 1):
            corner = replace(runs, left=edge.clip(least, size - least))
            for extreme in (after - by_bin.rise, after - by_bin.total + by_bin.rise):
                np.maximum(bounds, cut_scores(corner, extreme[None]), out=bounds, where=allowed)
    return bounds
