"""A categorical response as a whole. Its values are the codes of its levels.

One CART tree, a forest or boosting tells all the classes apart. A subset is high or low in one of
them, which is a `Rate`.
"""

import math
from typing import Any, ClassVar

import numpy as np

from arftool.arrays import Floats, Ints, by_item
from arftool.errors import UsageError
from arftool.model.schema import Variable
from arftool.model.tree import Tree
from arftool.options.settings import CLASS_CRITERIA, Settings
from arftool.outcomes.base import Outcome
from arftool.outcomes.estimating import NodeRows
from arftool.outcomes.rate import Rate
from arftool.outcomes.scoring import NodeFigures
from arftool.outcomes.terms import Terms
from arftool.splitting.criteria import Statistics
from arftool.splitting.nodes import Scores


class Classes(Outcome, frozen=True, kw_only=True):
    levels: tuple[str, ...]
    sought: tuple[str, ...]

    TERMS: ClassVar[Terms] = Rate.TERMS
    summable: ClassVar[bool] = False

    def targets(self) -> dict[str | None, Outcome]:
        return {name: self.target(name) for name in self.sought}

    def target(self, name: str | None) -> Outcome:
        has_level = self.values == self.levels.index(name)
        return Rate(has_level.astype(np.float64), self.starts, self.weights, self.design)

    def check(self, settings: Settings, name: str) -> None:
        fits = settings.criterion in (None, *CLASS_CRITERIA)
        if not fits and (settings.criterion, self.slots) != ("variance", 2):
            raise UsageError(
                f"--criterion {settings.criterion} is for numbers, and {name} is categorical. "
                "Use gini."
            )
        if settings.statistic == "median":
            raise UsageError(f"--statistic median is for numbers, and {name} is categorical.")

    def defaults(self, predictors: int) -> dict[str, Any]:
        return {"criterion": "gini", "mtry": math.isqrt(predictors), "min_size": 1}

    def criterion(self, name: str) -> str:
        """For two classes, Gini impurity is twice the variance of the codes 0 and 1."""
        return "variance" if name == "gini" and self.slots == 2 else name

    def scores(self, statistics: Statistics) -> Scores:
        if statistics != "classes":
            return super().scores(statistics)
        indicators = self.values == np.arange(self.slots)[:, None]
        values = indicators - by_item(self.figures.shares, self.sizes)
        return self._weighted_scores(values, np.zeros(len(self.sizes)))

    def target_means(self, figures: NodeFigures, target: int) -> Floats:
        return figures.shares[self.levels.index(self.sought[target])]

    def class_figures(self, nodes: NodeRows) -> dict[str, Any]:
        figures: dict[str, np.ndarray] = {"counts": nodes.counts(self.values, self.slots)}
        if (weights := self.sampling_weights) is not None:
            codes = self.values.astype(np.int64)
            totals = np.array(
                [np.bincount(codes[x], weights[x], self.slots) for x in nodes.members()]
            )
            figures["shares"] = totals / totals.sum(axis=1, keepdims=True)
        return {name: list(map(tuple, each.tolist())) for name, each in figures.items()}

    @property
    def slots(self) -> int:
        return len(self.levels)

    def ballots(self, predictions: Floats) -> tuple[Ints | int, Floats | float]:
        return predictions.astype(np.int64), 1.0

    def decided(self, averages: Floats) -> Floats:
        return averages.argmax(axis=0).astype(np.float64)

    def node_predictions(self, figures: NodeFigures) -> Floats:
        return self.decided(figures.shares)

    def tree_averages(self, tree: Tree) -> Floats:
        return np.array([node.class_shares for node in tree.nodes]).T

    def columns(
        self, averages: Floats, response: Variable, by_tree: bool, shares: bool
    ) -> dict[str, np.ndarray]:
        """A tree with one target predicts that level's rate. Other models predict a level."""
        if by_tree and len(self.sought) == 1:
            prediction = averages[self.levels.index(self.sought[0])]
        else:
            prediction = _as_stored(response)[averages.argmax(axis=0)]
        by_level = zip(self.levels, averages, strict=True) if shares else ()
        return {"prediction": prediction} | {f"share_{level}": each for level, each in by_level}

    def guess(self) -> float:
        return float(np.bincount(self.values.astype(np.int64), self.sampling_weights).argmax())

    def losses(self, predicted: Floats | float) -> Floats:
        return (self.values != predicted).astype(np.float64)

    def node_losses(self, figures: NodeFigures, nodes: Ints) -> Floats:
        """The squared error of the class shares. Misclassification would hide a rare class."""
        own = figures.shares[self.values.astype(np.int64), nodes]
        return self.weighted(1 - 2 * own + (figures.shares**2).sum(axis=0)[nodes])

    def error(self, loss: Any) -> Any:
        return loss

    def confusion(self, predicted: Floats) -> tuple[tuple[int, ...], ...]:
        cells = np.bincount((self.values * self.slots + predicted).astype(int), None, self.slots**2)
        return tuple(map(tuple, cells.reshape(self.slots, self.slots).tolist()))

    def residuals(self, predicted: Floats) -> Floats | None:
        return None

    def _shares(self, weight: Floats, mean: Floats) -> Floats:
        if self.slots == 2:
            return np.array([1 - mean, mean])
        cells = self.values.astype(np.int64) * len(mean) + np.arange(len(mean)).repeat(self.sizes)
        totals = np.bincount(cells, self.weights, self.slots * len(mean))
        return totals.reshape(self.slots, len(mean)) / weight


def _as_stored(response: Variable) -> np.ndarray:
    """The levels, as whole numbers where that is what the data held."""
    levels = response.levels
    whole = all(level.removeprefix("-").isdecimal() and len(level) < 18 for level in levels)
    if response.stored == "number" and whole:
        return np.array([int(level) for level in levels])
    return np.array(levels, object)
