"""Cost-complexity pruning (Breiman et al. 1984)."""

import heapq

import numpy as np

from arftool.arrays import Bools, Floats
from arftool.growth.grown import Grown
from arftool.growth.plan import Plan


def complexities(grown: Grown, plan: Plan) -> Floats:
    """For each node, the cp at which its split is pruned away; 0 for a leaf.

    Working upwards, a split absorbs the branches below it that gain more per split than it does,
    since they stand or fall with it. What it then gains per split is the price it can pay.
    """
    nodes, gains = grown.nodes, _relative_gains(grown, plan)
    worth = np.zeros(len(gains))
    branches: dict[int, list[tuple[float, float, int]]] = {}
    for node in np.flatnonzero(grown.split_of() >= 0)[::-1].tolist():
        below = branches.pop(node, [])
        gain, splits = float(gains[node]), 1
        while below and -below[0][0] > gain / splits:
            _, more_gain, more_splits = heapq.heappop(below)
            gain, splits = gain + more_gain, splits + more_splits
        worth[node] = gain / splits
        heapq.heappush(below, (-gain / splits, gain, splits))
        parent = int(nodes.parent[node])
        fewer, branches[parent] = sorted([below, branches.get(parent, [])], key=len)
        for branch in fewer:
            heapq.heappush(branches[parent], branch)
    worth[(nodes.depth < len(plan.varlist)) & (grown.split_of() >= 0)] = np.inf
    for generation in grown.generations()[1:]:
        worth[generation] = np.minimum(worth[generation], worth[nodes.parent[generation]])
    return worth


def surviving(grown: Grown, worth: Floats, cp: float) -> Bools:
    """The nodes that are left after pruning at `cp`."""
    return (grown.nodes.parent < 0) | (worth[grown.nodes.parent] > cp)


def _relative_gains(grown: Grown, plan: Plan) -> Floats:
    """The impurity that each node's split removes, as a share of its root's."""
    nodes, split, root = grown.nodes, grown.split_of(), grown.tree_of()
    figures, criterion = nodes.figures, plan.rules.criterion
    # A search scores a node as if its average row had weight 1.
    gains = np.append(grown.choices.score, 0.0)[split] * (figures.weight / nodes.n)
    if criterion.impurity:
        return gains / np.maximum(plan.impurity(figures)[root], 1e-9)
    if criterion.statistics != "spread":  # a fall in log variance is already relative
        gains *= (figures.spread / np.where(figures.spread > 0, figures.spread[root], 1)) ** 2
    return gains / figures.weight[root]
