"""Refitting a subset's conditions, each given the others.

The model has one mean inside the subset and another outside. Given the two, a row adds to the
log likelihood of being inside in proportion to its response less a threshold, so the best range
of a variable is the run of sorted rows with the largest sum.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from arftool.arrays import Bools, Floats, Ints
from arftool.growth import bounds
from arftool.growth.conditions import as_levels
from arftool.model.condition import Condition, Rule
from arftool.model.schema import Variable
from arftool.search.groups import log_groupings
from arftool.search.predictors import sort_values

ROUNDS = 5
BOUND_COST = 3.0
"""The log likelihood that a bound must add. A needless one adds more with chance exp(-3)."""
DILUTION_Z = 3.5
"""A subset does not take in rows whose mean is below its own by this many standard errors."""


@dataclass(frozen=True)
class Field:
    """The rows on which subsets are judged. `score` is the response, turned so that high is
    sought: 0 or 1 if `binary`, and otherwise standardised."""

    columns: Sequence[Floats]
    variables: Sequence[Variable]
    score: Floats
    binary: bool
    min_size: int
    closed_bounds: bool
    orders: dict[int, tuple[Ints, int]] = field(default_factory=dict)

    @cached_property
    def moments(self) -> tuple[float, float]:
        """The sum of the scores, and of their squares."""
        return float(self.score.sum()), float((self.score * self.score).sum())

    def contrast(self, higher: Bools, lower: Bools) -> float:
        """The z score of one set of rows against another."""
        first, second = self.score.compress(higher), self.score.compress(lower)
        if not (len(first) and len(second)):
            return 0.0
        size, sums = len(first) + len(second), (first.sum(), second.sum())
        squares = (first * first).sum() + (second * second).sum() - sum(sums) ** 2 / size
        error = math.sqrt(max(squares, 1e-12) / (len(first) * len(second)))
        return float(sums[0] / len(first) - sums[1] / len(second)) / error

    def sorted_rows(self, variable: int, pool: Bools) -> tuple[Ints, Ints]:
        """The pool's observed rows in order of value, and its missing rows."""
        if variable not in self.orders:
            self.orders[variable] = sort_values(self.columns[variable])[::2]
        order, observed = self.orders[variable]
        wanted = pool.take(order)
        return order[:observed].compress(wanted[:observed]), order[observed:][wanted[observed:]]


def refined(rule: Rule, own_variable: int, field: Field) -> tuple[Rule, Bools]:
    """The rule after refitting, and its rows. `own_variable` is that of the significant split."""
    conditions = {condition.variable: condition for condition in rule}
    met = {index: each.holds(field.columns[index]) for index, each in conditions.items()}
    everyone = np.ones(len(field.score), bool)
    inside = _both(everyone, list(met.values()))
    settled: set[int] = set()
    for variable in list(conditions) * ROUNDS:
        if variable in settled or variable not in conditions:
            continue
        settled.add(variable)
        pool = _both(everyone, [rows for index, rows in met.items() if index != variable])
        # A variable that no test vouched for must also pay for being one of many.
        cost = -BOUND_COST / 2 if variable == own_variable else math.log(len(field.columns))
        refit = _refit_levels if field.variables[variable].kind == "factor" else _refit_range
        condition = refit(field, variable, pool, _Evidence.of(field, inside), cost)
        meets = condition.holds(field.columns[variable]) if condition else everyone
        now = pool & meets
        if not field.min_size <= np.count_nonzero(now) < len(now):
            continue
        if (now != inside).any():
            if field.contrast(now & inside, now & ~inside) > DILUTION_Z:
                continue
            settled.clear()
        inside = now
        if condition:
            conditions[variable], met[variable] = condition, meets
        else:
            del conditions[variable], met[variable]
    return tuple(conditions.values()), inside


@dataclass(frozen=True)
class _Evidence:
    """A row's log likelihood ratio, inside to outside, is slope * (score - threshold)."""

    slope: float
    threshold: float

    @classmethod
    def of(cls, field: Field, inside: Bools) -> "_Evidence":
        scores, (total, squares) = field.score.compress(inside), field.moments
        count, others, within = len(scores), len(inside) - len(scores), float(scores.sum())
        if field.binary:
            high, low = (within + 0.5) / (count + 1), (total - within + 0.5) / (others + 1)
            absent = math.log((1 - low) / (1 - high))
            slope = math.log(high / low) + absent
            return cls(slope, absent / slope) if slope > 0 else cls(0.0, 0.0)
        high, low = within / count, (total - within) / others
        pooled = (squares - count * high * high - others * low * low) / len(inside)
        variance = max(pooled, float((scores * scores).sum()) / count - high * high, 1e-6)
        return cls(max(high - low, 0) / variance, (high + low) / 2)

    def __call__(self, scores: Floats) -> Floats:
        return (scores - self.threshold) * self.slope


def _refit_range(
    field: Field, variable: int, pool: Bools, evidence: _Evidence, cost: float
) -> Condition | None:
    rows, missing_rows = field.sorted_rows(variable, pool)
    if not len(rows):
        return Condition(variable, levels=(), missing=True)
    values = field.columns[variable].take(rows)
    edges = np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(rows)]])
    sums = np.concatenate([[0], evidence(field.score.take(rows)).cumsum()]).take(edges)
    missing = float(evidence(field.score[missing_rows]).sum()) if len(missing_rows) else 0.0

    last = len(sums) - 1
    end = int((sums[1:] - np.minimum.accumulate(sums[:-1])).argmax()) + 1
    spans = [(0, last), (int(sums[:-1].argmin()), last), (0, int(sums[1:].argmax()) + 1)]
    spans += [(int(sums[:end].argmin()), end), (last, last)]

    def worth(span: tuple[int, int]) -> float:
        count = max((span[0] > 0) + (span[1] < last), 1)
        return sums[span[1]] - sums[span[0]] + max(missing, 0) - count * BOUND_COST - cost

    start, end = max(spans, key=worth)
    if worth((start, end)) <= sums[-1] + missing and not pool.all():
        return None
    if start == end:
        return Condition(variable, levels=(), missing=True)
    low = high = None
    whole = field.variables[variable].kind in ("date", "datetime")
    if start > 0:
        start = 1 + _likelihood_median(-sums[1:end])
        below, above = values[edges[start] - 1 : edges[start] + 1].tolist()
        closed = bounds.lower_bound(below, above)
        low = closed if field.closed_bounds else bounds.cut_between(below, above, whole)
    if end < last:
        end = start + 1 + _likelihood_median(sums[start + 1 : last])
        below, above = values[edges[end] - 1 : edges[end] + 1].tolist()
        closed = bounds.upper_bound(below, above)
        high = closed if field.closed_bounds else bounds.cut_between(below, above, whole)
    strict = high is not None and not field.closed_bounds
    condition = Condition(variable, low, high, False, strict, None, missing > 0)
    return as_levels(condition, field.variables[variable])


def _likelihood_median(log_likelihoods: Floats) -> int:
    """The median of a bound's likelihood misplaces fewer rows, on average, than its peak."""
    relative = log_likelihoods - log_likelihoods.max()
    likely = np.flatnonzero(relative > -20)
    weights = np.exp(relative[likely]).cumsum()
    return int(likely[weights.searchsorted(weights[-1] / 2 * (1 - 1e-6))])


def _refit_levels(
    field: Field, variable: int, pool: Bools, evidence: _Evidence, cost: float
) -> Condition | None:
    missing = len(field.variables[variable].levels)
    codes = np.fmin(field.columns[variable].compress(pool), missing).astype(np.int64)
    present = np.flatnonzero(np.bincount(codes))
    gains = np.bincount(codes, evidence(field.score.compress(pool)))[present]
    if len(present) < 2:
        return None
    order = (-gains.round(9)).argsort(kind="stable")
    sizes = np.arange(1, len(present))
    costs = np.maximum(log_groupings(np.full_like(sizes, len(present)), sizes), BOUND_COST)
    worth = gains[order].cumsum()[:-1] - costs - cost
    if worth.max() <= gains.sum() and not pool.all():
        return None
    chosen = sorted(present[order[: worth.argmax() + 1]].tolist())
    levels = tuple(code for code in chosen if code != missing)
    return Condition(variable, levels=levels, missing=missing in chosen)


def _both(everyone: Bools, masks: list[Bools]) -> Bools:
    rows = masks[0] if masks else everyone
    for mask in masks[1:]:
        rows = rows & mask
    return rows
