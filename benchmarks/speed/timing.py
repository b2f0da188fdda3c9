"""Timing Python calls, whole processes and the peers' scripts."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd

PEERS = Path(__file__).parent.parent / "peers"


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median of repeated runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def in_turn(rounds: Iterable[dict[str, Callable[[], float]]]) -> tuple[float, dict[str, float]]:
    """The median seconds of "arf" and of each peer. They take turns, so that a change in the
    machine's pace falls on all alike."""
    times = pd.DataFrame([{name: timed() for name, timed in each.items()} for each in rounds])
    return times.pop("arf").median(), times.median().to_dict()


def output_of(*command: object, given: str | None = None) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, input=given, check=True, capture_output=True, text=True).stdout


def in_r(work: str, frame: pd.DataFrame, repeats: int = 5) -> float:
    with tempfile.TemporaryDirectory() as folder:
        frame.to_numpy(float).T.tofile(file := Path(folder) / "data")
        return float(output_of("Rscript", PEERS / "speed.R", work, file, frame.shape[1], repeats))


def on_trial(rscript: str, peer: str, frame: pd.DataFrame, repeats: int) -> float:
    """As the peer times itself, without reading the file."""
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder) / "data.csv", index=False)
        lines = output_of(rscript, PEERS / "effects.R", peer, *[file] * repeats).splitlines()
    return statistics.median(float(line.split("\t")[1]) for line in lines)


def in_python(python: str, peer: str, frame: pd.DataFrame, repeats: int = 3) -> float:
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder) / "data.csv", index=False)
        lines = output_of(python, PEERS / "subgroups.py", peer, *[file] * repeats).splitlines()
    return statistics.median(float(line.split("\t")[1]) for line in lines)
