"""Simulated data sets. Each has ten predictors, x0 to x9, and the response y last."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

Random = np.random.Generator


def random_for(name: str, seed: int) -> Random:
    return np.random.default_rng([zlib.crc32(name.encode()), seed])


def uniform(random: Random, rows: int, columns: int = 10) -> pd.DataFrame:
    return pd.DataFrame({f"x{i}": random.random(rows) for i in range(columns)})


def correlated(random: Random, rows: int) -> pd.DataFrame:
    """Uniform margins, with a normal correlation of 0.7 between every pair."""
    normal = 0.7**0.5 * random.normal(size=(rows, 1)) + 0.3**0.5 * random.normal(size=(rows, 10))
    return pd.DataFrame(normal).rank().div(rows + 1).add_prefix("x")


def tied(random: Random, rows: int) -> pd.DataFrame:
    """From two values to fifty, and two columns that are mostly zero."""
    frame = (uniform(random, rows) * [2, 2, 3, 4, 5, 10, 20, 50, 1, 1]).apply(np.floor)
    return frame.assign(**{x: np.maximum(random.random(rows) - 0.8, 0) for x in ("x8", "x9")})


def with_site(random: Random, rows: int, levels: int = 100) -> pd.DataFrame:
    sites = np.array([f"s{i:03}" for i in range(levels)])
    return uniform(random, rows).assign(site=random.choice(sites, rows))


def with_gaps(random: Random, rows: int) -> pd.DataFrame:
    return uniform(random, rows).mask(random.random((rows, 10)) < 0.3)


def events(rate: float) -> Callable[[Random, int], np.ndarray]:
    return lambda random, rows: (random.random(rows) < rate).astype(int)


def normal(random: Random, rows: int) -> np.ndarray:
    return random.normal(size=rows)


def log_normal(random: Random, rows: int) -> np.ndarray:
    return random.lognormal(size=rows)


@dataclass(frozen=True)
class Null:
    """No predictor matters."""

    response: Callable[[Random, int], np.ndarray] = events(0.5)
    predictors: Callable[[Random, int], pd.DataFrame] = uniform
    options: dict[str, Any] = field(default_factory=dict)
    rows: int = 2000
    runs: int = 1000

    def draw(self, random: Random) -> pd.DataFrame:
        return self.predictors(random, self.rows).assign(y=self.response(random, self.rows))


NULLS = {
    "balanced binary": Null(),
    "3% events": Null(events(0.03)),
    "normal": Null(normal),
    "log-normal": Null(log_normal),
    "heavy ties": Null(lambda random, rows: random.poisson(1, rows), tied),
    "100-level factor": Null(predictors=with_site),
    "30% missing": Null(predictors=with_gaps),
    "correlated predictors": Null(normal, correlated),
    "three-level response": Null(lambda random, rows: random.choice(list("aaabbc"), rows)),
    "both directions": Null(normal, options={"direction": "both"}),
    "Cauchy": Null(lambda random, rows: random.standard_cauchy(rows)),
    "100 rows, log-normal": Null(log_normal, rows=100),
    "CART": Null(normal, options={"method": "CART"}, rows=500, runs=300),
    "XM": Null(log_normal, options={"method": "XM"}, runs=300),
    "NM": Null(normal, options={"method": "NM"}, runs=300),
    "50,000 rows": Null(rows=50_000, runs=300),
}


@dataclass(frozen=True)
class Planted:
    """The response's mean is `inside` in each of the `regions`, and `outside` elsewhere.

    A region is a pandas expression. The response is 0 or 1, or else normal with variance 1.
    """

    regions: tuple[str, ...]
    inside: float = 0.6
    outside: float = 0.2
    predictors: Callable[[Random, int], pd.DataFrame] = uniform
    binary: bool = True

    def draw(self, random: Random, rows: int = 2000) -> pd.DataFrame:
        frame = self.predictors(random, rows)
        means = self.means(frame)
        y = random.random(rows) < means if self.binary else random.normal(means)
        return frame.assign(y=y * 1)

    def members(self, frame: pd.DataFrame) -> list[np.ndarray]:
        return [frame.eval(region).to_numpy() for region in self.regions]

    def means(self, frame: pd.DataFrame) -> np.ndarray:
        return np.where(np.any(self.members(frame), axis=0), self.inside, self.outside)


BAND, BOX = ".4 < x0 < .55", ".3 < x0 < .65 and .25 < x1 < .6"
SIX = {
    "band": Planted((BAND,)),
    "box": Planted((BOX,)),
    "corner": Planted(("x0 > .65 and x1 < .35",)),
    "cube": Planted((".25 < x0 < .75 and .25 < x1 < .75 and .25 < x2 < .75",)),
    "narrow": Planted((".47 < x0 < .51",)),
    "faint": Planted((BAND,), inside=0.38),
}
OTHERS = {
    "two boxes": Planted(("x0 < .3 and x1 < .4", "x0 > .6 and x2 > .7")),
    "two bands": Planted((".2 < x0 < .3", ".4 < x0 < .5")),
    "factor": Planted(
        ("site in ['s001', 's004', 's006'] and x0 > .6",),
        predictors=lambda random, rows: with_site(random, rows, 8),
    ),
    "numeric box": Planted((BOX,), inside=1, outside=0, binary=False),
    "correlated box": Planted((BOX,), predictors=correlated),
    "near-certain band": Planted((BAND,), inside=0.97),
    "weak band": Planted((BAND,), inside=0.3),
    "weak numeric box": Planted((BOX,), inside=0.5, outside=0, binary=False),
}
PLANTED = SIX | OTHERS
