"""The figures of a set of values that can be added and subtracted."""

from dataclasses import dataclass

import numpy as np

from arftool.arrays import Floats


@dataclass(frozen=True, slots=True)
class Moments:
    """How many values there are, their sum, and the sum of their squares."""

    count: int
    total: float
    squares: float

    @classmethod
    def of(cls, values: Floats) -> "Moments":
        """The moments of these values."""
        return cls(len(values), float(values.sum()), float(np.einsum("i,i", values, values)))

    @property
    def mean(self) -> float:
        """Their mean. There must be at least one."""
        return self.total / self.count

    @property
    def variance(self) -> float:
        """Their variance, with the count as divisor."""
        return self.squares / self.count - self.mean**2

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(
            self.count + other.count, self.total + other.total, self.squares + other.squares
        )

    def __sub__(self, other: "Moments") -> "Moments":
        return self + Moments(-other.count, -other.total, -other.squares)
