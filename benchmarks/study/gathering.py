"""Simulated data whose rows are not independent and alike: visits, sites, surveys and series."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.study.cases import Random
from benchmarks.study.trials import covariates

NOTHING = "0 * x0"


def _responded(frame: pd.DataFrame, noise: np.ndarray, effect: str, kind: str) -> pd.DataFrame:
    """`noise` is standard normal. `true` is what the effect adds to it."""
    link = (true := np.asarray(frame.eval(effect, engine="python"), float)) + noise
    if kind == "time":
        time, end = np.exp(link), np.exp(np.sin(1e4 * noise) + 0.5)
        return frame.assign(true=true, y=np.minimum(time, end), event=(time <= end) * 1)
    responses = {"numeric": link, "binary": (link > 0.6) * 1, "cost": np.exp(link)}
    return frame.assign(true=true, y=responses[kind])


def _shared(random: Random, groups: np.ndarray, correlation: float) -> np.ndarray:
    own = random.normal(size=groups.max() + 1)[groups]
    return correlation**0.5 * own + (1 - correlation) ** 0.5 * random.normal(size=len(groups))


def visits(
    random: Random,
    effect: str = NOTHING,
    name: str = "USUBJID",
    kind: str = "numeric",
    correlation: float = 0.6,
    patients: int = 150,
    changing: bool = True,
    slopes: float = 0.0,
) -> pd.DataFrame:
    """Each patient has 2 to 8 visits. If `changing`, the visit and x7 are predictors that
    change."""
    counts = random.integers(2, 9, patients)
    patient = np.arange(patients).repeat(counts)
    frame = covariates(random, patients).iloc[patient].reset_index(drop=True)
    visit = frame.groupby(patient).cumcount().to_numpy() + 1
    if changing:
        frame = frame.assign(x7=_shared(random, patient, 0.5), visit=visit)
    noise = _shared(random, patient, correlation)
    noise += slopes * random.normal(size=patients)[patient] * (visit - 1)
    frame.insert(0, name, random.permutation(patients)[patient] + 1001)
    return _responded(frame, noise, effect, kind)


def doubled(random: Random, effect: str = NOTHING, share: float = 1.0) -> pd.DataFrame:
    """So many of 300 rows are entered twice."""
    frame = _responded(covariates(random, 300), random.normal(size=300), effect, "numeric")
    return pd.concat([frame, frame.sample(frac=share, random_state=random)], ignore_index=True)


def sites(
    random: Random, effect: str = NOTHING, kind: str = "numeric", arms: bool = False
) -> pd.DataFrame:
    """900 patients at 30 sites of unequal size. x4, x5 and x11 describe the site, and so does any
    arm."""
    site = random.choice(30, 900, p=random.dirichlet(np.full(30, 4)))
    frame, of_site = covariates(random, 900), covariates(random, 30).iloc[site]
    frame = frame.assign(site=site, **{x: of_site[x].to_numpy() for x in ("x4", "x5", "x11")})
    frame["x6"] = _shared(random, site, 0.3)
    if arms:
        frame["trt"], effect = (
            random.permutation(30)[site] % 2,
            f"0.5 * x1 + trt * (0.3 + {effect})",
        )
    return _responded(frame, _shared(random, site, 0.15), effect, kind)


def weighted(random: Random, effect: str = NOTHING, kind: str = "numeric") -> pd.DataFrame:
    """Weights rise steeply with x0, and are four times as large where x8 is 1."""
    frame = covariates(random, 1000)
    frame["w"] = np.exp(0.6 * frame.x0 + 0.3 * random.normal(size=1000)) * (1 + 3 * frame.x8)
    return _responded(frame, random.normal(size=1000), effect, kind)


def series(random: Random, effect: str = NOTHING, correlation: float = 0.6) -> pd.DataFrame:
    """A year of days. The response, x0, x1 and x2 each follow their last values."""
    values = random.normal(size=(365, 4))
    for day in range(1, 365):
        values[day] = correlation * values[day - 1] + (1 - correlation**2) ** 0.5 * values[day]
    frame = covariates(random, 365).assign(x0=values[:, 0], x1=values[:, 1], x2=values[:, 2])
    frame["date"] = pd.date_range("2020-01-01", periods=365)
    return _responded(frame.assign(month=frame.date.dt.month), values[:, 3], effect, "numeric")


@dataclass(frozen=True)
class Gathering:
    """A way to draw rows, and the options that a user would give for it."""

    draw: Callable[..., pd.DataFrame]
    options: dict[str, Any] = field(default_factory=dict)


_SITE, _WEIGHTS = {"cluster": "site"}, {"weights": "w"}
GATHERINGS = {
    **{
        f"visits, under {name}": Gathering(partial(visits, name=name))
        for name in ("USUBJID", "ID", "MRN", "record_id", "q17")
    },
    "visits, binary": Gathering(partial(visits, kind="binary")),
    "visits, log-normal": Gathering(partial(visits, kind="cost")),
    "visits, censored times": Gathering(partial(visits, kind="time"), {"event": "event"}),
    "visits of 40 patients": Gathering(partial(visits, patients=40)),
    "visits, each patient with a slope": Gathering(partial(visits, slopes=0.4)),
    "visits, CART": Gathering(visits, {"method": "CART"}),
    "every row twice": Gathering(doubled),
    "a third of the rows twice": Gathering(partial(doubled, share=1 / 3)),
    "30 sites": Gathering(sites, _SITE),
    "30 sites, binary": Gathering(partial(sites, kind="binary"), _SITE),
    "30 randomized sites": Gathering(partial(sites, arms=True), _SITE | {"treatment": "trt"}),
    "30 randomized sites, binary": Gathering(
        partial(sites, arms=True, kind="binary"), _SITE | {"treatment": "trt"}
    ),
    "weights": Gathering(weighted, _WEIGHTS),
    "weights, binary": Gathering(partial(weighted, kind="binary"), _WEIGHTS),
    "weights, censored times": Gathering(
        partial(weighted, kind="time"), _WEIGHTS | {"event": "event"}
    ),
    "a daily series": Gathering(series),
}
