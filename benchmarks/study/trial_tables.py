"""The study's tables on data the size of a trial."""

import sys
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.markdown import heading, row
from benchmarks.study.peers import IN_R, PEERS, peer_subsets
from benchmarks.study.trial_measures import Trial, uneven_finding
from benchmarks.study.trials import SIX_SHAPES, SIZES, UNEVEN, UNTUNED_SHAPES

Runs = Callable[[int], range]
KINDS = ("numeric", "binary")


def measured(pool: Executor, trial: Trial, seeds: range) -> pd.DataFrame:
    return pd.DataFrame(pool.map(trial.measures, seeds, chunksize=25)).astype(float)


def power(pool: Executor, runs: Runs, release: str | None) -> None:
    peers = {"ctree": IN_R["ctree"], "rpart": IN_R["rpart"]}
    peers |= {"release": [sys.executable, f"{PEERS}/release.py", release]} if release else {}
    measures: dict[Trial, pd.DataFrame] = {}

    def shares(trial: Trial) -> np.ndarray:
        frames = [trial.data(seed) for seed in runs(500)]
        theirs = pool.map(partial(peer_subsets, frames), peers.values())
        measures[trial] = measured(pool, trial, runs(500))
        return np.array([measures[trial].found.mean(), *(np.mean([*map(bool, x)]) for x in theirs)])

    def cell(values: np.ndarray) -> str:
        return " ".join(f"{value:.2f}".removeprefix("0") for value in values)

    for shapes, sizes in ((SIX_SHAPES, SIZES), (UNTUNED_SHAPES, (400,))):
        heading(f"arf, {', '.join(peers)}", *shapes, "mean ÷ ctree's")
        for kind, rows in ((kind, rows) for kind in KINDS for rows in sizes):
            table = np.array([shares(Trial(shape, kind, rows)) for shape in shapes])
            row(
                [
                    f"{kind}, {rows}",
                    *map(cell, table),
                    f"{table[:, 0].sum() / table[:, 1].sum():.2f}",
                ]
            )
    for rows in SIZES:
        for shape in SIX_SHAPES:
            measures[Trial(shape, "cost", rows)] = measured(
                pool, Trial(shape, "cost", rows), runs(300)
            )
    _figures(pool, runs, measures)


def _figures(pool: Executor, runs: Runs, measures: dict[Trial, pd.DataFrame]) -> None:
    heading("top subset", "noise variable", "covers", "in range", "width", "bias", "corrected")
    groups = {
        f"{kind}, {rows}": pd.concat(measures[Trial(shape, kind, rows)] for shape in SIX_SHAPES)
        for kind in (*KINDS, "cost")
        for rows in SIZES
    }
    for kind in (*KINDS, "cost"):
        groups[f"{kind} step, 1,600"] = measured(pool, Trial("step", kind, 1600), runs(500))
    for name, each in groups.items():
        shares = (f"{each[column].mean():.1%}" for column in ("noise", "covers", "in range"))
        biases = (f"{each[column].mean():z.3f}" for column in ("raw bias", "bias"))
        row([name, *shares, f"{each.width.median():.2f}", *biases])


def trial_nulls(pool: Executor, runs: Runs) -> None:
    heading("nothing matters", *(f"{rows} rows" for rows in SIZES))
    for kind in (*KINDS, "cost"):
        found = (measured(pool, Trial("nothing", kind, rows), runs(2000))["any"] for rows in SIZES)
        row([kind, *(f"{each.mean():.1%}" for each in found)])
    heading("only the spread or skew differs", "500 rows", "2,000", "10,000")
    for name in UNEVEN:
        tries = (partial(uneven_finding, name, rows) for rows in (500, 2000, 10_000))
        row([name, *(f"{np.mean([*pool.map(x, runs(600), chunksize=20)]):.1%}" for x in tries)])
    heading("400 rows", "squared error ÷ the overall mean's")
    for shape in ("step", "nothing"):
        errors = pool.map(Trial(shape, "numeric", 400).relative_error, runs(300), chunksize=20)
        row([shape, f"{np.mean([*errors]):.3f}"])
