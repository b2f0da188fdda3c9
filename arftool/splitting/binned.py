"""The exact cut search of one large node, from sums by bin.

The cuts between bins set a bar. Within a bin, the running sum can rise by no more than the bin's
positive values and fall by no more than its negative ones, which bounds every cut there. Only the
bins whose bound reaches the bar are opened and sorted. All else reads memory in order, so a row
costs the same however large the node.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arftool.arrays import Bools, Floats, Ints, chunks, concatenated, run_starts, starts_of
from arftool.splitting.bin_sums import BinSums, sums_by_bin
from arftool.splitting.bins import Bins
from arftool.splitting.cuts import cut_scores
from arftool.splitting.nodes import Runs, ScoredNodes
from arftool.splitting.predictors import Predictors, sort_values
from arftool.splitting.scan import BestSplits, scan_runs
from arftool.workers import Workers


class BinnedSearch:
    """Stands in for an `Ordering` of these rows, under a convex criterion of one statistic.

    The rows must all have the same weight and information.
    """

    def __init__(self, predictors: Predictors, bins: Sequence[Bins], rows: Ints) -> None:
        self.predictors, self._bins, self._rows = predictors, bins, rows
        self.variables = np.arange(len(predictors))[:, None]

    def search(self, scored: ScoredNodes, workers: Workers) -> BestSplits:
        """The node's best cut on each variable."""
        self._scored = scored
        self._codes, by_variable = sums_by_bin(
            self._bins, self._rows, scored.statistics[0], workers
        )
        by_bin = self._sums = concatenated(by_variable)
        self._ends = by_bin.count.cumsum()
        starts = self._starts = starts_of(np.array([len(each.code) for each in by_variable]))
        nodes = np.zeros(len(by_variable), np.int64)
        runs = Runs(scored, starts, nodes, (self._ends - 1) % len(self._rows) + 1)
        sums, factor = by_bin.total.cumsum()[None], self.predictors.levels > 0
        codes = np.where(by_bin.missing, self.predictors.missing_rank, by_bin.code)
        found = scan_runs(runs, sums, by_bin.missing[starts[1:] - 1], factor, codes)

        bars = scored.bars(found.score, 2).repeat(runs.lengths)
        opened = _bounds(runs, sums[0], by_bin) >= bars
        opened[starts[:-1]] |= found.distinct == 1  # to learn whether the variable varies at all
        opened &= by_bin.mixed & (by_bin.count > 1)
        hopeful = np.flatnonzero(np.logical_or.reduceat(opened, starts[:-1])).tolist()

        def open_bins(slot: int) -> None:
            exact = self._opened(slot, by_variable[slot], opened[starts[slot] : starts[slot + 1]])
            for name in ("score", "end", "with_missing", "span", "distinct"):
                getattr(found, name)[slot] = getattr(exact, name)[0]

        workers.map(open_bins, hopeful)
        return found

    def count_values(self, found: BestSplits, slot: int) -> None:
        """Put one variable's `span` and `distinct`, which count bins, in distinct values."""
        if self._sums.mixed[self._starts[slot] : self._starts[slot + 1]].any():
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
        own = slice(self._starts[slot], self._starts[slot + 1])
        firsts = self._ends - self._sums.count
        group_of_bin = np.zeros(len(self._bins[slot].mixed), np.int8)
        group_of_bin[self._sums.code[own]] = groups[places.searchsorted(firsts[own], "right") - 1]
        group_of_row = _looked_up(group_of_bin, self._codes[slot])
        bins = self._ends.searchsorted(places, "right")
        for piece in np.flatnonzero(places > firsts[bins]).tolist():
            later = self._in_order(bins[piece])[places[piece] - firsts[bins[piece]] :]
            group_of_row[later] = groups[piece]
        return np.concatenate([np.flatnonzero(group_of_row == each) for each in np.unique(groups)])

    def _opened(self, slot: int, by_bin: BinSums, opened: Bools) -> BestSplits:
        """The search of one variable, with the rows of the opened bins in place of those bins."""
        wanted = np.zeros(len(self._bins[slot].mixed), bool)
        wanted[by_bin.code[opened]] = True
        positions, repeats = self._sorted(slot, _looked_up(wanted, self._codes[slot]))
        lengths = np.where(opened, by_bin.count, 1)
        of_rows = np.flatnonzero(opened.repeat(lengths))
        counts, totals = np.where(opened, 1, by_bin.count), by_bin.total.repeat(lengths)
        totals[of_rows] = self._scored.statistics[0].take(positions)
        left, sums = counts.repeat(lengths).cumsum(), totals.cumsum()
        if len(repeats):
            left, sums = (np.delete(each, of_rows[repeats] - 1) for each in (left, sums))
        runs = Runs(self._scored, np.array([0, len(left)]), np.zeros(1, np.int64), left)
        return scan_runs(runs, sums[None], by_bin.missing[-1:], np.zeros(1, bool))

    def _in_order(self, index: int) -> Ints:
        """The positions of the rows in one of the bins that hold rows, by value."""
        slot = int(self._starts.searchsorted(index, "right")) - 1
        held = self._codes[slot] == int(self._sums.code[index])
        return self._sorted(slot, held)[0] if self._sums.mixed[index] else np.flatnonzero(held)

    def _sorted(self, slot: int, wanted: Bools) -> tuple[Ints, Ints]:
        """Some rows' positions by value, and the places that repeat the value before."""
        positions = np.flatnonzero(wanted)
        values = self.predictors.columns[slot].take(self._rows.take(positions))
        order, repeats, _ = sort_values(values)
        return positions.take(order), repeats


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


def _looked_up(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    values = np.empty(len(codes), table.dtype)
    for chunk in chunks(len(codes)):
        table.take(codes[chunk], mode="wrap", out=values[chunk])
    return values
