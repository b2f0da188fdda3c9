"""What a saved model predicts for some rows."""

import numpy as np
from msgspec import Struct

from arftool.arrays import Floats, Ints
from arftool.model.analysis import Analysis, Ensemble
from arftool.model.condition import selected
from arftool.model.schema import Dataset
from arftool.model.tree import Tree
from arftool.outcomes import Outcome, outcome_for
from arftool.prediction.votes import vote
from arftool.workers import Workers, batches

_ROWS_AT_ONCE = 1 << 19


class Predicted(Struct, frozen=True):
    """`averages`, shaped (slots, rows), are each row's number or class shares. `unplaced` counts
    the rows that some split could not place, and `node` is where a row rests in the first tree."""

    averages: Floats
    unplaced: int
    node: Ints | None = None


def predict(fit: Analysis | Ensemble, data: Dataset, workers: Workers) -> Predicted:
    """Send every row down the model's trees."""
    outcome = outcome_for(fit.schema, fit.settings.statistic)
    if isinstance(fit, Analysis):
        return _by_trees(fit, outcome, data, workers)
    return Predicted(*vote(fit.splits, fit.values, fit.votes, outcome, data, workers))


def variables_used(fit: Analysis | Ensemble) -> set[int]:
    """The predictors that new data must have."""
    if isinstance(fit, Ensemble):
        return set(np.flatnonzero(np.bincount(fit.splits.variable[fit.splits.left > 0])).tolist())
    conditions = [node.condition for tree in fit.trees for node in tree.nodes]
    conditions += [condition for subset in fit.subsets for condition in subset.rule]
    return {condition.variable for condition in conditions if condition}


def subset_ranks(analysis: Analysis, data: Dataset) -> Ints:
    """The rank of the best subset that holds each row, or 0."""
    ranks = np.zeros(len(data), np.int64)
    for subset in reversed(analysis.subsets):
        ranks[np.flatnonzero(selected(subset.rule, data.columns))] = subset.rank
    return ranks


def subset_estimates(analysis: Analysis, ranks: Ints) -> Floats:
    """The corrected figure of the subset of each rank, or at rank 0 that of the rows in none."""
    own = [
        each.figure if each.corrected_figure is None else each.corrected_figure
        for each in analysis.subsets
    ]
    return np.array([analysis.rest_estimate, *own], np.float64).take(ranks)


def _by_trees(analysis: Analysis, outcome: Outcome, data: Dataset, workers: Workers) -> Predicted:
    """The average over the first tree of each target."""
    trees = {tree.target: tree for tree in reversed(analysis.trees)}.values()
    distinct = sorted({tree.root.number: tree for tree in trees}.items())
    routed = [(tree, _route(tree, data, workers) - first) for first, tree in distinct]
    stuck = np.zeros(len(data), bool)
    for tree, places in routed:
        stuck |= np.array([bool(tree.children(node)) for node in tree.nodes]).take(places)

    def by_node(tree: Tree) -> Floats:
        averages, forced = outcome.tree_averages(tree), len(analysis.settings.varlist)
        return averages if analysis.predicts_from_leaves else averages[:, tree.supported(forced)]

    each = [by_node(tree).take(places, axis=1) for tree, places in routed]
    averages, (tree, places) = np.mean(each, axis=0) if each[1:] else each[0], routed[0]
    return Predicted(averages, int(np.count_nonzero(stuck)), places + tree.root.number)


def _route(tree: Tree, data: Dataset, workers: Workers) -> Ints:
    def route(piece: range) -> Ints:
        return tree.route([column[piece.start : piece.stop] for column in data.columns])

    pieces = workers.map(route, batches(len(data), _ROWS_AT_ONCE))
    return np.concatenate([np.empty(0, np.int64), *pieces])
