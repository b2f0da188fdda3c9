"""What times, counts, treatment effects and adjusted responses share.

Each fits a model of no subsets once, and gives every row a score u and an information v. A node
refits that model in one step, as u − v·ΣU/ΣV. Findings are comparisons, measured on the data.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from arftool.arrays import Bools, Floats, Ints, by_item, taken
from arftool.errors import UsageError
from arftool.inference.comparison import Comparison, compare_events
from arftool.inference.effects import Estimate, Measure
from arftool.inference.moments import Moments
from arftool.inference.optimism import Optimism
from arftool.model.effects import Contrast, Group
from arftool.model.schema import Scale, Variable
from arftool.options.settings import Settings
from arftool.outcomes.base import Outcome
from arftool.outcomes.scoring import NodeFigures
from arftool.splitting.criteria import Statistics
from arftool.splitting.nodes import Scores
from arftool.workers import lazy


@dataclass(frozen=True, kw_only=True)
class Scored(Outcome, ABC):
    """`values` are the scores and `held` the information. Subclasses keep their columns whole, and
    `rows` says which rows of those these are.

    Where the scores are events less those expected, `lean` is 1, or -1 once turned: their variance
    then grows with their mean.
    """

    held: Floats
    rows: Ints
    scale: Scale
    lean: int = 0
    hazards: bool = False
    """The scores are events less those expected up to each row's own time."""

    summable: ClassVar[bool] = False
    noun: ClassVar[str]
    """What to call this kind of analysis in a refusal."""

    @staticmethod
    def fields_of(scores: Floats, information: Floats) -> dict[str, Any]:
        """The fields for all rows of the data, as one node."""
        held = (
            np.maximum(information, 1e-6 * (information.mean() or 1))
            if len(scores)
            else information
        )
        starts, rows = np.array([0, len(scores)]), np.arange(len(scores))
        return {"values": scores, "starts": starts, "held": held, "rows": rows}

    def take(self, rows: Ints | Bools | slice, sizes: Ints | None = None) -> Self:
        some = super().take(rows, sizes)
        vars(some).update(held=taken(self.held, rows), rows=taken(self.rows, rows))
        return some

    def turned(self, sign: int) -> Self:
        return self if sign > 0 else replace(self, values=-self.values, lean=-self.lean)

    def check(self, settings: Settings, name: str) -> None:
        refused = {
            "--method PURITY": settings.method == "PURITY",
            f"--criterion {settings.criterion}": settings.criterion not in (None, "variance"),
            "--statistic median": settings.statistic == "median",
        }
        for option in (option for option, given in refused.items() if given):
            raise UsageError(f"{option} does not apply to {self.noun}. Leave it out.")

    # Growing and testing

    @lazy
    def figures(self) -> NodeFigures:
        mean = self.totals(self.values) / self.totals(self.held)
        squares, size = (
            self.totals((self.values - self.held * by_item(mean, self.sizes)) ** 2),
            self.sizes,
        )
        sd = np.sqrt(squares / size) * (squares > 1e-18 * self.totals(self.values**2))
        return NodeFigures(size.astype(float), mean, sd, sd, np.empty((0, len(mean))))

    def standardised(self) -> Floats:
        values = self.values - self.held * by_item(self.figures.mean, self.sizes)
        values *= by_item(1 / np.maximum(self.figures.sd, 1e-300), self.sizes)
        return values

    @lazy
    def information(self) -> Floats:
        return self.held * by_item(self.sizes / self.totals(self.held), self.sizes)

    def scores(self, statistics: Statistics) -> Scores:
        noise = np.full(len(self.sizes), 1e-8)  # what a regression leaves to the order of the rows
        return Scores(
            self.starts, self.standardised()[None], self.information, noise, self.figures.shares
        )

    @property
    def free_spread(self) -> bool:
        return not self.hazards

    def shape(self, standardised: Floats) -> tuple[Floats, Floats]:
        if not self.hazards:
            return super().shape(standardised)
        skew = self.figures.sd * self.sizes / np.maximum(self.totals(self._events), 1)
        return self.lean * skew, skew**2

    def compare(self, higher: Bools) -> Comparison:
        if not self.hazards:
            return super().compare(higher)
        return compare_events(self._events, self.held, higher, self.starts, self.lean)

    def variance(self, rows: Moments) -> float:
        return max(1 + self.lean * self._unit * rows.mean, 0.1)

    def contrast(self, higher: Moments, lower: Moments) -> float:
        spread = self.variance(higher + lower) * (
            1 / max(higher.weight, 1e-9) + 1 / max(lower.weight, 1e-9)
        )
        return (higher.mean - lower.mean) / math.sqrt(spread)

    def evidence(self, inside: Moments, outside: Moments) -> tuple[float, float]:
        high, low = self.variance(inside), self.variance(outside)
        # For events, the threshold is the logarithmic mean of the two rates, and else the middle.
        variance = (high - low) / math.log(high / low) if abs(high - low) > 1e-6 else high
        across = (variance - low) / (high - low) if abs(high - low) > 1e-6 else 0.5
        gap = inside.mean - outside.mean
        return max(gap, 0) / variance, outside.mean + across * gap

    def detectable(self, deviate: float, share: float) -> float:
        return self.measure(self.scale).natural(
            deviate * self._unit / math.sqrt(len(self) * share * (1 - share))
        )

    def node_losses(self, figures: NodeFigures, nodes: Ints) -> Floats:
        mean = figures.mean[nodes]
        return self.values**2 / self.held.mean() + mean * (self.held * mean - 2 * self.values)

    # Estimating

    @abstractmethod
    def effect_of(self, inside: Bools) -> Estimate | None:
        """The plain effect that stands for some of the rows."""

    def figure_of(self, inside: Bools) -> float | None:
        estimate = self.effect_of(inside)
        return None if estimate is None else self._measure.natural(estimate.value)

    def can_measure(self, rows: Ints) -> bool:
        return 1 < len(rows) < len(self) - 1

    def measured(self, inside: Bools, optimism: Optimism, sign: int) -> dict[str, Any]:
        """For a subset that is set against the other rows."""
        estimate = self.effect_of(inside) or Estimate(0, 0)
        shift, near, far = (sign * estimate.error * each for each in optimism.of_contrast())
        return self._measured(
            inside, estimate.value, estimate.value + np.array([-shift, -near, far])
        )

    def checked(self, inside: Bools) -> dict[str, Any]:
        effect = self._measure.effect(self.effect_of(inside))
        value, low, high = (effect.value, effect.low, effect.high) if effect else (None,) * 3
        means = {"mean": self.take(inside).group().mean, "overall_mean": self._overall}
        return means | {
            "ci_low": low,
            "ci_high": high,
            "effect": value,
            "overall_effect": self._ordinary,
        }

    def columns(
        self, averages: Floats, response: Variable, by_tree: bool, shares: bool
    ) -> dict[str, np.ndarray]:
        if shares:
            raise UsageError(f"--shares is for classes, and does not apply to {self.noun}.")
        return super().columns(averages, response, by_tree, shares)

    def _measured(
        self, inside: Bools, seen: float, corrected: Floats, **more: Any
    ) -> dict[str, Any]:
        """From the effect, and the corrected one with the ends of its interval."""
        measure, own, rest = self._measure, self.take(inside), self.take(~inside)
        groups = [own.group(), rest.group()]
        effect, best, *ends = map(measure.natural, [seen, *corrected.tolist()])
        more = {"rest_effect": None, "curves_cross": own.crosses(rest)} | more
        contrast = Contrast(
            measure.name, effect, best, self._ordinary, inside=groups[0], rest=groups[1], **more
        )
        means = {
            "mean": groups[0].mean,
            "rest_mean": groups[1].mean,
            "overall_mean": self._overall,
        }
        corrected_mean = self._corrected_mean(groups[0], corrected[0] / seen if seen else 1.0)
        return means | {
            "corrected_mean": corrected_mean,
            "ci_low": min(ends),
            "ci_high": max(ends),
            "contrast": contrast,
        }

    def _corrected_mean(self, group: Group, kept: float) -> float | None:
        """The mean keeps as much of its distance from what is expected as the effect does."""
        expected = self._overall if group.expected is None else group.expected
        return float(expected + min(max(kept, 0), 1) * ((group.mean or 0) - expected))

    @property
    def _events(self) -> Floats:
        return np.rint(self.held + self.lean * self.values)

    @property
    def _measure(self) -> Measure:
        return self.measure(self.scale)

    @property
    def _ordinary(self) -> float:
        """The effect of a subset that is like the other rows."""
        return self._measure.natural(0)

    @lazy
    def _overall(self) -> float:
        return self.estimate()

    @lazy
    def _unit(self) -> float:
        """The effect that one standardised score stands for."""
        return self.figures.sd.item() / self.held.mean()
