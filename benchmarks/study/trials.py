"""Simulated data the size of a trial: twelve correlated predictors, with flags from x8 on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.study.cases import Random

SIZES = (200, 400, 800)


def covariates(random: Random, rows: int) -> pd.DataFrame:
    """Normal with correlation 0.3. A flag says that its normal is over 0.25."""
    x = 0.3**0.5 * random.normal(size=(rows, 1)) + 0.7**0.5 * random.normal(size=(rows, 12))
    x[:, 8:] = x[:, 8:] > 0.25
    return pd.DataFrame(x).add_prefix("x")


def with_factors(random: Random, rows: int) -> pd.DataFrame:
    """x5 has gaps, x6 is a factor of 4 levels, and x7 one of 15."""
    x = covariates(random, rows)
    factors = {
        name: np.char.add("s", random.integers(levels, size=rows).astype(str))
        for name, levels in (("x6", 4), ("x7", 15))
    }
    return x.assign(x5=x.x5.mask(random.random(rows) < 0.2), **factors)


@dataclass(frozen=True)
class Shape:
    """`effect` is a pandas expression for the mean of a normal response with σ = 1."""

    effect: str
    predictors: Callable[[Random, int], pd.DataFrame] = covariates

    def means(self, frame: pd.DataFrame, kind: str) -> np.ndarray:
        effect = np.asarray(frame.eval(self.effect, engine="python"), float)
        if kind == "binary":
            return 1 / (1 + np.exp(0.9 - 2.2 * effect))
        return np.exp(effect + 0.5) if kind == "cost" else effect

    def draw(self, random: Random, rows: int, kind: str) -> pd.DataFrame:
        """The response is "numeric", "binary", or a log-normal "cost"."""
        frame = self.predictors(random, rows)
        means, noise = self.means(frame, kind), random.normal(size=rows)
        if kind == "binary":
            return frame.assign(y=(random.random(rows) < means) * 1)
        return frame.assign(y=means * np.exp(noise - 0.5) if kind == "cost" else means + noise)


NOTHING = Shape("0 * x0")
SIX_SHAPES = {
    "cut": Shape("0.4 * (x0 > 0.5)"),
    "flag": Shape("0.33 * x8"),
    "slope": Shape("0.17 * x0"),
    "corner": Shape("0.55 * (x0 > 0.3) * x8"),
    "band": Shape("0.5 * (abs(x0) < 0.35)"),
    "tail": Shape("0.8 * (x0 > 1.4)"),
}
UNTUNED_SHAPES = {
    "U": Shape("0.13 * x0 ** 2"),
    "hinge": Shape("-0.3 * x1 * (x1 < 0)"),
    "three slopes": Shape("0.07 * (x0 + x1 + x2)"),
    "two levels of 4": Shape("0.35 * (x6 in ['s0', 's2'])", with_factors),
    "five sites of 15": Shape("0.5 * (x7 in ['s0', 's2', 's5', 's7', 's11'])", with_factors),
    "missing": Shape("0.45 * (x5 != x5)", with_factors),
}
"""No constant of the tests was chosen on these."""
STEP = Shape("0.8 * (x0 > 0)")


def _doubled(random: Random, x: pd.DataFrame) -> np.ndarray:
    return random.normal(size=len(x)) * (1 + (x.x0 > 0.8416))


def _widening(random: Random, x: pd.DataFrame) -> np.ndarray:
    return random.normal(size=len(x)) * np.exp(0.35 * x.x0)


def _skewed(sign: int, centre: float) -> Callable[[Random, pd.DataFrame], np.ndarray]:
    """Exponential in a fifth of the rows, less its mean (1) or its median (log 2)."""
    return lambda random, x: np.where(
        x.x0 > 0.8416, sign * (random.exponential(size=len(x)) - centre), random.normal(size=len(x))
    )


@dataclass(frozen=True)
class Uneven:
    """The response has the same centre everywhere, but not the same shape."""

    response: Callable[[Random, pd.DataFrame], np.ndarray]
    options: dict[str, Any] = field(default_factory=dict)

    def draw(self, random: Random, rows: int) -> pd.DataFrame:
        frame = covariates(random, rows)
        return frame.assign(y=self.response(random, frame))


MEDIAN = {"statistic": "median"}
UNEVEN = {
    "σ doubled in a fifth": Uneven(_doubled),
    "σ rising smoothly": Uneven(_widening),
    "skewed right in a fifth": Uneven(_skewed(1, 1)),
    "skewed left in a fifth": Uneven(_skewed(-1, 1)),
    "σ doubled, CART": Uneven(_doubled, {"method": "CART"}),
    "σ doubled, XM": Uneven(_doubled, {"method": "XM"}),
    "σ doubled, medians": Uneven(_doubled, MEDIAN),
    "skewed right, medians": Uneven(_skewed(1, np.log(2)), MEDIAN),
}
