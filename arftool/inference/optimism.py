"""How far a search has flattered a subset, and the interval that allows for it."""

import math

import numpy as np
from msgspec import Struct

from arftool.inference.intervals import ORDINARY
from arftool.inference.tails import log_normal_tail

WIDENING = 1.15
"""The optimism itself varies from sample to sample, which widens the interval by this factor."""
REACH = WIDENING * ORDINARY
_LEAST_REACH = 0.5
_GRID = np.linspace(ORDINARY, 12, 200)


class Optimism(Struct, frozen=True):
    """In standard errors of a subset's contrast with the other rows, whose z score is `z`.

    `bounds` comes from fitting the bounds, and `passing` from having passed a threshold that lies
    `gap` below z. The subset has `share` of the information.
    """

    z: float
    gap: float
    bounds: float
    passing: float
    share: float
    inflation: float = 1.0
    """How many times weights and clusters enlarge the variance that the information gives."""

    def of_contrast(self) -> tuple[float, float, float]:
        """How far the corrected figure is below the one seen, how far the near end of its interval
        is, and how far the far end is above it."""
        shift = min(self.bounds + self.passing, 0.8 * self.z)
        near = max(min(self.bounds + WIDENING * _passing_reach(self.gap), self.z), REACH)
        return shift, near, max(REACH - min(self.bounds, shift), _LEAST_REACH)

    def of_subset(self) -> tuple[float, float, float]:
        """The same for the subset's own figure, in its own standard errors."""
        (shift, near, _), rest = self.of_contrast(), math.sqrt(1 - self.share)
        far = max(REACH - min(self.bounds, shift) * rest, _LEAST_REACH)
        return shift * rest, math.hypot(near * rest, REACH * math.sqrt(self.share)), far


def passing_bias(gap: float) -> float:
    """The mean of a standard normal that has passed a threshold, at an estimate of how far below
    the mean that threshold lies."""
    bias = 0.0
    for _ in range(3):
        bias = (
            math.exp(-((gap - bias) ** 2) / 2)
            / math.sqrt(math.pi / 2)
            / math.erfc((bias - gap) / 2**0.5)
        )
    return bias


def _passing_reach(gap: float) -> float:
    """How far below z a mean must be for 2.5% of the z scores that pass to be as high."""
    if gap > 6:
        return ORDINARY
    beyond = log_normal_tail(_GRID) - log_normal_tail(_GRID - gap) <= math.log(0.0251)
    return float(_GRID[beyond.argmax()]) if beyond.any() else math.inf
