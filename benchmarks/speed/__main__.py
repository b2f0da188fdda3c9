"""python -m benchmarks.speed [--peer-python PATH] [PART...]

Prints the tables of docs/speed.md. The parts are cart, arf, designs, pima, forests, trials,
scale, trial_scale, wide and jobs.
"""

import shutil
import sys
import tempfile
import tracemalloc
from functools import partial

import click
import numpy as np
import pandas as pd

import arftool
from benchmarks.markdown import heading, row
from benchmarks.speed import inputs, versus
from benchmarks.speed.timing import output_of, seconds

VERSUS = {
    "cart": versus.cart,
    "arf": versus.arf,
    "designs": versus.designs,
    "pima": versus.pima,
    "forests": versus.forests,
}


def scale() -> None:
    """The sizes take turns, so that a change in the machine's pace falls on all alike.

    Memory is the peak of all that the call allocates, plus the data itself.
    """
    heading("work", "rows × 20", "seconds", "× the row above", "peak memory / data")
    for name, make, options in (
        ("ARF, planted box", inputs.box, {}),
        ("ARF, smooth trend", inputs.friedman, {}),
        ("CART, depth 10", inputs.friedman, versus.DEEP),
    ):
        _growth(name, [make(rows) for rows in (100_000, 1_000_000)], options)


def trial_scale() -> None:
    heading("work", "rows × 12", "seconds", "× the row above", "peak memory / data")
    for name, (design, _) in versus.TRIALS.items():
        frames = [design.draw(np.random.default_rng(0), rows) for rows in (100_000, 1_000_000)]
        _growth(name, frames, design.options)


def _growth(name: str, frames: list[pd.DataFrame], options: dict) -> None:
    works = [partial(arftool.grow, frame, **options) for frame in frames]
    rounds, before = [list(map(seconds, works, (3, 1))) for _ in range(3)], None
    for frame, work, taken in zip(frames, works, np.median(rounds, axis=0), strict=True):
        tracemalloc.start()
        work()
        memory = 1 + tracemalloc.get_traced_memory()[1] / (8 * frame.size)
        tracemalloc.stop()
        growth = f"{taken / before:.1f}" if before else ""
        row([name, f"{len(frame):,}", f"{taken:.3g}", growth, f"{memory:.2f}"])
        before = taken


def wide() -> None:
    heading("input", "ARF, s", "per cell, × the first", "CART, s", "XM, s")
    first = None
    for name, make in inputs.WIDE.items():
        frame = make()
        times = [seconds(partial(arftool.grow, frame, method=m), 3) for m in ("ARF", "CART", "XM")]
        first = first or times[0] / frame.size
        arf, *others = (f"{each:.3g}" for each in times)
        row([name, arf, f"{times[0] / frame.size / first:.1f}", *others])


def jobs() -> None:
    with tempfile.TemporaryDirectory() as folder:
        data, outputs = shutil.copy(versus.PIMA, folder), [f"{folder}/{i}.json" for i in range(200)]
        command = ["xargs", "-0", "-P", "2", "-n", "1", sys.executable, "-m", "arftool", "grow"]
        taken = seconds(lambda: output_of(*command, data, "--out", given="\0".join(outputs)), 1)
        expected = arftool.grow(data).fit
        right = sum(arftool.load(output).fit == expected for output in outputs)
    print(f"\n200 jobs in one folder under `xargs -P 2`: {right} right, in {taken:.0f} s.")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1)
@click.option("--peer-python", help="The Python that has pysubgroup and ema_workbench.")
@click.option("--rscript", default="Rscript", help="The Rscript that has glmnet, for the trials.")
def main(parts: tuple[str, ...], peer_python: str | None, rscript: str) -> None:
    if not parts or set(parts) & {*VERSUS, "trials"}:
        heading("work", "arf, s", "peers: seconds (× arf's)")
    given = {name: partial(part, peer_python) for name, part in VERSUS.items()}
    for name, part in (given | {"trials": partial(versus.trials, rscript)}).items():
        for work, ours, peers in part() if name in parts or not parts else ():
            beside = (f"{peer} {time:.3g} ({time / ours:.2f}×)" for peer, time in peers.items())
            row([work, f"{ours:.3g}", "; ".join(beside)])
    for table in (scale, trial_scale, wide, jobs):
        if table.__name__ in parts or not parts:
            table()


if __name__ == "__main__":
    main()
