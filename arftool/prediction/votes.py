"""Adding up the predictions of many trees."""

import numpy as np

from arftool.arrays import Bools, Floats, Ints
from arftool.model.schema import Dataset
from arftool.model.splits import Splits
from arftool.outcomes import Outcome
from arftool.workers import Workers, batches

_ROWS_AT_ONCE = 1 << 13
_JOURNEYS_AT_ONCE = 1 << 16


class Votes:
    """The weighted average of each row's predictions so far, in the outcome's slots."""

    def __init__(self, outcome: Outcome, rows: int) -> None:
        self._outcome = outcome
        self._totals, self._weights = np.zeros((outcome.slots, rows)), np.zeros(rows)

    def add(self, rows: Ints, predictions: Floats, weights: Floats | float = 1.0) -> None:
        """Count a prediction for each of `rows`, in which a row may recur."""
        slots, amounts = self._outcome.ballots(predictions)
        weights = np.broadcast_to(weights, len(rows))
        np.add.at(self._totals.ravel(), slots * len(self._weights) + rows, amounts * weights)
        np.add.at(self._weights, rows, weights)

    @property
    def known(self) -> Bools:
        """The rows that have had a prediction."""
        return self._weights > 0

    def averages(self) -> Floats:
        """Shaped (slots, rows). A row that is not `known` has zeros."""
        return self._totals / np.maximum(self._weights, 1e-300)

    def predicted(self) -> Floats:
        """Each row's prediction, or NaN if it has had none."""
        return np.where(self.known, self._outcome.decided(self.averages()), np.nan)


def vote(
    splits: Splits, values: Floats, votes: Floats, outcome: Outcome, data: Dataset, workers: Workers
) -> tuple[Floats, int]:
    """The averages for each row of trees whose nodes predict `values`, with weights `votes`; and
    the number of rows that some split could not place."""

    def count(piece: range) -> tuple[Floats, int]:
        matrix = np.array([column[piece.start : piece.stop] for column in data.columns])
        counted, stuck = Votes(outcome, len(piece)), np.zeros(len(piece), bool)
        for some in batches(len(votes), _JOURNEYS_AT_ONCE // len(piece)):
            rows = np.tile(np.arange(len(piece)), len(some))
            nodes = splits.route(matrix, rows, splits.roots[some].repeat(len(piece)))
            stuck[rows[splits.left.take(nodes) > 0]] = True
            counted.add(rows, values.take(nodes), votes[some].repeat(len(piece)))
        return counted.averages(), int(stuck.sum())

    pieces = workers.map(count, batches(len(data), _ROWS_AT_ONCE))
    averages = np.concatenate([np.empty((outcome.slots, 0)), *(a for a, _ in pieces)], axis=1)
    return averages, sum(unplaced for _, unplaced in pieces)
