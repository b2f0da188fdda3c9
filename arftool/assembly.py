"""From a search's flat arrays to the trees of a model."""

import math
from itertools import repeat
from typing import Any

import numpy as np

from arftool.arrays import Floats, Ints, starts_of
from arftool.growth.choosing import BELOW, INSIDE
from arftool.model.schema import Dataset
from arftool.model.tree import Node, Rival, Tree
from arftool.search.predictors import Predictors, sort_integers
from arftool.searching import Search


def depth_first(search: Search) -> Ints:
    """Every grown node, pruned or not, in depth-first order."""
    children: list[list[int]] = [[] for _ in search.kept]
    for node, parent in enumerate(search.grown.nodes.parent[1:].tolist(), 1):
        children[parent].append(node)
    order, pending = [], [0]
    while pending:
        order.append(pending.pop())
        pending += reversed(children[order[-1]])
    return np.array(order)


def trees_of(
    search: Search, data: Dataset, predictors: Predictors, first_number: int
) -> tuple[list[Tree], Ints]:
    """A tree for each target, and the number of each kept node."""
    grown, nodes, question = search.grown, search.grown.nodes, search.question
    everything = depth_first(search)
    order = everything[search.kept[everything]]
    numbers = np.zeros(len(everything), np.int64)
    numbers[order] = first_number + np.arange(len(order))

    split = grown.split_of()
    variable = np.append(grown.choices.variable, 0)[split[nodes.parent[order]]]
    lower, upper = predictors.values(variable, nodes.extremes[:, order]).tolist()
    is_split = np.zeros(len(split), bool)
    is_split[nodes.parent[order[1:]]] = True
    scores = np.where(is_split, np.append(grown.choices.score, np.nan)[split], np.nan)
    rivals = _rivals(search, is_split)
    counts = _class_counts(search, data)[order]
    shared: dict[str, Any] = {
        "number": numbers[order].tolist(),
        "parent": [None, *numbers[nodes.parent[order[1:]]].tolist()],
        "depth": nodes.depth[order].tolist(),
        "condition": [None, *map(search.conditions.of_node, order[1:].tolist())],
        "n": nodes.n[order].tolist(),
        "lower": _optional(lower),
        "upper": _optional(upper),
        "counts": list(map(tuple, counts.tolist())),
        "score": _optional(scores[order].tolist()),
        "rivals": [tuple(rivals.get(node, ())) for node in order.tolist()],
    }
    trees = []
    for index, target in enumerate(question.targets):
        if target is None:
            mean, sd = search.means(index)[order], nodes.sd[order]
            median = _medians(search, data.response, everything)
        else:
            mean = counts[:, data.schema.response.levels.index(target)] / nodes.n[order]
            sd, median = np.sqrt(mean * (1 - mean)), (np.sign(mean - 0.5) + 1) / 2
        figures = {**shared, "mean": mean.tolist(), "sd": sd.tolist(), "median": median.tolist()}
        figures |= _tests(search, index, order)
        built = map(Node, *(figures.get(name, repeat(None)) for name in Node.__struct_fields__))
        trees.append(Tree(target, question.direction, tuple(built)))
    return trees, numbers


def _tests(search: Search, target: int, order: Ints) -> dict[str, list[Any]]:
    leads = search.leads.only(search.leads.target == target)
    lead_of = np.full(len(search.kept), -1)
    lead_of[leads.node] = np.arange(len(leads.node))

    def by_node(values: np.ndarray, untested: Any) -> list[Any]:
        return np.append(values.astype(object), [untested])[lead_of[order]].tolist()

    return {
        "direction": by_node(np.where(leads.sign > 0, "high", "low"), None),
        "z": by_node(leads.z, None),
        "p_nominal": _optional(by_node(leads.p_nominal, math.nan)),
        "p_adjusted": _optional(by_node(leads.p_adjusted, math.nan)),
        "significant": by_node(leads.significant, False),
    }


def _rivals(search: Search, is_split: np.ndarray) -> dict[int, list[Rival]]:
    choices, intervals = search.grown.choices, search.question.testing.intervals
    sizes = choices.inside if intervals else search.grown.nodes.n[choices.node] - choices.inside
    wanted = np.flatnonzero(~choices.taken & is_split[choices.node])
    rivals: dict[int, list[Rival]] = {}
    columns = (wanted, choices.node[wanted], sizes[wanted], choices.score[wanted])
    for choice, node, size, score in zip(*(column.tolist() for column in columns), strict=True):
        condition = search.conditions.of_part(choice, INSIDE if intervals else BELOW)
        rivals.setdefault(node, []).append(Rival(condition, size, score))
    return rivals


def _class_counts(search: Search, data: Dataset) -> Ints:
    """Shaped (nodes, classes)."""
    grown, classes = search.grown, len(data.schema.response.levels)
    if not classes:
        return np.zeros((len(search.kept), 0), np.int64)
    cells = grown.resting * classes + data.response.astype(np.int64)
    counts = np.bincount(cells, minlength=len(search.kept) * classes).reshape(-1, classes)
    for generation in grown.generations()[:0:-1]:
        np.add.at(counts, grown.nodes.parent[generation], counts[generation].copy())
    return counts


def _medians(search: Search, response: Floats, everything: Ints) -> Floats:
    """Of the kept nodes. With rows in the order of their leaves, each node is one stretch."""
    sizes = search.grown.nodes.n[everything]
    place = np.empty_like(everything)
    place[everything] = np.arange(len(everything))
    values = response.take(sort_integers(place.take(search.grown.resting))[0])
    firsts = starts_of(sizes * (search.grown.split_of()[everything] < 0))[:-1]
    kept, medians = search.kept[everything], []
    # Children go first, as finding a median moves the values about within the node.
    for first, size in zip(firsts[kept][::-1].tolist(), sizes[kept][::-1].tolist(), strict=True):
        stretch, middle = values[first : first + size], size // 2
        stretch.partition(middle)
        medians.append(stretch[middle] / 2 + stretch[: size - middle].max() / 2)
    return np.array(medians[::-1])


def _optional(values: list[float]) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values]
