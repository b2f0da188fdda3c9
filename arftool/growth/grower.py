"""The one grower. It splits every node at a depth at once, in one tree or in many."""

from dataclasses import replace
from functools import partial
from itertools import chain, count

import numpy as np

from arftool.arrays import Floats, Ints, concatenated, starts_of
from arftool.growth.branch import ID_BITS, Branch, Task
from arftool.growth.frontier import Frontier
from arftool.growth.grown import Choices, Grown, Nodes
from arftool.growth.plan import Examiner, Plan, Sample
from arftool.search.bins import bins_of
from arftool.search.predictors import Predictors
from arftool.workers import SERIAL, Workers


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
    resting = np.zeros(0 if sample else len(response), np.int64)
    task = Task(predictors, plan, sample, examine, random, resting, [])
    trunk = Branch.of_roots(task, _roots(response, sample, plan.classes))
    if trunk.large and sample is None and plan.rules.criterion.convex and not plan.rules.quantiles:
        task.bins.extend(workers.map(partial(bins_of, predictors), range(len(predictors))))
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
    branch.split_level(workers)
    while branch.rows and small and not alone:
        branch.split_level(workers)
    return branch.divided(workers)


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
