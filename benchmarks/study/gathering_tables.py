"""The study's tables on rows that are not independent and alike."""

from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import arftool
from arftool.api import TreeModel
from arftool.model.condition import selected
from benchmarks.markdown import heading, row
from benchmarks.study.cases import random_for
from benchmarks.study.gathering import GATHERINGS, NOTHING, visits
from benchmarks.study.trial_tables import Runs
from benchmarks.study.trials import SIX_SHAPES, covariates

STEP = "0.5 * (x1 > 0.5)"
IGNORED = {"cluster": "none", "weights": "none"}


def _grown(frame: pd.DataFrame, **options: Any) -> TreeModel:
    return arftool.grow(frame.drop(columns="true"), response="y", jobs=1, quiet=True, **options)


def found(name: str, effect: str, seed: int, **options: Any) -> bool:
    """Whether an analysis of one of the `GATHERINGS` reports a subset."""
    case = GATHERINGS[name]
    frame = case.draw(random_for(name, seed), effect)
    try:
        return bool(_grown(frame, **case.options | options).fit.subsets)
    except arftool.ArfError:
        if not options:
            raise
        return False  # with its sites ignored, a cluster-randomized trial may look confounded


def against_averages(effect: str, correlation: float, seed: int) -> tuple[bool, bool, float]:
    """Whether the visits give a finding, whether one averaged row per patient does, and whether the
    top subset's interval covers its true mean."""
    frame = visits(random_for(effect, seed), effect, correlation=correlation, changing=False)
    model, averaged = _grown(frame), _grown(frame.groupby("USUBJID").mean())
    covers = np.nan
    if model.fit.subsets:
        top, fresh = model.fit.subsets[0], covariates(random_for("fresh", seed), 10_000)
        inside = selected(top.rule, fresh.to_numpy().T)
        true = np.asarray(fresh.eval(effect, engine="python"), float)[inside].mean()
        covers = top.ci_low is not None and top.ci_low <= true <= top.ci_high
    return bool(model.fit.subsets), bool(averaged.fit.subsets), covers


def gatherings(pool: Executor, runs: Runs) -> None:
    heading("rows", "false findings", "if the design is ignored", "power for a step")
    for name in GATHERINGS:
        shares = (
            np.mean([*pool.map(partial(found, name, effect, **options), runs(count), chunksize=25)])
            for effect, options, count in (
                (NOTHING, {}, 1000),
                (NOTHING, IGNORED, 50),
                (STEP, {}, 100),
            )
        )
        row([name, *(f"{share:.{at == 0:d}%}" for at, share in enumerate(shares))])
    heading("correlation: visits, averages", *SIX_SHAPES, "ratio", "covers")
    for correlation in (0.3, 0.8):
        tries = (
            partial(against_averages, f"1.35 * ({x.effect})", correlation)
            for x in SIX_SHAPES.values()
        )
        table = np.array([[*pool.map(each, runs(150), chunksize=25)] for each in tries], float)
        means = table.mean(axis=1)
        cells = (f"{one:.2f} {other:.2f}".replace("0.", ".") for one, other, _ in means)
        ratio, covers = means[:, 0].sum() / means[:, 1].sum(), np.nanmean(table[..., 2])
        row([str(correlation), *cells, f"{ratio:.2f}", f"{covers:.1%}"])
