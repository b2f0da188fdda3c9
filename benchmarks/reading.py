"""Time reading and typing against the bare libraries: `python -m benchmarks.reading [ROWS]`.

`prepare` also hashes the file, checks each column and encodes it. Each time is the best of fifteen
runs, taken in turn with those of the library.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
from pyarrow import csv

from arftool.options.settings import Settings
from arftool.prepare.dataset import prepare

RUNS = 15


def uniform_frame(rows: int, columns: int) -> pd.DataFrame:
    values = np.random.default_rng(1).uniform(size=(columns, rows))
    return pd.DataFrame({f"x{index}": column for index, column in enumerate(values)})


def mixed_frame(rows: int) -> pd.DataFrame:
    """Twenty columns as a trial has them: rounded measures with gaps, counts and factors."""
    random = np.random.default_rng(2)
    frame = (100 * uniform_frame(rows, 12)).round(2).mask(random.uniform(size=(rows, 12)) < 0.02)
    counts = {f"n{top}": random.integers(0, top, rows) for top in (5, 90, 1000, 10**6)}
    factors = {f"f{at}": random.choice(["Placebo", "Low", "High"], rows) for at in range(3)}
    return frame.assign(**counts, **factors, y=random.integers(0, 2, rows))


def best_times(*jobs: Callable[[], object]) -> list[float]:
    best = [float("inf")] * len(jobs)
    for _ in range(RUNS):
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def compare(title: str, path: Path, library: Callable[[Path], object], target: float) -> None:
    ours, bare = best_times(lambda: prepare(path, Settings()), lambda: library(path))
    print(f"{title:34}{ours:8.3f} s{bare:8.3f} s{ours / bare:7.2f}x  (at most {target}x)")


def time_frame(frame: pd.DataFrame) -> None:
    (seconds,) = best_times(lambda: prepare(frame, Settings()))
    print(f"{f'frame, {len(frame):,} x {frame.shape[1]:,}':34}{seconds:8.3f} s")


def main(rows: int) -> None:
    print(f"{'':34}{'prepare':>10}{'library':>10}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for kind, frame in (("floats", uniform_frame(rows, 20)), ("mixed", mixed_frame(rows))):
            csv.write_csv(pa.table(frame), path, csv.WriteOptions(quoting_style="none"))
            compare(f"CSV, {rows:,} x 20, {kind}", path, csv.read_csv, 1.5)
        path = Path(folder, "data.xpt")
        pyreadstat.write_xport(mixed_frame(rows // 5), path, file_format_version=5)
        compare(f"XPT, {rows // 5:,} x 20, mixed", path, pyreadstat.read_xport, 1.3)
    time_frame(uniform_frame(rows, 20))
    time_frame(uniform_frame(2000, 5000))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
