"""The best single cut in each segment."""

import numpy as np

from arftool.arrays import Bools, Floats, Ints, by_item
from arftool.splitting.nodes import Runs


def cut_scores(runs: Runs, sums: Floats | Ints, barred: Bools | None = None) -> Floats:
    """The score of the cut after each run, given the running sums (statistics, runs)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = runs.scored.rules.criterion.score(*runs.weigh(sums))
    scores[runs.too_small] = -np.inf
    if barred is not None:
        scores[barred] = -np.inf
    return scores


def best_cuts(runs: Runs, sums: Floats | Ints, barred: Bools | None = None) -> tuple[Floats, Ints]:
    """Each segment's best score, and the lowest run after which a cut ties with it."""
    scores, firsts = cut_scores(runs, sums, barred), runs.starts[:-1]
    best = np.maximum.reduceat(scores, firsts)
    enough = best - runs.scored.margin(best, runs.nodes)
    tying = np.flatnonzero(scores >= by_item(enough, runs.lengths))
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
