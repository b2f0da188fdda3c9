"""What every kind of response provides. The defaults here suit a plain number."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from arftool.arrays import Bools, Floats, Ints, by_item, sizes_of, starts_of, taken
from arftool.inference.comparison import Comparison, compare_scores
from arftool.inference.intervals import ORDINARY, Interval, mean_at
from arftool.inference.moments import Moments
from arftool.model.schema import Variable
from arftool.model.tree import Tree
from arftool.options.settings import Settings
from arftool.outcomes.terms import Terms
from arftool.splitting.criteria import Statistics
from arftool.splitting.nodes import Scores
from arftool.workers import lazy


@dataclass(frozen=True)
class NodeFigures:
    """What the grower records of each node. The last axis of every array is the nodes."""

    weight: Floats
    mean: Floats
    sd: Floats
    spread: Floats
    """How much of the response one standardised score stands for. Pruning compares nodes by it."""
    shares: Floats
    """Shaped (classes, nodes). It has no rows unless the response is categorical."""

    def of(self, nodes: Ints | Bools | slice) -> "NodeFigures":
        """The figures of some of the nodes."""
        return NodeFigures(*(getattr(self, each.name)[..., nodes] for each in fields(self)))


class NodeRows(Protocol):
    """The rows in each node of a finished tree, for the figures that a model reports."""

    @property
    def figures(self) -> NodeFigures:
        """Of the response the right way up, even if the tree looked for low values."""

    def counts(self, codes: Floats, count: int) -> Ints:
        """How many rows of each node have each of `count` codes, shaped (nodes, codes)."""

    def medians(self, values: Floats) -> Floats:
        """Each node's median of `values`, which has one for every row of the data."""


@dataclass(frozen=True)
class Outcome:
    """The response of some rows, which lie in consecutive nodes that begin at `starts`.

    A row of weight 2 counts as two rows in every figure and score, but as one towards a size limit.
    """

    values: Floats
    starts: Ints
    weights: Floats | None = None

    terms: ClassVar[Terms] = Terms()
    additive: ClassVar[bool] = True
    """Whether no splits below a node can remove more impurity than the node has."""
    summable: ClassVar[bool] = True
    """Whether the values are numbers, which some columns might add up to."""
    free_spread: ClassVar[bool] = True
    """Whether rows can differ in spread without differing in their mean."""

    # Choosing rows and targets

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints | Bools | slice, sizes: Ints | None = None) -> Self:
        """Some of the rows, as one node or as nodes of these sizes."""
        values = taken(self.values, rows)
        starts = np.array([0, len(values)]) if sizes is None else starts_of(sizes)
        weights = None if self.weights is None else taken(self.weights, rows)
        return replace(self, values=values, starts=starts, weights=weights)

    def targets(self) -> dict[str | None, "Outcome"]:
        """What is looked for, by name: the response itself, or the rate of each level sought."""
        return {None: self}

    def target(self, name: str | None) -> "Outcome":
        """One of the `targets`."""
        return self

    def turned(self, sign: int) -> Self:
        """The outcome whose high values are this one's low values, if `sign` is -1."""
        return self if sign > 0 else replace(self, values=-self.values)

    # Settings

    def check(self, settings: Settings, name: str) -> None:
        """Refuse settings, or values, that cannot be analysed. `name` is the response's."""

    def defaults(self, predictors: int) -> dict[str, Any]:
        """The default `criterion`, and a forest's `mtry` and `min_size`."""
        return {"criterion": "variance", "mtry": max(predictors // 3, 1), "min_size": 5}

    def criterion(self, name: str) -> str:
        """The criterion to search by, which may be a quicker one that picks the same splits."""
        return name

    # Growing

    @lazy
    def sizes(self) -> Ints:
        """The rows in each node."""
        return sizes_of(self.starts)

    @lazy
    def figures(self) -> NodeFigures:
        """Each node's figures. Its `sd` is 0 if it cannot be split."""
        weight = self.sizes.astype(float) if self.weights is None else self.totals(self.weights)
        mean = self._weighted_totals(self.values) / weight
        squares = self.values - by_item(mean, self.sizes)
        squares *= squares
        firsts = self.starts[:-1]
        varies = np.minimum.reduceat(self.values, firsts) < np.maximum.reduceat(self.values, firsts)
        sd = np.sqrt(self._weighted_totals(squares) / weight) * varies
        return NodeFigures(weight, mean, sd, self._spread(weight, sd), self._shares(weight, mean))

    def knowing(self, figures: NodeFigures) -> Self:
        """This outcome, spared the work of finding `figures` again."""
        vars(self)["figures"] = figures
        return self

    def standardised(self) -> Floats:
        """Each row's score, with mean 0 and variance 1 in its node. Every node must vary."""
        values = self.values - by_item(self.figures.mean, self.sizes)
        values *= by_item(1 / self.figures.sd, self.sizes)
        return values

    def scores(self, statistics: Statistics) -> Scores:
        """What the searches need of each row, for a criterion that reads these `statistics`."""
        values, figures = self.standardised()[None], self.figures
        if statistics == "spread":
            values = np.concatenate([values, values * values - 1])
        # A response far from zero has lost digits, and its ties must still be seen as ties.
        noise = np.minimum(4 * np.finfo(float).eps * np.abs(figures.mean) / figures.sd, 1e-4)
        return self._weighted_scores(values, noise)

    def totals(self, values: np.ndarray) -> Floats:
        """The sum in each node of something that every row has."""
        return np.add.reduceat(values, self.starts[:-1], axis=-1, dtype=np.float64)

    def target_means(self, figures: NodeFigures, target: int) -> Floats:
        """For nodes grown on this outcome, the mean of one of its `targets`, by its index."""
        return figures.mean

    # Testing and refining

    def excess(self, inside: Bools) -> Floats:
        """The sum of the standardised scores of the rows `inside`, in each node."""
        return self.totals(self.standardised() * inside)

    def compare(self, higher: Bools) -> Comparison:
        """In each node, the one-sided test of the `higher` rows against the others."""
        return compare_scores(self.standardised(), higher, self.starts)

    def refinement_scores(self) -> Floats:
        """The numbers that `contrast` and `evidence` take the `Moments` of."""
        return self.standardised()

    def contrast(self, higher: Moments, lower: Moments) -> float:
        """The z score of one set of rows against another. Neither may be empty."""
        both = higher + lower
        squares = max(both.count * both.variance, 1e-12)
        return (higher.mean - lower.mean) / math.sqrt(squares / (higher.count * lower.count))

    def evidence(self, inside: Moments, outside: Moments) -> tuple[float, float]:
        """A slope and a threshold: a row's log likelihood ratio, inside to outside, is
        slope × (its score − threshold)."""
        within = inside.count * inside.variance + outside.count * outside.variance
        variance = max(within / (inside.count + outside.count), inside.variance, 1e-6)
        return max(inside.mean - outside.mean, 0) / variance, (inside.mean + outside.mean) / 2

    # Estimating

    def estimate(self) -> float:
        """The figure that stands for all these rows."""
        return float(self.values.mean())

    def shifted(self, deviates: Floats) -> Floats:
        """Confidence limits for `estimate` at these normal deviates, below it if negative."""
        return mean_at(self.values, deviates)

    @property
    def has_interval(self) -> bool:
        """Whether there are enough rows for one."""
        return len(self) > 1

    def interval(self) -> Interval:
        """The ordinary 95% interval for `estimate`."""
        if not self.has_interval:
            return None, None
        low, high = self.shifted(np.array([-ORDINARY, ORDINARY])).tolist()
        return low, high

    @lazy
    def limits(self) -> tuple[float, float]:
        """The least and the greatest that the figure of any of these rows can be."""
        return self.values.min(), self.values.max()

    def detectable(self, deviate: float, share: float) -> float:
        """How far a `share` of the rows must be above the others for this z score."""
        return deviate * self.figures.sd.item() / math.sqrt(len(self) * share * (1 - share))

    def band(self, means: Floats, variances: Floats, rows: Floats) -> tuple[Floats, Floats]:
        """Ordinary 95% intervals for local means, each of about so many rows."""
        half = 1.96 * np.sqrt(variances / rows)
        return means - half, means + half

    def colour_range(self) -> tuple[float, float]:
        """The values for the palest and darkest shade of a plot, which outliers do not stretch."""
        low, high = np.quantile(self.values, [0.03, 0.97])
        return (low, high) if high > low else (self.values.min(), self.values.max())

    def node_figures(self, nodes: NodeRows) -> tuple[Floats, Floats, Floats]:
        """The mean, standard deviation and median that a model reports for each node."""
        return nodes.figures.mean, nodes.figures.sd, nodes.medians(self.values)

    def class_counts(self, nodes: NodeRows) -> Ints:
        """Each node's rows in each class, shaped (nodes, classes)."""
        return np.zeros((len(nodes.figures.mean), 0), np.int64)

    # Predicting. Trees add up their predictions in `slots`: one for a number, or one to a class.

    @property
    def slots(self) -> int:
        """How many running totals a row's prediction needs."""
        return 1

    def ballots(self, predictions: Floats) -> tuple[Ints | int, Floats | float]:
        """The slot that each prediction adds to, and what it adds."""
        return 0, predictions

    def decided(self, averages: Floats) -> Floats:
        """Each row's prediction, from the average in its slots, shaped (slots, rows)."""
        return averages[0]

    def node_predictions(self, figures: NodeFigures) -> Floats:
        """What each grown node predicts."""
        return figures.mean

    def tree_averages(self, tree: Tree) -> Floats:
        """The slots of each of a saved tree's nodes, shaped (slots, nodes)."""
        return np.array([[self.terms.of_node(node) for node in tree.nodes]])

    def columns(
        self, averages: Floats, response: Variable, by_tree: bool, shares: bool
    ) -> dict[str, np.ndarray]:
        """The `prediction` column that a user gets, and the class shares if asked for."""
        return {"prediction": averages[0]}

    def guess(self) -> float:
        """The best prediction that uses no predictor."""
        return self.estimate()

    def losses(self, predicted: Floats | float) -> Floats:
        """What each row's prediction costs."""
        return (self.values - predicted) ** 2

    def node_losses(self, figures: NodeFigures, nodes: Ints) -> Floats:
        """What it costs to put each row in one of the grown `nodes`, for choosing a tree's size."""
        return self.losses(figures.mean[nodes])

    def error(self, loss: Any) -> Any:
        """A mean loss, or an array of them, on the scale on which errors are reported."""
        return np.sqrt(np.maximum(loss, 0))

    def error_of(self, predicted: Floats | float) -> float:
        """The error of these predictions of the rows."""
        return float(self.error(self.losses(predicted).mean()))

    def confusion(self, predicted: Floats) -> tuple[tuple[int, ...], ...]:
        """The rows by actual class (outer) and predicted class (inner)."""
        return ()

    def residuals(self, predicted: Floats) -> Floats | None:
        """Each row's response less its prediction, where that means something."""
        return self.values - predicted

    def _weighted_totals(self, values: Floats) -> Floats:
        return self.totals(values if self.weights is None else values * self.weights)

    def _weighted_scores(self, values: Floats, noise: Floats) -> Scores:
        values = values if self.weights is None else values * self.weights
        return Scores(self.starts, values, self.weights, noise, self.figures.shares)

    def _spread(self, weight: Floats, sd: Floats) -> Floats:
        return sd

    def _shares(self, weight: Floats, mean: Floats) -> Floats:
        return np.empty((0, len(mean)))
