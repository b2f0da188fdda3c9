"""Applying a model to rows."""

from dataclasses import dataclass

import numpy as np

from arftool.arrays import Floats, Ints
from arftool.evidence.sampling import batches
from arftool.model.analysis import Analysis, Ensemble
from arftool.model.condition import selected
from arftool.model.schema import Dataset
from arftool.model.splits import Splits
from arftool.model.tree import Tree
from arftool.workers import Workers

_ROWS_AT_ONCE = 1 << 19
_JOURNEYS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Predicted:
    """`value` is a number or a class code, and `shares` (classes, rows) are the class shares or
    votes. `unplaced` counts the rows that some split could not place."""

    value: Floats
    shares: Floats
    unplaced: int
    node: Ints | None = None


def predict(fit: Analysis | Ensemble, data: Dataset, workers: Workers) -> Predicted:
    if isinstance(fit, Analysis):
        return _by_trees(fit, data, workers)
    classes = len(fit.schema.response.levels)
    return by_votes(fit.splits, fit.values, fit.votes, classes, data, workers)


def variables_used(fit: Analysis | Ensemble) -> set[int]:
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


def by_votes(
    splits: Splits, values: Floats, votes: Floats, classes: int, data: Dataset, workers: Workers
) -> Predicted:
    def tally(piece: range) -> tuple[Floats, int]:
        matrix = np.array([column[piece.start : piece.stop] for column in data.columns])
        totals, stuck = np.zeros(max(classes, 1) * len(piece)), np.zeros(len(piece), bool)
        for some in batches(len(votes), _JOURNEYS_AT_ONCE // len(piece)):
            rows, weights = (
                np.tile(np.arange(len(piece)), len(some)),
                votes[some].repeat(len(piece)),
            )
            nodes = splits.route(matrix, rows, splits.roots[some].repeat(len(piece)))
            stuck[rows[splits.left.take(nodes) > 0]] = True
            if classes:
                np.add.at(totals, values.take(nodes).astype(np.int64) * len(piece) + rows, weights)
            else:
                np.add.at(totals, rows, values.take(nodes) * weights)
        return totals.reshape(-1, len(piece)) / votes.sum(), int(stuck.sum())

    tallies = workers.map(tally, batches(len(data), 1 << 13))
    totals = np.concatenate(
        [np.empty((max(classes, 1), 0)), *(each for each, _ in tallies)], axis=1
    )
    unplaced = sum(count for _, count in tallies)
    if classes:
        return Predicted(totals.argmax(axis=0).astype(np.float64), totals, unplaced)
    return Predicted(totals[0], totals[:0], unplaced)


def _by_trees(analysis: Analysis, data: Dataset, workers: Workers) -> Predicted:
    """A number comes from the first tree. Class shares are averaged over each target's first."""
    trees = {tree.target: tree for tree in reversed(analysis.trees)}.values()
    distinct = sorted({tree.root.number: tree for tree in trees}.items())
    routed = [(tree, _route(tree, data, workers) - first) for first, tree in distinct]
    stuck = np.zeros(len(data), bool)
    for tree, places in routed:
        stuck |= np.array([bool(tree.children(node)) for node in tree.nodes]).take(places)
    tree, places = routed[0]
    if analysis.schema.response.categorical:
        shares = np.mean([_class_shares(each).take(at, axis=1) for each, at in routed], axis=0)
        value = shares.argmax(axis=0).astype(np.float64)
    else:
        centres = np.array([getattr(node, analysis.settings.statistic) for node in tree.nodes])
        value, shares = centres.take(places), np.empty((0, len(data)))
    return Predicted(value, shares, int(np.count_nonzero(stuck)), places + tree.root.number)


def _route(tree: Tree, data: Dataset, workers: Workers) -> Ints:
    def route(piece: range) -> Ints:
        return tree.route([column[piece.start : piece.stop] for column in data.columns])

    pieces = workers.map(route, batches(len(data), _ROWS_AT_ONCE))
    return np.concatenate([np.empty(0, np.int64), *pieces])


def _class_shares(tree: Tree) -> Floats:
    return np.array([node.counts for node in tree.nodes]).T / [node.n for node in tree.nodes]
