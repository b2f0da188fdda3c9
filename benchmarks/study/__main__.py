"""python -m benchmarks.study [OPTIONS] [PART]...

Prints the tables of docs/evidence.md, docs/effects.md and docs/designs.md. The peers need R with
rpart and partykit, and a Python with pysubgroup and ema_workbench.
"""

from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.markdown import heading, row
from benchmarks.study.cases import NULLS, PLANTED, SIX, random_for
from benchmarks.study.effect_tables import effect_nulls, effect_power, published
from benchmarks.study.gathering_tables import gatherings
from benchmarks.study.measures import false_finding, overlap, planted_data, recovery
from benchmarks.study.peers import IN_R, PEERS, peer_subsets
from benchmarks.study.trial_tables import power, trial_nulls

PARTS = ("nulls", "planted", "power", "effect-nulls", "effects", "published", "gatherings")
PEER_RUNS = 100
OWN_RUNS = 400


def false_findings(pool: Executor, runs: Callable[[int], range]) -> None:
    heading("no predictor matters", "rows", "runs", "any subset reported")
    for name, case in NULLS.items():
        found = list(pool.map(partial(false_finding, name), runs(case.runs), chunksize=10))
        row([name, f"{case.rows:,}", f"{len(found):,}", f"{np.mean(found):.1%}"])


def own_recovery(pool: Executor, seeds: range) -> dict[str, list[float]]:
    heading(
        "planted", "found", "subsets listed", "noise variable", "interval covers",
        "median overlap", "with a 100-level noise factor",
    )  # fmt: skip
    overlaps = {}
    for name in PLANTED:
        runs = pd.DataFrame(pool.map(partial(recovery, name), seeds, chunksize=10))
        found = runs[runs.subsets > 0]
        shares = (len(found) / len(runs), runs.noise_variable.mean(), found.covered.mean())
        first, *others = (f"{share:.1%}" for share in shares)
        medians = (f"{each.median():.3f}" for each in (runs.overlap, runs.overlap_with_site))
        row([name, first, f"{found.subsets.mean():.2f}", *others, *medians])
        overlaps[name] = list(runs.overlap)
    return overlaps


def comparison(
    pool: Executor, seeds: range, own: dict[str, list[float]], python: str | None
) -> None:
    others = ("pysubgroup", "PRIM") if python else ()
    peers = IN_R | {name: [python, f"{PEERS}/subgroups.py", name] for name in others}
    heading("overlap: median (mean)", "arf", *peers)
    shortfalls = []
    for name, case in PLANTED.items():
        some = seeds if name in SIX else seeds[: max(len(seeds) * 2 // 5, 2)]
        frames = [planted_data(name, seed) for seed in some]
        overlaps = [own[name][: len(some)]] + [
            [overlap(case.members(frame), top) for frame, top in zip(frames, found, strict=True)]
            for found in pool.map(partial(peer_subsets, frames), peers.values())
        ]
        row([name, *(f"{np.median(each):.3f} ({np.mean(each):.3f})" for each in overlaps)])
        shortfalls += [1 - np.mean(overlaps, axis=1)] * (name in SIX)
    row(["1 − mean overlap, first six", *(f"{each:.3f}" for each in np.mean(shortfalls, axis=0))])
    name = "balanced binary"
    frames = [NULLS[name].draw(random_for(name, seed)) for seed in seeds]
    reported = [list(pool.map(partial(false_finding, name), seeds))]
    reported += pool.map(partial(peer_subsets, frames), peers.values())
    row(
        [
            "a subset in pure noise",
            *(f"{np.mean([bool(x) for x in each]):.0%}" for each in reported),
        ]
    )


@click.command(help=__doc__)
@click.option("--peer-python", help="The Python that has pysubgroup and PRIM, if they are wanted.")
@click.option("--release", help="A checkout of another release, to set beside this one.")
@click.option("--scale", default=1.0, help="The share of the runs to make.")
@click.option("--rscript", help="The Rscript that has grf, glmnet, ranger and coin, if wanted.")
@click.option("--peer-runs", default=20, help="The runs of watch and grf. mob has twice as many.")
@click.option("--benchtm", type=Path, help="The folder of the published benchmark's two files.")
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(
    peer_python: str | None,
    release: str | None,
    scale: float,
    rscript: str | None,
    peer_runs: int,
    benchtm: Path | None,
    parts: tuple[str, ...],
) -> None:
    def runs(count: int) -> range:
        return range(max(round(count * scale), 2))

    with ProcessPoolExecutor() as pool:
        if "nulls" in (parts := parts or PARTS):
            false_findings(pool, runs)
            trial_nulls(pool, runs)
        if "planted" in parts:
            comparison(pool, runs(PEER_RUNS), own_recovery(pool, runs(OWN_RUNS)), peer_python)
        if "power" in parts:
            power(pool, runs, release)
        if "effect-nulls" in parts:
            effect_nulls(pool, runs)
        if "effects" in parts:
            effect_power(pool, runs, rscript, peer_runs)
        if "published" in parts and benchtm:
            published(pool, runs, benchtm, rscript, peer_runs)
        if "gatherings" in parts:
            gatherings(pool, runs)


if __name__ == "__main__":
    main()
