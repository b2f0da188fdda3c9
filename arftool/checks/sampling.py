"""Random divisions of the rows. Each use of the seed has its own stream."""

import numpy as np

from arftool.arrays import Floats, Ints, count, renumbered, starts_of
from arftool.errors import ArfError
from arftool.growth.plan import Sample
from arftool.model.design import FEWEST_CLUSTERS
from arftool.model.schema import Dataset
from arftool.options.settings import Settings

STREAMS = ("holdout", "folds", "bootstrap", "junk", "forest", "importance")
FEWEST_HELD_OUT = 20


def stream(seed: int, use: str, number: int = 0) -> np.random.Generator:
    """The random numbers for one purpose, which depend on the seed and on nothing else."""
    return np.random.default_rng([seed, STREAMS.index(use), number])


def units_of(data: Dataset) -> Ints:
    """For each row, what it is drawn with, numbered from 0: its cluster, or itself."""
    clusters = None if data.design is None else data.design.clusters
    return np.arange(len(data)) if clusters is None else renumbered(clusters)[1]


def folds(data: Dataset, most: int, seed: int) -> Ints:
    """Each row's fold, of at most so many. Folds have like responses, and whole clusters."""
    units = units_of(data)
    fold = np.empty(units.max() + 1, np.int64)
    fold[_by_response(units, stream(seed, "folds"), data.response)] = np.arange(len(fold)) % most
    return fold[units]


def shuffled(data: Dataset, random: np.random.Generator) -> Ints:
    """For each row, another to take values from. A cluster takes them from one other cluster."""
    units = units_of(data)
    order, starts = units.argsort(kind="stable"), starts_of(sizes := np.bincount(units))
    donors = random.permutation(len(sizes))[units]
    return order[starts[donors] + (order.argsort() - starts[units]) % sizes[donors]]


def without_each(fold: Ints, left_out: range) -> Sample:
    """The rows that are not in each of these folds."""
    rows = [np.flatnonzero(fold != each) for each in left_out]
    return Sample(np.concatenate(rows), np.array([len(each) for each in rows]))


def set_aside(data: Dataset, settings: Settings) -> tuple[Dataset, Dataset | None]:
    """The rows to search, and those held out, which have like responses."""
    if not settings.holdout:
        return data, None
    units = units_of(data)
    size, flags = int(units.max()) + 1, [data.roles[x.variable.name] for x in data.schema.flags]
    order = _by_response(units, stream(settings.seed, "holdout"), data.response, *flags)
    drawn, chosen = round(size * settings.holdout), np.zeros(size, bool)
    chosen[order[(2 * np.arange(drawn) + 1) * size // max(2 * drawn, 1)]] = True
    held = chosen[units]
    for noun, whole, part, fewest in (
        ("rows", len(data), count(held), FEWEST_HELD_OUT),
        ("clusters", size, drawn, FEWEST_CLUSTERS),
    ):
        if min(part, whole - part) < fewest:
            raise ArfError(
                f"--holdout {settings.holdout:g} would check {part} of {whole} {noun} and search "
                f"{whole - part}; each part needs at least {fewest}. Change it, or use "
                "--bootstrap instead."
            )
    return data.take(~held), data.take(held)


def _by_response(units: Ints, random: np.random.Generator, *columns: Floats) -> Ints:
    """The units, in order of their means of the columns, the last first."""
    sizes = np.bincount(units)
    return np.lexsort(
        (random.random(len(sizes)), *(np.bincount(units, x) / sizes for x in columns))
    )
