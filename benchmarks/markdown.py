"""Printing the benchmarks' tables as they stand in the docs."""

from collections.abc import Iterable


def heading(*names: str) -> None:
    print()
    row(names)
    row(["---"] * len(names))


def row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
