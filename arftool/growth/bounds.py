"""Placing a bound in the gap between two observed values.

A tree applies exactly the number that it prints, so the number is made short here, once.
"""

import math

import numpy as np

from arftool.arrays import Floats


def across_gap(below: Floats, above: Floats, share: Floats | float) -> Floats:
    """The point that lies `share` of the way from below to above, without overflow."""
    return np.clip(below * (1 - share) + above * share, below, above)


def cut_between(below: float, above: float, whole: bool) -> float:
    """A short t for which `x < t` parts the two: their midpoint, rounded within the gap."""
    middle = below / 2 + above / 2
    if whole and math.ceil(middle) <= above:
        return float(math.ceil(middle))
    return _shortest(middle, _up(below), _down(above)) if below < middle < above else above


def quantile_between(below: float, above: float, share: float, whole: bool) -> float:
    """A short t for which `x <= t` parts the two: the quantile, rounded within the gap."""
    quantile = min(max(below * (1 - share) + above * share, below), _down(above))
    if whole and math.floor(quantile) >= below:
        return float(math.floor(quantile))
    return _shortest(quantile, below, _down(above))


def lower_bound(outside: float, inside: float) -> float:
    """A short a for which `a <= x` parts the two, near the value inside."""
    return _shortest(inside, _up(outside), inside)


def upper_bound(inside: float, outside: float) -> float:
    """A short b for which `x <= b` parts the two, near the value inside."""
    return -lower_bound(-outside, -inside)


def _shortest(aim: float, least: float, most: float) -> float:
    """The number with the fewest decimals from `least` to `most`, and of those the nearest."""
    if not 1e-290 < most - least < 1e15 or most - least < abs(aim) * 1e-14:
        return aim
    shortest = aim
    # Some number with this many decimals must fit. Fewer are tried until none does.
    for decimals in range(max(math.ceil(-math.log10(most - least)), 0), -1, -1):
        scale = 10**decimals
        digits = round(aim * scale)
        if not least <= (nearest := digits / scale) <= most:
            nearest = (digits + 1 if nearest < least else digits - 1) / scale
            if not least <= nearest <= most:
                break
        shortest = nearest
    return shortest


def _up(value: float) -> float:
    return math.nextafter(value, math.inf)


def _down(value: float) -> float:
    return math.nextafter(value, -math.inf)
