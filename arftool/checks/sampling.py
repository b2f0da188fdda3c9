"""Random divisions of the rows. Each use of the seed has its own stream."""

import numpy as np

from arftool.arrays import Floats, Ints
from arftool.errors import ArfError
from arftool.growth.plan import Sample
from arftool.model.schema import Dataset
from arftool.options.settings import Settings

STREAMS = ("holdout", "folds", "bootstrap", "junk", "forest", "importance")
FEWEST_HELD_OUT = 20


def stream(seed: int, use: str, number: int = 0) -> np.random.Generator:
    """The random numbers for one purpose, which depend on the seed and on nothing else."""
    return np.random.default_rng([seed, STREAMS.index(use), number])


def folds(response: Floats, count: int, seed: int) -> Ints:
    """Each row's fold. Folds have like responses."""
    fold = np.empty(len(response), np.int64)
    fold[_by_response(response, stream(seed, "folds"))] = np.arange(len(response)) % count
    return fold


def without_each(fold: Ints, left_out: range) -> Sample:
    """The rows that are not in each of these folds."""
    rows = [np.flatnonzero(fold != each) for each in left_out]
    return Sample(np.concatenate(rows), np.array([len(each) for each in rows]))


def set_aside(data: Dataset, settings: Settings) -> tuple[Dataset, Dataset | None]:
    """The rows to search, and those held out, which have like responses."""
    if not settings.holdout:
        return data, None
    count = round(len(data) * settings.holdout)
    if min(count, len(data) - count) < FEWEST_HELD_OUT:
        raise ArfError(
            f"--holdout {settings.holdout:g} would check {count} of {len(data)} rows and search "
            f"{len(data) - count}; each part needs at least {FEWEST_HELD_OUT}. Change it, or use "
            "--bootstrap instead."
        )
    flags = [data.roles[flag.variable.name] for flag in data.schema.flags]
    order = _by_response(data.response, stream(settings.seed, "holdout"), *flags)
    held = np.zeros(len(data), bool)
    held[order[(2 * np.arange(count) + 1) * len(data) // (2 * count)]] = True
    return data.take(~held), data.take(held)


def _by_response(response: Floats, random: np.random.Generator, *flags: Floats) -> Ints:
    return np.lexsort((random.random(len(response)), response, *flags))
