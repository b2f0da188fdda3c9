"""The rows on which subsets are judged, and the evidence that a row belongs to one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from arftool.arrays import Bools, Floats, Ints, run_edges
from arftool.evidence.moments import Moments
from arftool.evidence.sorter import Sorter
from arftool.evidence.tails import log_numeric_tail
from arftool.model.schema import Variable
from arftool.search.lazy import lazy

_UNIT = 2.0**32
"""Scores are summed in fixed point, which is quicker and does not depend on their order."""

S = TypeVar("S", Floats, float)


@dataclass(frozen=True)
class Field:
    """`score` is the response, turned so that high is sought: 0 or 1 if `binary`, and otherwise
    standardised. Bounds are ARF's closed ones, or else cuts."""

    sorter: Sorter
    variables: Sequence[Variable]
    score: Floats
    binary: bool
    min_size: int
    closed_bounds: bool

    @property
    def columns(self) -> Sequence[Floats]:
        return self.sorter.columns

    @lazy
    def moments(self) -> Moments:
        return Moments.of(self.score)

    def among(self, rows: Bools) -> Moments:
        return Moments.of(self.score.compress(rows))

    def contrast(self, higher: Moments, lower: Moments) -> float:
        """The z score of one set of rows against another; for rates, by their likelihood ratio."""
        if not (higher.count and lower.count):
            return 0.0
        difference, both = higher.mean - lower.mean, higher + lower
        if self.binary:
            ratio = _log_likelihood(higher) + _log_likelihood(lower) - _log_likelihood(both)
            return math.copysign(math.sqrt(max(2 * ratio, 0)), difference)
        squares = max(both.count * both.variance, 1e-12)
        return difference / math.sqrt(squares / (higher.count * lower.count))

    def log_p(self, higher: Bools, pool: Bools) -> float:
        """The permutation test of some of a pool's rows against its others. Unlike a z score, it is
        not swayed by a few extreme rows."""
        scores, others = self.score.compress(pool), self.among(pool & ~higher)
        if self.contrast(self.among(higher), others) <= 0 or scores.min() == scores.max():
            return 0.0
        standardised, starts = (scores - scores.mean()) / scores.std(), np.array([0, len(scores)])
        return float(log_numeric_tail(standardised, higher.compress(pool), starts)[0])

    def along(self, variable: int, pool: Bools, evidence: "Evidence") -> "Profile":
        order, ranks, observed = self.sorter.in_order(variable, pool)
        running = np.zeros(len(order) + 1, np.int64)
        self._fixed.take(order, mode="wrap").cumsum(out=running[1:])
        if ranks is None:
            edges, before = np.arange(observed + 1), running
        else:
            edges = run_edges(ranks[:observed])
            before = running.take(edges)
        missing = evidence(int(running[-1] - before[-1]) / _UNIT, len(order) - observed)
        sums = evidence(before / _UNIT, edges)
        return Profile(self.columns[variable], order[:observed], edges, sums, missing)

    @lazy
    def _fixed(self) -> Ints:
        return (self.score * _UNIT).astype(np.int64)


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
    def of(cls, field: Field, inside: Moments) -> "Evidence":
        outside = field.moments - inside
        if field.binary:
            high, low = ((each.total + 0.5) / (each.count + 1) for each in (inside, outside))
            absent = math.log((1 - low) / (1 - high))
            slope = math.log(high / low) + absent
            return cls(slope, absent / slope) if slope > 0 else cls(0.0, 0.0)
        within = inside.count * inside.variance + outside.count * outside.variance
        variance = max(within / field.moments.count, inside.variance, 1e-6)
        return cls(max(inside.mean - outside.mean, 0) / variance, (inside.mean + outside.mean) / 2)

    def __call__(self, sums: S, counts: Any) -> S:
        """Of groups of rows, given their scores' sums."""
        evidence = counts * -self.threshold
        evidence += sums
        evidence *= self.slope
        return evidence


def _log_likelihood(rows: Moments) -> float:
    counts = (rows.total, rows.count - rows.total)
    return sum(count * math.log(count / rows.count) for count in counts if count > 0)
