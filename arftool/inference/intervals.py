"""Confidence intervals for a rate, a mean or a median."""

import math
from statistics import NormalDist

import numpy as np

from arftool.arrays import Floats

ORDINARY = NormalDist().inv_cdf(0.975)

Interval = tuple[float, float] | tuple[None, None]


def critical_value(log_search: float) -> float:
    """The normal deviate that a search of this many tries passes 2.5% of the time."""
    return -NormalDist().inv_cdf(0.025 * math.exp(-min(log_search, 600)))


def student(values: Floats, below: float = ORDINARY, above: float = ORDINARY) -> Interval:
    """Student's interval for the mean, with the coverage of these normal deviates."""
    from scipy.special import ndtr, stdtrit

    if len(values) < 2:
        return None, None
    freedom = len(values) - 1
    reach = stdtrit(freedom, ndtr(-np.minimum([below, above], 8))) * [1, -1]
    low, high = (values.mean() + reach * (values.std() / math.sqrt(freedom))).tolist()
    return low, high


def sign_test(values: Floats, below: float = ORDINARY, above: float = ORDINARY) -> Interval:
    """The interval for the median. Five rows have none: their range covers it 94% of the time."""
    if (count := len(values)) < 6:
        return None, None
    ranks = (count + 1) / 2 + np.array([-below, above]) * math.sqrt(count) / 2
    places = np.clip([math.floor(ranks[0]), math.ceil(ranks[1])], 1, count) - 1
    low, high = np.partition(values, places)[places].tolist()
    return low, high


def wilson(rate: Floats | float, count: np.ndarray | int, deviate: Floats | float) -> Floats:
    """The end of Wilson's (1927) interval at a normal deviate, which is negative for the lower."""
    weight = deviate**2 / count
    error = np.sqrt((rate * (1 - rate) + weight / 4) / count)
    end = (rate + weight / 2 + deviate * error) / (1 + weight)
    return np.where(np.less(deviate, 0), np.clip(end, 0, rate), np.clip(end, rate, 1))
