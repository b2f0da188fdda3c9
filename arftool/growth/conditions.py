"""The condition that leads to each part of a grown split."""

import math
from collections.abc import Sequence

import numpy as np

from arftool.growth import bounds
from arftool.growth.choosing import ABOVE, BELOW, INSIDE, MISSING
from arftool.growth.grown import Grown
from arftool.model.condition import Condition, Rule, merged
from arftool.model.schema import Variable
from arftool.splitting.nodes import SplitRules
from arftool.splitting.predictors import Predictors


class Conditions:
    """Turns grown splits, which are held as row numbers, into conditions with short bounds."""

    def __init__(
        self, grown: Grown, predictors: Predictors, variables: Sequence[Variable], rules: SplitRules
    ) -> None:
        choices = grown.choices
        self._variables, self._rules = variables, rules
        self._variable, self._across = choices.variable.tolist(), choices.across.tolist()
        self._missing_part = choices.missing_part.tolist()
        self._neighbours = predictors.values(choices.variable, choices.neighbours).T.tolist()
        self._levels = choices.levels[:, choices.levels[0].argsort(kind="stable")]
        self._parent, self._part = grown.nodes.parent.tolist(), grown.nodes.part.tolist()
        self._split = grown.split_of().tolist()
        self._bounds: dict[int, tuple[float | None, float | None]] = {}

    def of_node(self, node: int) -> Condition:
        """The condition that leads from a node's parent to it."""
        return self.of_part(self._split[self._parent[node]], self._part[node])

    def rule(self, node: int) -> Rule:
        """The conditions that lead from the root to a node, one to a variable."""
        path = []
        while self._parent[node] >= 0:
            path.append(self.of_node(node))
            node = self._parent[node]
        return merged(reversed(path))

    def of_part(self, choice: int, part: int) -> Condition:
        """The condition for one part of a split or of a runner-up."""
        index, missing = self._variable[choice], self._missing_part[choice] == part
        variable = self._variables[index]
        if variable.kind == "factor":
            first, last = self._levels[0].searchsorted([choice, choice + 1])
            _, codes, parts = self._levels[:, first:last]
            return Condition(index, levels=tuple(codes[parts == part].tolist()), missing=missing)
        nothing_inside = math.isnan(self._neighbours[choice][1])
        if part == MISSING or (part == INSIDE and nothing_inside):
            return Condition(index, levels=(), missing=True)
        if choice not in self._bounds:
            self._bounds[choice] = self._place(choice, variable)
        low, high = self._bounds[choice]
        closed_below = bool(self._rules.quantiles)
        if part == BELOW:
            condition = Condition(index, None, low, False, not closed_below, None, missing)
        elif part == ABOVE:
            condition = Condition(index, high, None, True, False, None, missing)
        else:
            condition = Condition(index, low, high, closed_below, False, None, missing)
        return as_levels(condition, variable)

    def _place(self, choice: int, variable: Variable) -> tuple[float | None, float | None]:
        before, first, last, after = self._neighbours[choice]
        high = None if math.isnan(after) else bounds.upper_bound(last, after)
        whole = variable.kind in ("date", "datetime")
        if math.isnan(before) or math.isnan(first):
            return None, high
        if self._rules.criterion.intervals:
            return bounds.lower_bound(before, first), high
        if self._rules.quantiles:
            return bounds.quantile_between(before, first, self._across[choice], whole), high
        return bounds.cut_between(before, first, whole), high


def as_levels(condition: Condition, variable: Variable) -> Condition:
    """A range of an ordered factor's codes as the levels in it. Other ranges stay as they are."""
    if variable.kind != "ordered":
        return condition
    levels = np.flatnonzero(condition.holds(np.arange(len(variable.levels), dtype=float)))
    return Condition(condition.variable, levels=tuple(levels.tolist()), missing=condition.missing)
