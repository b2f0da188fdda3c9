"""Refitting a subset's conditions, each given the others.

The model has one mean inside the subset and another outside. Given the two, a row adds to the
log likelihood of being inside in proportion to its response less a threshold, so the best range
of a variable is the run of sorted rows with the largest sum.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np

from arftool.arrays import Bools, Floats, Ints, run_starts
from arftool.growth import bounds
from arftool.growth.conditions import as_levels
from arftool.model.condition import Condition, Rule, merged
from arftool.model.schema import Variable
from arftool.search.groups import log_groupings
from arftool.search.predictors import sort_values

ROUNDS = 5
BOUND_COST = 3.0
"""The log likelihood that a bound must add. A needless one adds more with chance exp(-3)."""
ENTRY_COST = 10.0
"""What a variable that the rule did not have must add, tested on its own."""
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


def refined(
    rule: Rule, own_variable: int, others: Sequence[int], field: Field
) -> tuple[Rule, Bools]:
    """The rule after refitting, and its rows.

    `own_variable` is that of the significant split, and `others` may be added if they earn it.
    """
    # A variable that no test vouched for pays for being one of many.
    one_of_many = math.log(len(field.columns))
    costs = dict.fromkeys((condition.variable for condition in rule), one_of_many)
    costs[own_variable] = -BOUND_COST / 2
    fitting = _Fitting(rule, field)
    # Newcomers are judged once all have settled: two may be worth far more than either alone.
    fitting.settle(costs | {variable: 0.0 for variable in others if variable not in costs})
    newcomers = [variable for variable in fitting.conditions if variable not in costs]
    least_z = math.sqrt(2 * (one_of_many + ENTRY_COST))
    earned = [variable for variable in newcomers if fitting.keep_if_telling(variable, least_z)]
    if earned != newcomers:
        fitting.settle(costs | dict.fromkeys(earned, one_of_many))
    return tuple(fitting.conditions.values()), fitting.inside


class _Fitting:
    def __init__(self, rule: Rule, field: Field) -> None:
        self.field, self.everyone = field, np.ones(len(field.score), bool)
        self.conditions = {condition.variable: condition for condition in rule}
        self.met = {each.variable: each.holds(field.columns[each.variable]) for each in rule}
        self.inside = self._pool(None)
        self.evidence = _Evidence.of(field, self.inside)

    def settle(self, costs: dict[int, float]) -> None:
        """Refit these variables in turn, each at its cost, until the rows stop changing."""
        settled: set[int] = set()
        for variable in list(costs) * ROUNDS:
            if variable not in settled:
                settled = (set() if self._refit(variable, costs[variable]) else settled) | {
                    variable
                }

    def keep_if_telling(self, variable: int, least_z: float) -> bool:
        """Drop a condition unless the rows it keeps are clearly above those it turns away."""
        pool = self._pool(variable)
        if self.field.contrast(self.inside, pool & ~self.inside) > least_z or pool.all():
            return True
        del self.conditions[variable], self.met[variable]
        self.inside, self.evidence = pool, _Evidence.of(self.field, pool)
        return False

    def _refit(self, variable: int, cost: float) -> bool:
        field, pool, inside = self.field, self._pool(variable), self.inside
        refit = _refit_levels if field.variables[variable].kind == "factor" else _refit_range
        condition = refit(field, variable, pool, inside, self.evidence, cost)
        if not condition and variable not in self.conditions:
            return False
        meets = condition.holds(field.columns[variable]) if condition else self.everyone
        now = pool & meets
        if not field.min_size <= np.count_nonzero(now) < len(now):
            return False
        changed = bool((now != inside).any())
        if changed:
            if field.contrast(now & inside, now & ~inside) > DILUTION_Z:
                return False
            self.inside, self.evidence = now, _Evidence.of(field, now)
        if condition:
            self.conditions[variable], self.met[variable] = condition, meets
        else:
            del self.conditions[variable], self.met[variable]
        return changed

    def _pool(self, without: int | None) -> Bools:
        """The rows that meet every condition but one."""
        masks = [rows for variable, rows in self.met.items() if variable != without]
        return reduce(np.logical_and, masks) if masks else self.everyone


def halves(rule: Rule, inside: Bools, field: Field) -> tuple[Rule, Rule] | None:
    """The two parts of a subset that spans a stretch of ordinary rows, if it does."""
    evidence, count = _Evidence.of(field, inside), np.count_nonzero(inside)
    for own in (condition for condition in rule if condition.levels is None):
        rows, _ = field.sorted_rows(own.variable, inside)
        values, sums = _by_value(field, own.variable, rows, evidence)
        end = int((np.maximum.accumulate(sums) - sums).argmax())
        start = int(sums[: end + 1].argmax())
        parts = (sums[start], sums[start] - sums[end], sums[-1] - sums[end])
        if min(parts) > math.log(count * len(rule)) + BOUND_COST:
            high = _high(field, own.variable, values, start)
            below = Condition(own.variable, high=high, high_strict=not field.closed_bounds)
            above = Condition(own.variable, _low(field, own.variable, values, end), missing=True)
            return merged([*rule, below]), merged([*rule, above])
    return None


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
    field: Field, variable: int, pool: Bools, inside: Bools, evidence: _Evidence, cost: float
) -> Condition | None:
    rows, missing_rows = field.sorted_rows(variable, pool)
    held = rows.compress(inside.take(rows))
    if not len(held):
        return Condition(variable, levels=(), missing=True) if len(rows) else None
    values, sums = _by_value(field, variable, rows, evidence)
    missing = float(evidence(field.score[missing_rows]).sum()) if len(missing_rows) else 0.0

    # The range must overlap the one it replaces, or it could jump to some other subset's rows.
    first_held, last_held = values.searchsorted(field.columns[variable][held[[0, -1]]]).tolist()
    last, starts, ends = len(values), sums[:-1].copy(), sums[1:].copy()
    starts[last_held + 1 :], ends[:first_held] = np.inf, -np.inf
    end = int((ends - np.minimum.accumulate(starts)).argmax()) + 1
    spans = [(0, last), (int(starts.argmin()), last), (0, int(ends.argmax()) + 1)]
    spans += [(int(starts[:end].argmin()), end), (last, last)]

    def worth(span: tuple[int, int]) -> float:
        count = max((span[0] > 0) + (span[1] < last), 1)
        return sums[span[1]] - sums[span[0]] + max(missing, 0) - count * BOUND_COST - cost

    start, end = max(spans, key=worth)
    if worth((start, end)) <= sums[-1] + missing and not pool.all():
        return None
    if start == end:
        return Condition(variable, levels=(), missing=True)
    start = start and 1 + _likelihood_median(-starts[1:end])
    end = last if end == last else start + 1 + _likelihood_median(ends[start:-1])
    low = _low(field, variable, values, start) if start else None
    high = _high(field, variable, values, end) if end < last else None
    strict = high is not None and not field.closed_bounds
    condition = Condition(variable, low, high, False, strict, None, missing > 0)
    return as_levels(condition, field.variables[variable])


def _by_value(
    field: Field, variable: int, rows: Ints, evidence: _Evidence
) -> tuple[Floats, Floats]:
    """The distinct values of sorted rows, and the evidence summed before each and after all."""
    values = field.columns[variable].take(rows)
    firsts = np.flatnonzero(run_starts(values))
    sums = np.zeros(len(rows) + 1)
    evidence(field.score.take(rows)).cumsum(out=sums[1:])
    if len(firsts) == len(rows):
        return values, sums
    return values.take(firsts), sums.take(np.append(firsts, len(rows)))


def _low(field: Field, variable: int, values: Floats, first: int) -> float:
    below, above = values[first - 1 : first + 1].tolist()
    if field.closed_bounds:
        return bounds.lower_bound(below, above)
    return bounds.cut_between(below, above, field.variables[variable].kind in ("date", "datetime"))


def _high(field: Field, variable: int, values: Floats, end: int) -> float:
    if field.closed_bounds:
        return bounds.upper_bound(*values[end - 1 : end + 1].tolist())
    return _low(field, variable, values, end)


def _likelihood_median(log_likelihoods: Floats) -> int:
    """The median of a bound's likelihood misplaces fewer rows, on average, than its peak."""
    relative = log_likelihoods - log_likelihoods.max()
    likely = np.flatnonzero(relative > -20)
    weights = np.exp(relative[likely]).cumsum()
    return int(likely[weights.searchsorted(weights[-1] / 2 * (1 - 1e-6))])


def _refit_levels(
    field: Field, variable: int, pool: Bools, inside: Bools, evidence: _Evidence, cost: float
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
