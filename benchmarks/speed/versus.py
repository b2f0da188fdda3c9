"""Each piece of work beside its peers. A row is the work, arf's seconds, and each peer's."""

import gzip
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

import arftool
from benchmarks.speed.inputs import box, friedman, half_rounded
from benchmarks.speed.timing import in_python, in_r, on_trial, output_of, seconds
from benchmarks.study.effects import BENEFITS, Design

Row = tuple[str, float, dict[str, float]]

PIMA = Path(__file__).parents[2] / "sample_data" / "pima.csv"
PUBLIC = {"Telco": ("Churn", "customerID"), "Hillstrom": ("visit", "conversion,spend")}
"""The response of each, and the columns that are no predictors."""
DEEP = {"method": "CART", "max_depth": 10, "min_size": 20, "prune": "none", "significance": "none"}


class Setup(NamedTuple):
    """Where the peers and the public files are."""

    python: str | None
    rscript: str
    public: Path | None


def cart(setup: Setup) -> Iterator[Row]:
    for rows, repeats in ((10_000, 15), (100_000, 7), (1_000_000, 3)):
        frame = friedman(rows)
        x, y = frame.drop(columns="y").to_numpy(), frame.y.to_numpy()
        tree = DecisionTreeRegressor(max_depth=10, min_samples_leaf=20)
        binned = LGBMRegressor(n_estimators=1, max_depth=10, num_leaves=1024, verbose=-1)
        ours = seconds(partial(arftool.grow, frame, **DEEP), repeats + 2)
        peers = {
            "rpart": in_r("deep", frame, repeats),
            "scikit-learn": seconds(partial(tree.fit, x, y), repeats),
            "LightGBM (approximate)": seconds(partial(binned.fit, x, y), repeats),
        }
        yield f"CART, {rows:,} × 20, depth 10", ours, peers
    for method in ("XM", "NM"):
        peeling = seconds(partial(arftool.grow, frame, method=method))
        yield f"{method}, 1,000,000 × 20, defaults", peeling, {"arf's CART": ours}
    predicting = seconds(partial(arftool.grow(frame, **DEEP).predict, frame))
    peers = {"scikit-learn": seconds(partial(tree.predict, x))}
    yield "predict, 1,000,000 rows, depth 10", predicting, peers
    frame = half_rounded(1_000_000)
    ours, peers = seconds(partial(arftool.grow, frame, **DEEP)), {"rpart": in_r("deep", frame, 3)}
    yield "CART, 1,000,000 × 20, half the columns rounded", ours, peers
    noise, planted = (
        seconds(partial(arftool.grow, box(1_000_000, lift=lift), method="CART"))
        for lift in (0, 0.4)
    )
    yield "default CART, 1,000,000 × 20, noise", noise, {"arf, planted box": planted}


def arf(setup: Setup) -> Iterator[Row]:
    for name, frame, repeats in (
        ("100,000 × 20, planted box", box(100_000), 5),
        ("2,000 × 10, planted box", box(2000, 10), 15),
        ("2,000 × 10, noise", box(2000, 10, lift=0), 15),
        ("400 × 10, planted box", box(400, 10), 15),
        ("400 × 10, noise", box(400, 10, lift=0), 15),
    ):
        peers = {"ctree": in_r("ctree", frame, repeats), "rpart 10-fold": in_r("tenfold", frame, 3)}
        for peer in ("PRIM", "pysubgroup") if setup.python else ():
            peers[peer] = in_python(setup.python, peer, frame)
        yield f"ARF, {name}", seconds(partial(arftool.grow, frame), repeats), peers


def commands(setup: Setup) -> Iterator[Row]:
    """Whole processes. R writes no report."""
    with tempfile.TemporaryDirectory() as folder:
        files = {"Pima": (PIMA, "RESPONSE", "-")}
        for name, own in PUBLIC.items() if setup.public else ():
            (packed,) = setup.public.rglob(f"{name.lower()}.csv.gz")
            (file := Path(folder, f"{name}.csv")).write_bytes(gzip.decompress(packed.read_bytes()))
            files[name] = (file, *own)
        for name, (file, response, left_out) in files.items():
            script = (
                f"library(partykit); d <- read.csv('{file}', stringsAsFactors = TRUE); "
                f"d <- d[!names(d) %in% strsplit('{left_out}', ',')[[1]]]; "
                f"ctree(factor({response}) ~ ., d)"
            )
            peers = {"Rscript with ctree": seconds(partial(output_of, "Rscript", "-e", script), 9)}
            command = [sys.executable, "-m", "arftool", "grow", file, "--response", response]
            command += ["--out", f"{folder}/m.json", *["--exclude", left_out] * (left_out != "-")]
            for what, more in {"": [], ", with the PDF": ["--report", f"{folder}/r.pdf"]}.items():
                ours = seconds(partial(output_of, *command, *more), 9)
                yield f"`arf grow` on {name}{what}", ours, peers
    frame = pd.read_csv(PIMA)
    ours = seconds(partial(arftool.grow, frame, bootstrap=200))
    yield "`--bootstrap 200` on Pima", ours, {"200 rpart fits": in_r("resamples", frame)}


def reports(setup: Setup) -> Iterator[Row]:
    model = arftool.grow(box(2000, 1000))
    with tempfile.TemporaryDirectory() as folder:
        whole, plain = (
            seconds(partial(model.report, f"{folder}/r.pdf", sections=sections), 3)
            for sections in (["all"], [])
        )
    yield "`--sections all`, 2,000 × 1,000", whole, {"arf's plain report": plain}


def forests(setup: Setup) -> Iterator[Row]:
    """Both sides measure out-of-bag error. arf also measures importance and a single tree."""
    for name, frame, peer in (
        ("classes", box(5000), RandomForestClassifier(max_features=4)),
        ("numbers", friedman(5000), RandomForestRegressor(max_features=6, min_samples_leaf=5)),
    ):
        peer.set_params(n_estimators=500, n_jobs=-1, oob_score=True)
        theirs = seconds(partial(peer.fit, frame.drop(columns="y"), frame.y), 3)
        ours = seconds(partial(arftool.forest, frame), 3)
        yield f"forest, 500 trees, 5,000 × 20, {name}", ours, {"scikit-learn": theirs}
        with tempfile.TemporaryDirectory() as folder:
            arftool.forest(frame, out=(file := Path(folder) / "forest.json"))
            size, loading = file.stat().st_size / 1e6, seconds(partial(arftool.load, file))
        yield f"loading that forest ({size:.1f} MB)", loading, {"growing it": ours}


def trials(setup: Setup) -> Iterator[Row]:
    """mob's time includes its prognostic score. It refits its model at each distinct value of the
    variable that it splits, and so takes many minutes on large data that is not rounded."""
    treated, timed = Design("numeric", BENEFITS["cut"]), Design("time", chance=None)
    for name, design, rows, decimals, peer, repeats in (
        ("treatment, 600 × 12", treated, 600, 15, "mob", 15),
        ("treatment, 100,000 × 12, to two decimals", treated, 100_000, 2, "mob", 3),
        ("treatment, 100,000 × 12, to one decimal", treated, 100_000, 1, "mob", 3),
        ("treatment, 100,000 × 12, no subset", Design(), 100_000, 15, "mob", 3),
        ("time to an event, 600 × 12", timed, 600, 15, "ctree", 15),
        ("time to an event, 100,000 × 12", timed, 100_000, 15, "ctree", 3),
    ):
        frame = design.draw(np.random.default_rng(rows), rows)
        frame = frame.round({f"x{each}": decimals for each in range(12)})
        ours = seconds(partial(arftool.grow, frame, **design.options), repeats + 4)
        yield name, ours, {peer: on_trial(setup.rscript, peer, frame, repeats)}
