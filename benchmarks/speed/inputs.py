"""Simulated inputs. The response is the last column."""

from collections.abc import Callable

import numpy as np
import pandas as pd


def uniform(rows: int, columns: int = 20) -> tuple[pd.DataFrame, np.random.Generator]:
    random = np.random.default_rng(rows)
    return pd.DataFrame(random.random((columns, rows)).T, copy=False).add_prefix("x"), random


def friedman(rows: int) -> pd.DataFrame:
    """Friedman's first function, with 15 noise predictors."""
    x, random = uniform(rows)
    y = 10 * np.sin(np.pi * x.x0 * x.x1) + 20 * (x.x2 - 0.5) ** 2 + 10 * x.x3 + 5 * x.x4
    return x.assign(y=y + random.normal(size=rows))


def box(rows: int, columns: int = 20, lift: float = 0.4) -> pd.DataFrame:
    x, random = uniform(rows, columns)
    inside = x.x0.between(0.3, 0.65) & x.x1.between(0.25, 0.6)
    y = pd.Series(random.random(rows) < 0.2 + lift * inside, name="y", dtype=float)
    return pd.concat([x, y], axis=1)


def changed(rows: int, change: Callable[[pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
    frame = box(rows)
    return change(frame.drop(columns="y")).assign(y=frame.y)


def skewed(rows: int) -> pd.DataFrame:
    frame = box(rows)
    return frame.assign(y=np.random.default_rng(0).lognormal(frame.y, 1.5))


WIDE: dict[str, Callable[[], pd.DataFrame]] = {
    "planted box, 100,000 × 20": lambda: box(100_000),
    "200 × 20": lambda: box(200),
    "2,000 × 5,000": lambda: box(2000, 5000),
    "all factors, 20 levels": lambda: changed(100_000, lambda x: (x * 20 // 1).astype("category")),
    "heavy ties": lambda: changed(100_000, lambda x: x.round(1)),
    "some ties": lambda: changed(100_000, lambda x: x.round(5)),
    "30% missing": lambda: changed(100_000, lambda x: x.mask((x * 1e6 % 1) < 0.3)),
    "skewed response": lambda: skewed(100_000),
    "smooth trend": lambda: friedman(100_000),
    "noise, 1,000,000 × 20": lambda: box(1_000_000, lift=0),
    "borderline, 1,000,000 × 20": lambda: box(1_000_000, lift=0.017),
}
