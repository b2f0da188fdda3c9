"""What every kind of response provides. The defaults here suit a plain number."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from arftool.arrays import Bools, Floats, Ints, by_item, sizes_of, starts_of, taken
from arftool.inference.comparison import Comparison, compare_scores, shape_of
from arftool.inference.effects import DIFFERENCE, Estimate, Measure, rates_versus
from arftool.inference.families import Additive, Family, NegativeBinomial
from arftool.inference.intervals import ORDINARY, Interval, mean_at
from arftool.inference.moments import Moments
from arftool.inference.optimism import Optimism
from arftool.model.effects import Group, Trial
from arftool.model.schema import Dataset, Scale, Variable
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

    def members(self) -> list[Ints]:
        """Each node's rows."""


@dataclass(frozen=True)
class Outcome:
    """The response of some rows, which lie in consecutive nodes that begin at `starts`.

    A row of weight 2 counts as two rows in every figure and score, but as one towards a size limit.
    """

    values: Floats
    starts: Ints
    weights: Floats | None = None

    TERMS: ClassVar[Terms] = Terms()
    additive: ClassVar[bool] = True
    """Whether no splits below a node can remove more impurity than the node has."""
    summable: ClassVar[bool] = True
    """Whether the values are numbers, which some columns might add up to."""
    mirrored: ClassVar[bool] = False
    """Whether a subset and its complement are one finding."""

    @property
    def terms(self) -> Terms:
        """How it is worded, printed and drawn."""
        return self.TERMS

    @property
    def plain(self) -> "Outcome":
        """The response as it stands in the data, for plotting it."""
        return self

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

    @property
    def information(self) -> Floats | None:
        """The variance of each row's `standardised` score, unless that is 1 for all."""
        return None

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
        return compare_scores(self.standardised(), higher, self.starts, self.information)

    @property
    def free_spread(self) -> bool:
        """Whether rows can differ in spread without differing in their mean."""
        return True

    def shape(self, standardised: Floats) -> tuple[Floats, Floats]:
        """The skewness and excess kurtosis that each row adds to a sum, in each node."""
        return shape_of(standardised, self.starts)

    def refinement_scores(self) -> Floats:
        """The numbers that `contrast` and `evidence` take the `Moments` of."""
        return self.standardised()

    def variance(self, rows: Moments) -> float:
        """Of those numbers in some rows, for each unit of information."""
        return rows.variance

    def can_measure(self, rows: Ints) -> bool:
        """Whether a subset of these rows has enough of what its figures need."""
        return True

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

    def figure_of(self, inside: Bools) -> float | None:
        """What stands for some of the rows in a finding."""
        return self.take(inside).estimate() if inside.any() else None

    def measured(self, inside: Bools, optimism: Optimism, sign: int) -> dict[str, Any]:
        """The fields of a `Subset` that hold figures. `sign` is its direction."""
        own, (shift, near, far) = self.take(inside), optimism.of_subset()
        reaches = np.array([0, shift, near, near - shift, -far])
        seen, corrected, lowest, unshifted, highest = sign * own.shifted(-sign * reaches)
        # Skew draws a far-off limit in, which must not leave it next to the corrected figure.
        figures = sign * np.array([corrected, min(lowest, unshifted + corrected - seen), highest])
        corrected, *ends = figures.clip(*self.limits).tolist()
        low, high = sorted(ends) if own.has_interval else (None, None)
        return self._means(inside) | {"corrected_mean": corrected, "ci_low": low, "ci_high": high}

    def checked(self, inside: Bools) -> dict[str, Any]:
        """The fields of a `SubsetCheck` that hold figures, with an ordinary interval."""
        low, high = self.take(inside).interval()
        mean, overall = self.figure_of(inside), self.estimate()
        return {"mean": mean, "overall_mean": overall, "ci_low": low, "ci_high": high}

    def band(self, means: Floats, variances: Floats, rows: Floats) -> tuple[Floats, Floats]:
        """Ordinary 95% intervals for local means, each of about so many rows."""
        half = 1.96 * np.sqrt(variances / rows)
        return means - half, means + half

    def colour_range(self) -> tuple[float, float]:
        """The values for the palest and darkest shade of a plot, which outliers do not stretch."""
        low, high = np.quantile(self.values, [0.03, 0.97])
        return (low, high) if high > low else (self.values.min(), self.values.max())

    def node_figures(self, nodes: NodeRows) -> dict[str, Any]:
        """The fields of `Node` that hold figures, each with a value for every node."""
        figures = nodes.figures
        return {"mean": figures.mean, "sd": figures.sd, "median": nodes.medians(self.values)}

    def trial(self, data: Dataset, p_values: Sequence[float]) -> Trial | None:
        """What there is to say of a treatment. `p_values` are the predictors' adjusted ones."""
        return None

    # Being compared. An outcome that wraps this one, such as a treatment's effect, asks for these.

    def measure(self, scale: Scale) -> Measure:
        """What a comparison of two groups on this scale is called."""
        return Measure("mean ratio", True) if scale == "ratio" else DIFFERENCE

    def family(self, scale: Scale) -> Family:
        """The regression in which effects on this scale add up."""
        if scale == "difference":
            return Additive(self.values, np.ones(len(self)))
        return NegativeBinomial(
            self.values * (self.values.mean() / (self.values.var() or 1)), np.ones(len(self))
        )

    def versus(self, first: Bools, scale: Scale, weights: Floats | None = None) -> Estimate | None:
        """The `first` rows against the others, unless one side has too little to tell."""
        return rates_versus(self.values, None, first, weights, scale == "ratio")

    def group(self) -> Group:
        """The rows' response, in brief."""
        return Group(len(self), self.estimate() if len(self) else None)

    def crosses(self, other: "Outcome") -> bool:
        """Whether these rows do better than the other's at one time, and worse at another."""
        return False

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

    def concordance(self, predicted: Floats) -> float | None:
        """The share of pairs of rows that these predictions order rightly, where that is asked."""
        return None

    def confusion(self, predicted: Floats) -> tuple[tuple[int, ...], ...]:
        """The rows by actual class (outer) and predicted class (inner)."""
        return ()

    def residuals(self, predicted: Floats) -> Floats | None:
        """Each row's response less its prediction, where that means something."""
        return self.values - predicted

    def _means(self, inside: Bools) -> dict[str, Any]:
        own, rest = (self.take(rows).estimate() for rows in (inside, ~inside))
        return {"mean": own, "rest_mean": rest, "overall_mean": self.estimate()}

    def _weighted_totals(self, values: Floats) -> Floats:
        return self.totals(values if self.weights is None else values * self.weights)

    def _weighted_scores(self, values: Floats, noise: Floats) -> Scores:
        values = values if self.weights is None else values * self.weights
        return Scores(self.starts, values, self.weights, noise, self.figures.shares)

    def _spread(self, weight: Floats, sd: Floats) -> Floats:
        return sd

    def _shares(self, weight: Floats, mean: Floats) -> Floats:
        return np.empty((0, len(mean)))
