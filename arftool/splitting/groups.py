"""The best way to put a factor's levels into two groups. Each level is one run."""

import numpy as np
from msgspec.structs import replace

from arftool.arrays import Bools, Floats, Ints, ranges, sizes_of, starts_of
from arftool.splitting.cuts import best_cuts
from arftool.splitting.nodes import Runs

FEW_LEVELS = 12
"""Up to here a factor is searched by the textbook: in full, and at face value."""
RARE_ROWS = 5
FREE_GROUPINGS = 20
"""About as many independent tries as a numeric variable gets."""
_BATCH = 1 << 18


def best_groups(runs: Runs, sums: Ints) -> tuple[Floats, Bools, Ints, Ints]:
    """Each segment's best score, and which levels are in the chosen group. Then, with rare levels
    counted as one, how many are in that group and how many there are."""
    runs, totals, places = merged_levels(runs, sums)
    scores, chosen = _best_groups(runs, totals)
    spans = np.add.reduceat(chosen, runs.starts[:-1], dtype=np.int64)
    return scores, chosen[places], spans, runs.lengths


def merged_levels(runs: Runs, sums: Ints) -> tuple[Runs, Ints, Ints]:
    """The levels with the rare ones `pooled`, the sums of each, and each old level's new place."""
    totals, places = np.diff(sums, prepend=0), np.arange(len(runs.left))
    if runs.lengths.max() > FEW_LEVELS:
        places, starts = pooled(runs.counts, runs.starts)
        counts, by_level = np.bincount(places, runs.counts).astype(np.int64), totals
        totals = np.zeros((len(totals), len(counts)), np.int64)
        for total, statistic in zip(totals, by_level, strict=True):
            np.add.at(total, places, statistic)
        runs = _with_counts(replace(runs, starts=starts), counts)
    return runs, totals, places


def in_order_of(runs: Runs, merit: Floats) -> tuple[Runs, Ints]:
    """Each segment's levels by falling merit, and the places that they had."""
    order = np.lexsort((-merit.round(9), np.arange(len(runs.nodes)).repeat(runs.lengths)))
    return _with_counts(runs, runs.counts[order]), order


def pooled(counts: Ints, starts: Ints) -> tuple[Ints, Ints]:
    """Each level's new place, and the new starts, once a many-level factor's rare levels are one.

    Left apart, they would be picked one by one for the responses of their few rows.
    """
    lengths = sizes_of(starts)
    rare = (counts < RARE_ROWS) & (lengths > FEW_LEVELS).repeat(lengths)
    own = np.arange(len(counts))
    first_rare = np.minimum.reduceat(np.where(rare, own, len(own)), starts[:-1]).repeat(lengths)
    leader = np.where(rare, first_rare, own)
    before = starts_of((leader == own).astype(np.int64))
    return before[leader], before[starts]


def _with_counts(runs: Runs, counts: Ints) -> Runs:
    rows_before = starts_of(runs.scored.sizes[runs.nodes])[:-1]
    return replace(runs, left=counts.cumsum() - rows_before.repeat(runs.lengths))


def _best_groups(runs: Runs, totals: Ints) -> tuple[Floats, Bools]:
    scored = runs.scored
    weights = runs.counts + (totals[-1] / scored.unit if scored.weighted else 0.0)
    means = totals[: len(totals) - scored.weighted] / (scored.unit * np.maximum(weights, 1e-9))
    many_classes = len(means) > 2
    # Of two classes, the second is the event.
    own = means[-1 if scored.rules.criterion.statistics == "classes" else 0]
    merit = _first_component(runs, means, weights) if many_classes else own

    ranked, order = in_order_of(runs, merit)
    scores, cuts = best_cuts(ranked, _handicapped(ranked, totals[:, order].cumsum(axis=1)))
    chosen = np.empty(len(order), bool)
    chosen[order] = np.arange(len(order)) <= cuts.repeat(runs.lengths)

    for count in range(3, FEW_LEVELS + 1) if many_classes else ():
        alike = np.flatnonzero(runs.lengths == count)
        for first in range(0, len(alike), _BATCH >> count):
            batch = alike[first : first + (_BATCH >> count)]
            places = runs.starts[batch, None] + np.arange(count)
            scores[batch], chosen[places] = _try_all(runs, batch, places, totals)
    return scores, chosen


def log_groupings(levels: Ints, chosen: Ints) -> Floats:
    """The logarithm of the number of ways to choose some of the levels."""
    factorials = np.log(np.maximum(np.arange(levels.max(initial=0) + 1), 1)).cumsum()
    return factorials[levels] - factorials[chosen] - factorials[levels - chosen]


def _handicapped(runs: Runs, sums: Ints) -> Floats | Ints:
    """Shrink the sums of a factor with many levels by what its many groupings gain by chance.

    The best of m tries at noise has a squared z score of about 2 log m. Taking that off lets a
    site or ZIP code compete with other variables on merit, whatever the criterion.
    """
    if runs.lengths.max() <= FEW_LEVELS:
        return sums
    levels = runs.lengths.repeat(runs.lengths)
    tries = log_groupings(levels, ranges(np.ones_like(runs.lengths), runs.lengths))
    chance = 2 * np.maximum(tries - np.log(FREE_GROUPINGS), 0) * (levels > FEW_LEVELS)
    floats, sides = runs.weigh(sums)
    with np.errstate(divide="ignore", invalid="ignore"):
        if runs.scored.rules.criterion.statistics == "classes":
            squares = (floats**2 / np.maximum(sides.class_shares, 1e-9)).sum(axis=0)
        else:
            squares = floats[0] ** 2
        kept = np.sqrt(np.fmax(1 - chance / (squares * sides.spread), 0))
    shrunk = sums.astype(np.float64)
    shrunk[: len(floats)] *= np.where(chance > 0, kept, 1)
    return shrunk


def _first_component(runs: Runs, means: Floats, weights: Floats) -> Floats:
    """Each level's place on the main axis of the class shares (Coppersmith et al. 1999)."""
    axis = np.sqrt(np.arange(1.0, len(means) + 1))[:, None]
    for _ in range(12):
        places = (means * axis).sum(axis=0)
        pull = np.add.reduceat(means * (weights * places), runs.starts[:-1], axis=1)
        axis = (pull / np.maximum(np.abs(pull).max(axis=0), 1e-300)).repeat(runs.lengths, axis=1)
    return places


def _try_all(runs: Runs, segments: Ints, places: Ints, totals: Ints) -> tuple[Floats, Bools]:
    """Every grouping of segments that have the same number of levels, at `places`."""
    count = places.shape[1]
    groupings = np.arange(1, 1 << (count - 1)) >> np.arange(count)[:, None] & 1
    starts = np.arange(len(segments) + 1) * groupings.shape[1]
    left = (runs.counts[places] @ groupings).ravel()
    sums = (totals[:, places] @ groupings).reshape(len(totals), -1)
    scores, best = best_cuts(Runs(runs.scored, starts, runs.nodes[segments], left), sums)
    return scores, groupings.T[best - starts[:-1]].astype(bool)
