"""What a forest and a boosted model have in common."""

from dataclasses import dataclass

import numpy as np

from arftool.arrays import Floats, Ints
from arftool.model.splits import Splits


@dataclass(frozen=True)
class Committee:
    """The fields are those of `Ensemble`. `honest` predicts each row without the trees that saw
    it, and is NaN where all did."""

    splits: Splits
    values: Floats
    votes: Floats
    errors: list[float]
    importance: Floats
    honest: Floats


class Tally:
    """Each row's prediction, as trees are added."""

    def __init__(self, rows: int, classes: int) -> None:
        self._classes = classes
        self._totals, self._weights = np.zeros((max(classes, 1), rows)), np.zeros(rows)
        self.predicted = np.full(rows, np.nan)

    def add(self, rows: Ints, values: Floats, vote: float = 1.0) -> None:
        if self._classes:
            self._totals[values.astype(np.int64), rows] += vote
            self.predicted[rows] = self._totals.take(rows, axis=1).argmax(axis=0)
        else:
            self._totals[0, rows] += values * vote
            self._weights[rows] += vote
            self.predicted[rows] = self._totals[0].take(rows) / self._weights.take(rows)
