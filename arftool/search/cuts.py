"""The best single cut in each segment."""

import numpy as np

from arftool.arrays import Bools, Floats, Ints, ranges, starts_of
from arftool.search.level import Runs

BLOCK = 256
"""Long segments are bounded in blocks of this many runs, and most blocks never scored."""


def cut_scores(runs: Runs, sums: Floats | Ints, barred: Bools | None = None) -> Floats:
    """The score of the cut after each run, given the running sums (statistics, runs)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = runs.level.rules.criterion.score(*runs.weigh(sums))
    scores[runs.too_small] = -np.inf
    if barred is not None:
        scores[barred] = -np.inf
    return scores


def best_cuts(runs: Runs, sums: Floats | Ints, barred: Bools | None = None) -> tuple[Floats, Ints]:
    """Each segment's best score, and the lowest run after which a cut ties with it."""
    long = len(runs.left) > BLOCK * BLOCK * len(runs.nodes)
    if long and runs.level.rules.criterion.convex and len(sums) == 1 and barred is None:
        some, places = _promising(runs, sums)
        best, cuts = _best_of_all(some, sums.take(places, axis=1))
        return best, places[cuts]
    return _best_of_all(runs, sums, barred)


def _promising(runs: Runs, sums: np.ndarray) -> tuple[Runs, Ints]:
    """The runs, and their places, in blocks that might match the best cut between blocks."""
    level, counts = runs.level, -(-runs.lengths // BLOCK)
    starts, least = starts_of(counts), level.rules.min_size
    firsts = runs.starts[:-1].repeat(counts) + ranges(counts * 0, counts) * BLOCK
    lasts = np.append(firsts[1:], len(runs.left)) - 1
    between = cut_scores(Runs(level, starts, runs.nodes, runs.left[lasts]), sums[:, lasts])
    best = np.maximum.reduceat(between, starts[:-1])

    extremes = [each.reduceat(sums[0], firsts)[None] for each in (np.minimum, np.maximum)]
    bound, most = np.full(len(firsts), -np.inf), (level.sizes[runs.nodes] - least).repeat(counts)
    for edge in (firsts, lasts):
        corner = Runs(level, starts, runs.nodes, np.clip(runs.left[edge], least, most))
        for extreme in extremes:
            np.maximum(bound, cut_scores(corner, extreme), out=bound)
    kept = bound >= (best - 2 * level.margin(best, runs.nodes)).repeat(counts)
    sizes = (lasts - firsts + 1) * kept
    places = ranges(firsts[kept], sizes[kept])
    return Runs(level, starts_of(sizes)[starts], runs.nodes, runs.left.take(places)), places


def _best_of_all(
    runs: Runs, sums: Floats | Ints, barred: Bools | None = None
) -> tuple[Floats, Ints]:
    scores, firsts = cut_scores(runs, sums, barred), runs.starts[:-1]
    best = np.maximum.reduceat(scores, firsts)
    enough = best - runs.level.margin(best, runs.nodes)
    tying = np.flatnonzero(scores >= enough.repeat(runs.lengths))
    return best, tying[tying.searchsorted(firsts)]


def first_quantile(before: Ints, observed: Ints, quantiles: int) -> tuple[Ints, Floats]:
    """The first quantile that falls at or past sorted row `before`, counting from 0.

    Returns the row at or below it (or `observed`, if there is none), and how far it lies
    towards the next row.
    """
    gaps = np.maximum(observed - 1, 1)
    step = np.maximum(-(-before * quantiles // gaps), 1)
    row, remainder = np.divmod(step * gaps, quantiles)
    return np.where(step < quantiles, row, observed), remainder / quantiles


def between_quantiles(runs: Runs, observed: Ints, quantiles: int) -> Bools:
    """The cuts that no quantile makes. The cut between observed and missing rows is allowed."""
    observed = observed.repeat(runs.lengths)
    row, _ = first_quantile(runs.left - runs.counts, observed, quantiles)
    return (row >= runs.left) & (runs.left != observed)
