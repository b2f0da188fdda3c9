"""Simulated inputs. The response is the last column."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

Work = tuple[pd.DataFrame, dict[str, Any]]
"""The data and the options of an analysis."""


def uniform(
    rows: int, columns: int = 20, seed: int = 0
) -> tuple[pd.DataFrame, np.random.Generator]:
    random = np.random.default_rng([rows, seed])
    return pd.DataFrame(random.random((columns, rows)).T, copy=False).add_prefix("x"), random


def friedman(rows: int) -> pd.DataFrame:
    """Friedman's first function, with 15 noise predictors."""
    x, random = uniform(rows)
    y = 10 * np.sin(np.pi * x.x0 * x.x1) + 20 * (x.x2 - 0.5) ** 2 + 10 * x.x3 + 5 * x.x4
    return x.assign(y=y + random.normal(size=rows))


def box(rows: int, columns: int = 20, lift: float = 0.4, seed: int = 0) -> pd.DataFrame:
    x, random = uniform(rows, columns, seed)
    inside = x.x0.between(0.3, 0.65) & x.x1.between(0.25, 0.6)
    y = pd.Series(random.random(rows) < 0.2 + lift * inside, name="y", dtype=float)
    return pd.concat([x, y], axis=1)


def changed(rows: int, change: Callable[[pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
    frame = box(rows)
    return change(frame.drop(columns="y")).assign(y=frame.y)


def half_rounded(rows: int) -> pd.DataFrame:
    return friedman(rows).round({f"x{each}": 1 for each in range(0, 20, 2)})


def clustered(rows: int, clusters: int) -> pd.DataFrame:
    return box(rows).assign(c=np.random.default_rng(1).permutation(rows) % clusters)


def _drawn(frame: pd.DataFrame) -> tuple[np.random.Generator, np.ndarray]:
    """Also the response as a signal with a standard deviation of about a half."""
    y = frame.y.to_numpy()
    return np.random.default_rng(len(frame) + 1), (y - y.mean()) / y.std() / 2


def _number(frame: pd.DataFrame, **options: Any) -> Work:
    random, signal = _drawn(frame)
    return frame.assign(y=signal + random.normal(0, 0.5, len(frame))), {"response": "y", **options}


def _classes(frame: pd.DataFrame) -> Work:
    asked, options = _number(frame)
    codes = np.digitize(asked.y, [-0.3, 0.5])
    return asked.assign(y=pd.Categorical.from_codes(codes, ["a", "b", "c"])), options


def _treated(frame: pd.DataFrame) -> Work:
    random, signal = _drawn(frame)
    arm = random.integers(2, size=len(frame))
    y = 2 * arm * signal + random.normal(0, 0.5, len(frame))
    return frame.assign(arm=arm, y=y), {"response": "y", "treatment": "arm"}


def _timed(frame: pd.DataFrame, treated: bool = False) -> Work:
    random, signal = _drawn(frame)
    arm = random.integers(2, size=len(frame)) if treated else 1
    time, end = random.exponential(np.exp(-2 * signal * arm)), random.uniform(0.5, 4, len(frame))
    asked = frame.drop(columns="y").assign(time=np.minimum(time, end), event=(time <= end) * 1)
    options = {"response": "time", "event": "event"}
    return (asked.assign(arm=arm), options | {"treatment": "arm"}) if treated else (asked, options)


def _counted(frame: pd.DataFrame) -> Work:
    random, signal = _drawn(frame)
    years = random.uniform(0.3, 2, len(frame))
    asked = frame.assign(years=years, y=random.poisson(years * np.exp(signal)))
    return asked, {"response": "y", "exposure": "years"}


def _weighted(frame: pd.DataFrame) -> Work:
    weights = _drawn(frame)[0].lognormal(0, 0.5, len(frame))
    return frame.assign(w=weights), {"response": "y", "weights": "w"}


QUESTIONS: dict[str, Callable[[pd.DataFrame], Work]] = {
    "a rate": lambda frame: (frame, {"response": "y"}),
    "a mean": _number,
    "a median": partial(_number, statistic="median"),
    "three classes": _classes,
    "an adjusted mean": partial(_number, adjust="x2,x3"),
    "a treatment": _treated,
    "a time": _timed,
    "a time and a treatment": partial(_timed, treated=True),
    "a count": _counted,
    "weights": _weighted,
}
"""Each turns a frame with a response y into the data and the options of another question."""

WIDE: dict[str, tuple[Callable[[], pd.DataFrame], dict[str, Any]]] = {
    "planted box, 100,000 × 20": (lambda: box(100_000), {}),
    "200 × 20": (lambda: box(200), {}),
    "2,000 × 5,000": (lambda: box(2000, 5000), {}),
    "all factors": (lambda: changed(100_000, lambda x: (x * 20 // 1).astype("category")), {}),
    "30% missing": (lambda: changed(100_000, lambda x: x.mask((x * 1e6 % 1) < 0.3)), {}),
    "every time tied": (lambda: changed(100_000, lambda x: x.round(1)), {}),
    "a smooth trend": (lambda: friedman(100_000), {}),
    "10 clusters": (lambda: clustered(100_000, 10), {"cluster": "c"}),
    "500,000 clusters, 1,000,000 × 20": (lambda: clustered(1_000_000, 500_000), {"cluster": "c"}),
    "`--bootstrap 200`, 2,000 × 20": (lambda: box(2000), {"bootstrap": 200}),
}
