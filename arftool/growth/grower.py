"""The one grower. It splits every node at a depth at once, in one tree or in many."""

from functools import partial
from itertools import chain, count

import numpy as np
from msgspec.structs import replace

from arftool.arrays import Ints, concatenated, starts_of
from arftool.growth.branch import ID_BITS, Branch, Task
from arftool.growth.frontier import Frontier
from arftool.growth.grown import Choices, Grown, Nodes
from arftool.growth.plan import Plan, Sample, SplitTester
from arftool.outcomes import Outcome
from arftool.splitting.bins import binned_columns
from arftool.splitting.predictors import Predictors
from arftool.workers import SERIAL, Workers


def grow(
    predictors: Predictors,
    outcome: Outcome,
    plan: Plan,
    sample: Sample | None = None,
    tester: SplitTester | None = None,
    random: np.random.Generator | None = None,
    workers: Workers = SERIAL,
) -> Grown:
    """Grow one tree on all the outcome's rows, or one on each part of the sample."""
    resting = np.zeros(0 if sample else len(outcome), np.int64)
    task = Task(predictors, plan, sample, tester, random, resting)
    trunk = Branch.of_roots(task, _roots(outcome, sample))
    cuts = (
        trunk.large and sample is None and plan.rules.criterion.convex and not plan.rules.quantiles
    )
    if cuts and outcome.weights is None and outcome.information is None:
        trunk.task = replace(task, binned=binned_columns(predictors, workers))
    return _merged(_grow_all(trunk, workers), resting)


def _grow_all(trunk: Branch, workers: Workers) -> list[Branch]:
    """Threads take whole branches, and share the columns of those that are left."""
    branches, growing = [trunk], [trunk]
    for _ in workers.progress(count(), "levels"):
        growing = sorted((each for each in growing if each.rows), key=lambda each: -each.rows)
        if not growing:
            break
        step = partial(_step, alone=len(branches) == 1, workers=workers)
        for new in chain(*workers.map(step, growing)):
            new.number = len(branches)
            branches.append(new)
            growing.append(new)
    return branches


def _step(branch: Branch, alone: bool, workers: Workers) -> list[Branch]:
    small = not branch.large
    branch.split_nodes(workers)
    while branch.rows and small and not alone:
        branch.split_nodes(workers)
    return branch.divided(workers)


def _roots(outcome: Outcome, sample: Sample | None) -> Frontier:
    if sample is None:
        return Frontier(np.arange(len(outcome)), outcome)
    drawn = outcome.take(sample.rows, sample.sizes)
    if sample.weights is not None:
        own = 1 if drawn.weights is None else drawn.weights
        drawn = replace(drawn, weights=own * sample.weights)
    return Frontier(sample.rows, drawn)


def _merged(branches: list[Branch], resting: Ints) -> Grown:
    """The branches' records, with the nodes numbered by depth."""
    nodes = concatenated([each for branch in branches for each in branch.nodes])
    by_level = [each for branch in branches for each in branch.choices] or [Choices.none()]
    earlier = 0
    for choices in by_level:
        choices.levels[0] += earlier
        earlier += len(choices.node)
    choices = concatenated(by_level)
    if len(branches) == 1:
        return Grown(nodes, choices, resting)

    firsts = starts_of(np.array([branch.node_count for branch in branches]))
    order = nodes.depth.argsort(kind="stable")
    number = order.argsort()

    def renumbered(ids: Ints) -> Ints:
        return number.take(firsts.take(ids >> ID_BITS) + (ids & ((1 << ID_BITS) - 1)))

    by_depth = (nodes.parent[order], nodes.part[order], nodes.depth[order], nodes.n[order])
    nodes = Nodes(*by_depth, nodes.figures.of(order), nodes.extremes[:, order])
    nodes.parent[nodes.depth > 0] = renumbered(nodes.parent[nodes.depth > 0])
    return Grown(nodes, replace(choices, node=renumbered(choices.node)), renumbered(resting))
