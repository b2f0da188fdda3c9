"""The rows on which subsets are judged, and the evidence that a row belongs to one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from arftool.arrays import Bools, Floats, Ints, run_edges
from arftool.discovery.sorter import Sorter
from arftool.inference.moments import Moments
from arftool.inference.tails import log_numeric_tail
from arftool.model.schema import Variable
from arftool.outcomes import Outcome
from arftool.workers import lazy

_UNIT = 2.0**32
"""Scores are summed in fixed point, which is quicker and does not depend on their order."""

S = TypeVar("S", Floats, float)


@dataclass(frozen=True)
class ScoredRows:
    """`score` is the `outcome`'s, which is turned so that high is sought.

    Bounds are ARF's closed ones, or else cuts."""

    sorter: Sorter
    variables: Sequence[Variable]
    outcome: Outcome
    score: Floats
    min_size: int
    closed_bounds: bool

    @property
    def columns(self) -> Sequence[Floats]:
        """The predictors' values."""
        return self.sorter.columns

    @lazy
    def moments(self) -> Moments:
        """Of all the rows' scores."""
        return Moments.of(self.score)

    def among(self, rows: Bools) -> Moments:
        """The moments of these rows' scores."""
        return Moments.of(self.score.compress(rows))

    def contrast(self, higher: Moments, lower: Moments) -> float:
        """The z score of one set of rows against another, or 0 if either is empty."""
        return self.outcome.contrast(higher, lower) if higher.count and lower.count else 0.0

    def log_p(self, higher: Bools, pool: Bools) -> float:
        """The permutation test of some of a pool's rows against its others. Unlike a z score, it is
        not swayed by a few extreme rows."""
        scores, others = self.score.compress(pool), self.among(pool & ~higher)
        if self.contrast(self.among(higher), others) <= 0 or scores.min() == scores.max():
            return 0.0
        standardised, starts = (scores - scores.mean()) / scores.std(), np.array([0, len(scores)])
        return float(log_numeric_tail(standardised, higher.compress(pool), starts)[0])

    def along(self, variable: int, pool: Bools, evidence: "Evidence") -> "EvidenceCurve":
        """The running evidence of a pool's rows, in order of a variable."""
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
        return EvidenceCurve(self.columns[variable], order[:observed], edges, sums, missing)

    @lazy
    def _fixed(self) -> Ints:
        return (self.score * _UNIT).astype(np.int64)


@dataclass(frozen=True)
class EvidenceCurve:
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
    def of(cls, scored: ScoredRows, inside: Moments) -> "Evidence":
        """The evidence for a subset whose rows have these moments."""
        return cls(*scored.outcome.evidence(inside, scored.moments - inside))

    def __call__(self, sums: S, counts: Any) -> S:
        """Of groups of rows, given their scores' sums."""
        evidence = counts * -self.threshold
        evidence += sums
        evidence *= self.slope
        return evidence
