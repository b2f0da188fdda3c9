"""Simulated trials with two arms, censored times or counts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.study.cases import Random
from benchmarks.study.trials import covariates

PROGNOSIS = "0.6 * x1 + 0.5 * x9 + 0.5 * (x2 > 0) + 0.3 * x0"
CURVED = "1.2 * sin(2 * x1) + 0.5 * x2 ** 2 + 1.5 * (x3 > 1) + x0 * x9"
STRENGTH = {"numeric": 1.0, "binary": 2.2, "time": 1.3, "count": 1.0}
BENEFITS = {
    "cut": "0.75 * (x0 > 0.5)",
    "flag": "0.6 * x8",
    "slope": "0.3 * x0",
    "corner": "(x0 > 0.3) * x8",
    "band": "0.9 * (abs(x0) < 0.35)",
    "tail": "1.3 * (x0 > 1.3)",
}

Noise = Callable[[Random, np.ndarray], np.ndarray]


def _normal(random: Random, arm: np.ndarray) -> np.ndarray:
    return random.normal(size=len(arm))


def _unequal(random: Random, arm: np.ndarray) -> np.ndarray:
    return _normal(random, arm) * (2.5 - 1.5 * arm)


def _skewed(random: Random, arm: np.ndarray) -> np.ndarray:
    return np.exp(_normal(random, arm))


def _value(frame: pd.DataFrame, expression: str) -> np.ndarray:
    return np.asarray(frame.eval(expression, engine="python"), float)


@cache
def _mean_of(expression: str) -> float:
    return _value(covariates(np.random.default_rng(0), 20_000), expression).mean()


@dataclass(frozen=True)
class Design:
    """The link is the prognosis, plus for the treated 0.3 and the centred `benefit`.

    A time is exponential with mean exp(link − 0.5), and is censored at a uniform time from 0.5 to
    4, times `follow_up`. A count is negative binomial, over an exposure of `follow_up` or so.
    """

    kind: str = "numeric"
    benefit: str = "0 * x0"
    prognosis: str = PROGNOSIS
    rows: int = 600
    chance: str | None = "0.5 + 0 * x0"
    """Of being treated. None for a study with no arms."""
    noise: Noise = _normal
    intercept: float = -0.9
    follow_up: str = "1 + 0 * x0"
    rounded: bool = False

    @property
    def options(self) -> dict[str, Any]:
        """Those of the analysis. A longer time is a lower hazard."""
        own = {"time": {"response": "time", "event": "event"}, "count": {"exposure": "exposure"}}
        return (
            {"response": "y"}
            | own.get(self.kind, {})
            | ({"treatment": "trt"} if self.chance else {})
        )

    def draw(self, random: Random, rows: int | None = None) -> pd.DataFrame:
        frame = covariates(random, rows := rows or self.rows)
        arm = random.random(rows) < _value(frame, self.chance or "0 * x0")
        benefit, follow_up = _value(frame, self.benefit), _value(frame, self.follow_up)
        centre = _mean_of(self.benefit)
        link = _value(frame, self.prognosis) + arm * (
            0.3 + STRENGTH[self.kind] * (benefit - centre)
        )
        frame = frame.assign(trt=arm * 1) if self.chance else frame
        if self.kind == "numeric":
            return frame.assign(y=link + self.noise(random, arm))
        if self.kind == "binary":
            return frame.assign(y=(random.logistic(size=rows) < link + self.intercept) * 1)
        if self.kind == "count":
            exposure = follow_up * random.uniform(0.3, 2, rows)
            return frame.assign(
                exposure=exposure,
                y=random.poisson(exposure * np.exp(link) * random.gamma(1, size=rows)),
            )
        time, end = random.exponential(np.exp(link - 0.5)), random.uniform(0.5, 4, rows) * follow_up
        seen = np.minimum(time, end)
        return frame.assign(
            time=np.ceil(seen * 2) if self.rounded else seen, event=(time <= end) * 1
        )


_FLAT = {"prognosis": "0 * x0", "chance": None}
CONSTANT_EFFECT = {
    "a number": Design(),
    "strong, curved prognosis": Design(prognosis=CURVED),
    "2:1 allocation": Design(chance="2 / 3 + 0 * x0"),
    "arms of unequal spread, 2:1": Design(
        chance="2 / 3 + 0 * x0",
        noise=_unequal,
    ),
    "a skewed response": Design(noise=_skewed),
    "binary, 30% events": Design("binary", intercept=-1.65),
    "binary, 5% events": Design("binary", intercept=-4.05),
    "100 rows": Design(rows=100),
    "a prognostic predictor drives the arm": Design(chance="1 / (1 + exp(-x1))"),
    "the same, binary": Design("binary", chance="1 / (1 + exp(-x1))"),
    "a constant hazard ratio": Design("time"),
    "the same, with curved prognosis": Design("time", prognosis=CURVED),
    "a constant rate ratio": Design("count"),
}
NO_PROGNOSIS = {
    "30% censored": Design("time", follow_up="0.38 + 0 * x0", **_FLAT),
    "85% censored": Design("time", follow_up="0.044 + 0 * x0", **_FLAT),
    "follow-up depends on a predictor": Design("time", follow_up="0.2 * exp(x0)", **_FLAT),
    "heavy ties": Design("time", rounded=True, **_FLAT),
    "100 rows": Design("time", rows=100, follow_up="0.38 + 0 * x0", **_FLAT),
    "negative binomial, exposure depends on a predictor": Design(
        "count", follow_up="exp(x0)", **_FLAT
    ),
}
