"""The one grower. It splits every node at a depth at once, in one tree or in many."""

import math
from dataclasses import replace
from functools import partial
from itertools import chain, count

import numpy as np

from arftool.arrays import Floats, Ints, concatenated, starts_of
from arftool.growth.branch import ID_BITS, Branch, Task
from arftool.growth.frontier import Frontier
from arftool.growth.grown import Choices, Grown, Nodes
from arftool.growth.plan import Examiner, Plan, Sample
from arftool.search.predictors import Predictors
from arftool.workers import SERIAL, Workers

BRANCH_ROWS = 1 << 17
"""A large tree is divided into branches of up to this many rows, which work within the cache."""
_MANY_BRANCHES = 4


def grow(
    predictors: Predictors,
    response: Floats,
    plan: Plan,
    sample: Sample | None = None,
    examine: Examiner | None = None,
    random: np.random.Generator | None = None,
    workers: Workers = SERIAL,
) -> Grown:
    """Grow one tree on all rows, or one on each part of the sample."""
    # A power of two changes no digits, and keeps squares from overflowing.
    largest = max(response.max(), -response.min())
    scale = 1.0 if plan.classes else math.ldexp(1.0, math.frexp(largest)[1] - 1)
    resting = np.zeros(0 if sample else len(response), np.int64)
    task = Task(predictors, plan, sample, examine, random, resting)
    branches = _grow_all(
        Branch.of_roots(task, _roots(response / scale, sample, plan.classes)), workers
    )
    grown = _merged(branches, resting)
    nodes = replace(grown.nodes, mean=grown.nodes.mean * scale, sd=grown.nodes.sd * scale)
    return replace(grown, nodes=nodes)


def _grow_all(trunk: Branch, workers: Workers) -> list[Branch]:
    """Threads share the columns of a branch while there are few, and then take whole branches."""
    branches, growing = [trunk], [trunk]
    for _ in workers.progress(count(), "levels"):
        growing = [branch for branch in growing if branch.rows]
        if not growing:
            break
        shared = len(growing) < _MANY_BRANCHES
        step = partial(_step, alone=len(branches) == 1, workers=workers if shared else SERIAL)
        growing.sort(key=lambda branch: -branch.rows)
        for new in chain(*workers.map(step, growing, not shared)):
            new.number = len(branches)
            branches.append(new)
            growing.append(new)
    return branches


def _step(branch: Branch, alone: bool, workers: Workers) -> list[Branch]:
    branch.split_level(workers)
    while 0 < branch.rows <= BRANCH_ROWS and not alone:
        branch.split_level(workers)
    return branch.divided(BRANCH_ROWS, workers)


def _roots(response: Floats, sample: Sample | None, classes: int) -> Frontier:
    if sample is None:
        return Frontier(
            np.array([0, len(response)]), np.arange(len(response)), response, None, classes
        )
    values = response.take(sample.rows)
    return Frontier(starts_of(sample.sizes), sample.rows, values, sample.weights, classes)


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

    nodes = Nodes(*(values[..., order] for values in vars(nodes).values()))
    nodes.parent[nodes.depth > 0] = renumbered(nodes.parent[nodes.depth > 0])
    return Grown(nodes, replace(choices, node=renumbered(choices.node)), renumbered(resting))
