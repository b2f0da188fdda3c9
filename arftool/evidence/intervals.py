"""Confidence intervals for a rate, a mean or a median."""

import math
from statistics import NormalDist

import numpy as np

from arftool.arrays import Floats

ORDINARY = NormalDist().inv_cdf(0.975)


def critical_value(log_search: float) -> float:
    """The normal deviate that a search of this many tries passes 2.5% of the time."""
    return -NormalDist().inv_cdf(0.025 * math.exp(-min(log_search, 600)))


def centre(values: Floats, statistic: str) -> float:
    return float(np.median(values) if statistic == "median" else values.mean())


def interval(
    values: Floats, statistic: str, binary: bool, below: float = ORDINARY, above: float = ORDINARY
) -> tuple[float, float] | tuple[None, None]:
    """Wilson's, Student's or the sign test's interval, reaching these normal deviates.

    There is none if the rows are too few: the range of five covers a median only 94% of the time.
    """
    count, deviates = len(values), np.array([-below, above])
    if count < (6 if statistic == "median" else 1 if binary else 2):
        return None, None
    if statistic == "median":
        ranks = (count + 1) / 2 + deviates * math.sqrt(count) / 2
        places = np.clip([math.floor(ranks[0]), math.ceil(ranks[1])], 1, count) - 1
        ends = np.partition(values, places)[places]
    elif binary:
        ends = wilson(values.mean(), count, deviates)
    else:
        error = values.std() / math.sqrt(max(count - 1, 1))
        ends = values.mean() + _student(deviates, max(count - 1, 1)) * error
    return float(ends[0]), float(ends[1])


def wilson(rate: Floats | float, count: np.ndarray | int, deviate: Floats | float) -> Floats:
    """The end of Wilson's (1927) interval at a normal deviate, which is negative for the lower."""
    weight = deviate**2 / count
    error = np.sqrt((rate * (1 - rate) + weight / 4) / count)
    end = (rate + weight / 2 + deviate * error) / (1 + weight)
    return np.where(np.less(deviate, 0), np.clip(end, 0, rate), np.clip(end, rate, 1))


def _student(deviates: Floats, freedom: int) -> Floats:
    from scipy.special import ndtr, stdtrit

    return -np.sign(deviates) * stdtrit(freedom, ndtr(-np.minimum(np.abs(deviates), 8)))
