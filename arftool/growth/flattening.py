"""From grown two-way trees to `Splits`."""

from collections.abc import Sequence

import numpy as np

from arftool.arrays import Bools, Ints, starts_of
from arftool.growth.bounds import across_gap
from arftool.growth.grown import Grown
from arftool.model.schema import Variable
from arftool.model.splits import Splits
from arftool.splitting.predictors import Predictors


def flattened(
    grown: Grown, predictors: Predictors, variables: Sequence[Variable], kept: Bools | None = None
) -> tuple[Splits, Ints]:
    """The splits among the `kept` nodes, and the grown node that each of their nodes is."""
    nodes, choices = grown.nodes, grown.choices
    roots = int(nodes.depth.searchsorted(1))
    born = np.arange(roots, len(nodes.n))
    born = born if kept is None else born[kept[roots:]]
    parents = nodes.parent[born[nodes.part[born] == 0]]
    left = np.zeros(len(nodes.n), np.int32)
    left[parents] = roots + 2 * np.arange(len(parents))
    source = np.arange(roots + len(born))
    source[left[nodes.parent[born]] + nodes.part[born]] = born

    split = grown.split_of()[parents]
    variable = choices.variable[split]
    below, above = predictors.values(variable, choices.neighbours[:2, split])
    cut = np.maximum(across_gap(below, above, choices.across[split]), np.nextafter(below, np.inf))

    levels = predictors.levels[variable]
    firsts = starts_of(levels)
    plain = np.array([-2 if each.kind == "ordered" else -1 for each in variables])
    offset = np.where(levels > 0, firsts[:-1], plain[variable])
    first_of_choice = np.full(len(choices.node), -1)
    first_of_choice[split] = offset
    choice, code, part = choices.levels[:, first_of_choice[choices.levels[0]] >= 0]
    sides = np.full(firsts[-1], -1, np.int8)
    sides[first_of_choice[choice] + code] = part

    def by_node(values: np.ndarray, leaf: float, kind: type) -> np.ndarray:
        every: np.ndarray = np.full(len(nodes.n), leaf, kind)
        every[parents] = values
        return every[source]

    splits = Splits(
        roots=np.arange(roots),
        left=left[source],
        variable=by_node(variable, 0, np.int32),
        cut=by_node(np.where(np.isnan(cut), np.inf, cut), 0, np.float64),
        missing_side=by_node(choices.missing_part[split], -1, np.int8),
        offset=by_node(offset, -1, np.int64),
        sides=sides,
    )
    return splits, source
