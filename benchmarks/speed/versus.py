"""Each piece of work beside its peers. A row is the work, arf's seconds, and each peer's."""

import gzip
import sys
import tempfile
from collections.abc import Callable, Iterator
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
from benchmarks.speed.timing import in_python, in_r, in_turn, on_trial, output_of, seconds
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
    timed = {
        "arf": partial(seconds, partial(arftool.grow, frame, **DEEP), 3),
        "rpart": partial(in_r, "deep", frame, 1),
    }
    yield "CART, 1,000,000 × 20, half the columns rounded", *in_turn([timed] * 3)

    def by_default(lift: float, seed: int) -> float:
        return seconds(partial(arftool.grow, box(1_000_000, 20, lift, seed), method="CART"), 1)

    lifts = {"arf": 0, "arf, planted box": 0.4}
    rounds = ({key: partial(by_default, x, seed) for key, x in lifts.items()} for seed in range(7))
    yield "default CART, 1,000,000 × 20, noise", *in_turn(rounds)


def arf(setup: Setup) -> Iterator[Row]:
    """Each row is of five data sets, as the size of a tree varies by chance on both sides."""

    def rivals(frame: pd.DataFrame, repeats: int, others: bool) -> dict[str, Callable[[], float]]:
        timed = {
            "arf": partial(seconds, partial(arftool.grow, frame), repeats),
            "ctree": partial(in_r, "ctree", frame, repeats),
        }
        if others:
            timed["rpart 10-fold"] = partial(in_r, "tenfold", frame, 3)
        for peer in ("PRIM", "pysubgroup") if others and setup.python else ():
            timed[peer] = partial(in_python, setup.python, peer, frame)
        return timed

    for name, rows, columns, lift, repeats in (
        ("100,000 × 20, planted box", 100_000, 20, 0.4, 5),
        ("2,000 × 10, planted box", 2000, 10, 0.4, 25),
        ("2,000 × 10, noise", 2000, 10, 0, 25),
        ("400 × 10, planted box", 400, 10, 0.4, 25),
        ("400 × 10, noise", 400, 10, 0, 25),
    ):
        rounds = (rivals(box(rows, columns, lift, seed), repeats, not seed) for seed in range(5))
        yield f"ARF, {name}", *in_turn(rounds)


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
        works = {
            "arf": partial(arftool.forest, frame),
            "scikit-learn": partial(peer.fit, frame.drop(columns="y"), frame.y),
        }
        ours, peers = in_turn([{key: partial(seconds, x, 1) for key, x in works.items()}] * 5)
        yield f"forest, 500 trees, 5,000 × 20, {name}", ours, peers
        with tempfile.TemporaryDirectory() as folder:
            arftool.forest(frame, out=(file := Path(folder) / "forest.json"))
            size, loading = file.stat().st_size / 1e6, seconds(partial(arftool.load, file))
        yield f"loading that forest ({size:.1f} MB)", loading, {"growing it": ours}


def trials(setup: Setup) -> Iterator[Row]:
    """mob's time includes its prognostic score. It refits its model at each distinct value of the
    variable that it splits, and so takes many minutes on large data that is not rounded."""
    treated, timed = Design("numeric", BENEFITS["cut"]), Design("time", chance=None)
    for name, design, rows, decimals, peers, repeats in (
        ("treatment, 600 × 12", treated, 600, 15, ["mob"], 9),
        ("treatment, 100,000 × 12, to three decimals", treated, 100_000, 3, ["mob"], 1),
        ("treatment, 100,000 × 12, to two decimals", treated, 100_000, 2, ["mob"], 1),
        ("treatment, 100,000 × 12, to one decimal", treated, 100_000, 1, ["mob"], 1),
        ("treatment, 100,000 × 12, no subset", Design(), 100_000, 15, ["mob"], 1),
        ("time to an event, 600 × 12", timed, 600, 15, ["ctree", "shallow_ctree"], 9),
        ("time to an event, 100,000 × 12", timed, 100_000, 15, ["ctree", "shallow_ctree"], 3),
    ):
        rounds = []
        for seed in range(3):
            frame = design.draw(np.random.default_rng([rows, seed]), rows)
            frame = frame.round({f"x{each}": decimals for each in range(12)})
            ours = partial(seconds, partial(arftool.grow, frame, **design.options), repeats + 4)
            theirs = {x: partial(on_trial, setup.rscript, x, frame, repeats) for x in peers}
            rounds.append({"arf": ours} | theirs)
        yield name, *in_turn(rounds)
