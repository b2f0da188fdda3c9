"""The rows on which subsets are judged, and the evidence that a row belongs to one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from arftool.arrays import Bools, Floats, Ints, run_starts
from arftool.evidence.tails import log_numeric_tail
from arftool.model.schema import Variable
from arftool.search.lazy import lazy
from arftool.search.predictors import ranks_in_order

_UNIT = 2.0**32
"""Scores are summed in fixed point, which is quicker and does not depend on their order."""
_MANY_ROWS = 20_000

S = TypeVar("S", Floats, float)
_Sorted = tuple[Ints, np.ndarray | None, Ints, int]
"""Rows by value, their ranks unless all differ, their scores, and the number with a value."""


@dataclass(frozen=True)
class Field:
    """`score` is the response, turned so that high is sought: 0 or 1 if `binary`, and otherwise
    standardised. Bounds are ARF's closed ones, or else cuts."""

    columns: Sequence[Floats]
    variables: Sequence[Variable]
    score: Floats
    binary: bool
    min_size: int
    closed_bounds: bool

    @lazy
    def moments(self) -> tuple[float, float]:
        """The sum of the scores, and of their squares."""
        return _moments(self.score)

    def contrast(self, higher: Bools, lower: Bools) -> float:
        """The z score of one set of rows against another; for rates, by their likelihood ratio."""
        second = self.score.compress(lower)
        first = self.score.compress(higher) if len(second) else second
        if not len(first):
            return 0.0
        (high, high_squares), (low, low_squares) = _moments(first), _moments(second)
        difference = high / len(first) - low / len(second)
        if self.binary:
            apart = _log_likelihood(high, len(first)) + _log_likelihood(low, len(second))
            ratio = apart - _log_likelihood(high + low, len(first) + len(second))
            return math.copysign(math.sqrt(max(2 * ratio, 0)), difference)
        squares = high_squares + low_squares - (high + low) ** 2 / (len(first) + len(second))
        error = math.sqrt(max(squares, 1e-12) / (len(first) * len(second)))
        return difference / error

    def log_p(self, higher: Bools, pool: Bools) -> float:
        """The permutation test of some of a pool's rows against its others. Unlike a z score, it is
        not swayed by a few extreme rows."""
        scores = self.score.compress(pool)
        if self.contrast(higher, pool & ~higher) <= 0 or scores.min() == scores.max():
            return 0.0
        standardised, starts = (scores - scores.mean()) / scores.std(), np.array([0, len(scores)])
        return float(log_numeric_tail(standardised, higher.compress(pool), starts)[0])

    def along(self, variable: int, pool: Bools, evidence: "Evidence") -> "Profile":
        order, ranks, scores, observed = self._in_order(variable, pool)
        running = np.zeros(len(order) + 1, np.int64)
        scores.cumsum(out=running[1:])
        if ranks is None:
            edges, before = np.arange(observed + 1), running
        else:
            fresh = np.ones(observed + 1, bool)
            fresh[:-1] = run_starts(ranks[:observed])
            before = running.take(edges := fresh.nonzero()[0])
        missing = evidence(int(running[-1] - before[-1]) / _UNIT, len(order) - observed)
        sums = evidence(before / _UNIT, edges)
        return Profile(self.columns[variable], order[:observed], edges, sums, missing)

    def _in_order(self, variable: int, pool: Bools) -> _Sorted:
        """Pools are sorted alone until it would have paid to sort all rows, and pick from them."""
        count = int(np.count_nonzero(pool))
        self._asked[variable] += count
        if len(pool) > max(_MANY_ROWS, min(2 * self._asked[variable], 25 * count)):
            return self._sort(variable, np.flatnonzero(pool))
        if variable not in self._sorted:
            self._sorted[variable] = self._sort(variable, None)
        order, ranks, scores, observed = self._sorted[variable]
        if count == len(pool):
            return order, ranks, scores, observed
        (places,) = pool.take(order, mode="wrap").nonzero()
        ranks = None if ranks is None else ranks.take(places)
        return order.take(places), ranks, scores.take(places), int(places.searchsorted(observed))

    def _sort(self, variable: int, rows: Ints | None) -> _Sorted:
        column = self.columns[variable]
        order, ranks, observed = ranks_in_order(column if rows is None else column.take(rows))
        order = order if rows is None else rows.take(order)
        return order, ranks, (self.score.take(order) * _UNIT).astype(np.int64), observed

    @lazy
    def _asked(self) -> list[int]:
        return [0] * len(self.columns)

    @lazy
    def _sorted(self) -> dict[int, _Sorted]:
        return {}


@dataclass(frozen=True)
class Profile:
    """Some rows in order of a variable. Its distinct values start at `edges`, and `sums` is the
    evidence before each and after the last. `missing` is that of the rows without a value."""

    column: Floats
    rows: Ints
    edges: Ints
    sums: Floats
    missing: float

    def around(self, edge: int) -> tuple[float, float]:
        """The values on each side of an edge."""
        below, above = self.column[self.rows[self.edges[edge] - 1 : self.edges[edge] + 1]].tolist()
        return below, above


@dataclass(frozen=True)
class Evidence:
    """A row's log likelihood ratio, inside to outside, is slope * (score - threshold)."""

    slope: float
    threshold: float

    @classmethod
    def of(cls, field: Field, inside: Bools) -> "Evidence":
        scores, (total, squares) = field.score.compress(inside), field.moments
        count, others = len(scores), len(inside) - len(scores)
        within, within_squares = _moments(scores)
        if field.binary:
            high, low = (within + 0.5) / (count + 1), (total - within + 0.5) / (others + 1)
            absent = math.log((1 - low) / (1 - high))
            slope = math.log(high / low) + absent
            return cls(slope, absent / slope) if slope > 0 else cls(0.0, 0.0)
        high, low = within / count, (total - within) / others
        pooled = (squares - count * high * high - others * low * low) / len(inside)
        variance = max(pooled, within_squares / count - high * high, 1e-6)
        return cls(max(high - low, 0) / variance, (high + low) / 2)

    def __call__(self, sums: S, counts: Any) -> S:
        """Of groups of rows, given their scores' sums."""
        return (sums - counts * self.threshold) * self.slope


def _moments(scores: Floats) -> tuple[float, float]:
    return float(scores.sum()), float(np.einsum("i,i", scores, scores))


def _log_likelihood(events: float, rows: int) -> float:
    return sum(count * math.log(count / rows) for count in (events, rows - events) if count > 0)
