"""Refitting a subset's conditions, each given the others.

The model has one mean inside the subset and another outside. Given the two, a row adds to the
log likelihood of being inside in proportion to its response less a threshold, so the best range
of a variable is the run of sorted rows with the largest sum.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from arftool.arrays import Bools, Floats, Ints
from arftool.discovery.scored_rows import Evidence, ScoredRows
from arftool.growth.conditions import as_levels
from arftool.inference.moments import Moments
from arftool.model.condition import Condition, Rule, merged
from arftool.splitting.groups import RARE_ROWS, log_groupings, pooled

ROUNDS = 5
BOUND_COST = 3.0
"""The log likelihood that a bound must add. A needless one adds more with chance exp(-3)."""
ENTRY_P = 5e-6
"""The p-value, times the number of predictors, at which a variable is added to a rule."""
ANCHOR = 1 / 3
"""A subset keeps at least this share of its node's excess over the other rows."""
DILUTION_Z = 3.5
"""A subset does not take in rows whose mean is below its own by this many standard errors."""

Picker = Callable[[Floats], np.intp | int]


def refined(
    rule: Rule, own_variable: int, others: Sequence[int], scored: ScoredRows
) -> tuple[Rule, Bools]:
    """The rule after refitting, and its rows.

    `own_variable` is that of the significant split, and `others` may be added if they earn it.
    """
    # A variable that no test vouched for pays for being one of many.
    one_of_many = math.log(len(scored.columns))
    costs = dict.fromkeys((condition.variable for condition in rule), one_of_many)
    costs[own_variable] = -BOUND_COST / 2
    fitting = _Fitting(rule, scored)
    # Newcomers are judged once all have settled: two may be worth far more than either alone.
    fitting.settle(costs | {variable: 0.0 for variable in others if variable not in costs})
    newcomers = [variable for variable in fitting.conditions if variable not in costs]
    most = math.log(ENTRY_P) - one_of_many
    earned = [variable for variable in newcomers if fitting.keep_if_telling(variable, most)]
    if newcomers:  # the split's own variable may only have stood in for those that join it
        paying = [*earned, own_variable] if earned else []
        fitting.settle(costs | dict.fromkeys(paying, one_of_many))
    return tuple(fitting.conditions.values()), fitting.inside


class _Fitting:
    """`anchored` is of the rows that are both inside and in the original `node`."""

    def __init__(self, rule: Rule, scored: ScoredRows) -> None:
        self.scored, self.everyone = scored, scored.everyone
        self.conditions = {condition.variable: condition for condition in rule}
        self.met = {each.variable: each.holds(scored.columns[each.variable]) for each in rule}
        self.inside = self.node = self._pool(None)
        self.moments = self.anchored = scored.among(self.inside)
        self.ordinary = (scored.moments - self.moments).mean
        self.least_excess = ANCHOR * self._excess(self.moments)

    def settle(self, costs: dict[int, float]) -> None:
        """Refit these variables in turn, each at its cost, until the rows stop changing."""
        settled: set[int] = set()
        for variable in list(costs) * ROUNDS:
            if variable not in settled:
                if self._refit(variable, costs[variable]):
                    settled.clear()
                settled.add(variable)

    def keep_if_telling(self, variable: int, most_log_p: float) -> bool:
        """Drop a condition unless the rows it keeps are clearly above those it turns away."""
        pool = self._pool(variable)
        if self.scored.log_p(self.inside, pool) < most_log_p or pool.all():
            return True
        del self.conditions[variable], self.met[variable]
        self.inside, self.moments = pool, self.scored.among(pool)
        self.anchored = self.scored.among(pool & self.node)
        return False

    def _refit(self, variable: int, cost: float) -> bool:
        scored, pool = self.scored.about([variable]), self._pool(variable)
        refit = _refit_levels if scored.variables[variable].kind == "factor" else _refit_range
        condition = refit(
            scored, variable, pool, self.inside, Evidence.of(scored, self.moments), cost
        )
        if condition == self.conditions.get(variable):
            return False
        meets = condition.holds(scored.columns[variable]) if condition else self.everyone
        now = pool & meets
        (changed,) = (now != self.inside).nonzero()
        if len(changed) and not self._become(now, changed):
            return False
        if condition:
            self.conditions[variable], self.met[variable] = condition, meets
        else:
            del self.conditions[variable], self.met[variable]
        return bool(len(changed))

    def _become(self, rows: Bools, changed: Ints) -> bool:
        """Take these rows as the subset, unless they are too few, adrift or diluted."""
        joins, in_node = rows.take(changed), self.node.take(changed)
        gained, lost, back, gone = (
            self.scored.among(changed.compress(which))
            for which in (joins, ~joins, joins & in_node, ~joins & in_node)
        )
        stayed, anchored = self.moments - lost, self.anchored + back - gone
        if not self.scored.min_size <= stayed.count + gained.count < len(rows):
            return False
        adrift = self._excess(anchored) < self.least_excess
        if adrift or self.scored.contrast(stayed, gained) > DILUTION_Z:
            return False
        self.inside, self.moments, self.anchored = rows, stayed + gained, anchored
        return True

    def _excess(self, rows: Moments) -> float:
        return rows.total - rows.weight * self.ordinary

    def _pool(self, without: int | None) -> Bools:
        """The rows that meet every condition but one."""
        masks = [rows for variable, rows in self.met.items() if variable != without]
        return reduce(np.logical_and, masks) if masks else self.everyone


def halves(rule: Rule, inside: Bools, scored: ScoredRows) -> tuple[Rule, Rule] | None:
    """The two parts of a subset that spans a stretch of ordinary rows, if it does."""
    evidence, count = Evidence.of(scored, scored.among(inside)), np.count_nonzero(inside)
    for own in (condition for condition in rule if condition.levels is None):
        curve = scored.along(own.variable, inside, evidence)
        sums = curve.sums
        end = int((np.maximum.accumulate(sums) - sums).argmax())
        start = int(sums[: end + 1].argmax())
        parts = (sums[start], sums[start] - sums[end], sums[-1] - sums[end])
        if min(parts) > math.log(count * len(rule)) + BOUND_COST:
            below = scored.between(own.variable, None, curve.around(start))
            above = scored.between(own.variable, curve.around(end), None, True)
            return merged([*rule, below]), merged([*rule, above])
    return None


def _refit_range(
    scored: ScoredRows, variable: int, pool: Bools, inside: Bools, evidence: Evidence, cost: float
) -> Condition | None:
    curve = scored.along(variable, pool, evidence)
    sums, missing, held = curve.sums, curve.missing, inside.take(curve.rows)
    if not held.any():
        return Condition(variable, levels=(), missing=True) if len(held) else None

    # The range must overlap the one it replaces, or it could jump to some other subset's rows.
    ends_held = [held.argmax(), len(held) - 1 - held[::-1].argmax()]
    latest_start, earliest_end = (
        curve.edges.searchsorted(ends_held[::-1], "right") - [1, 0]
    ).tolist()
    last, falls = len(sums) - 1, -sums

    def best_start(end: int, first: int = 0, pick: Picker = np.ndarray.argmax) -> int:
        return first + int(pick(falls[first : min(end, latest_start + 1)]))

    def best_end(start: int, final: int = last, pick: Picker = np.ndarray.argmax) -> int:
        first = max(start + 1, earliest_end)
        return first + int(pick(sums[first : final + 1]))

    low_only, high_only = best_start(last), best_end(0)
    spans = [(0, last), (low_only, last), (0, high_only), (low_only, best_end(low_only))]
    spans += [(best_start(high_only), high_only), (last, last)]
    # Those miss a range with ordinary rows on both sides, which is found from where it was.
    end = best_end(best_start((earliest_end + latest_start + 1) // 2))
    spans.append((best_start(end), end))

    few = min(RARE_ROWS, scored.min_size)

    def worth(start: int, end: int) -> float:
        if 0 < curve.edges.item(start) < few or 0 < len(held) - curve.edges.item(end) < few:
            return -math.inf
        count = max((start > 0) + (end < last), 1)
        return sums.item(end) - sums.item(start) + max(missing, 0) - count * BOUND_COST - cost

    worths = {span: worth(*span) for span in dict.fromkeys(spans)}
    start, end = max(worths, key=worths.__getitem__)
    if worths[start, end] <= sums[-1] + missing and not pool.all():
        return None
    # Beside missing rows that make a subset alone, a range could lie anywhere, and pays for that.
    price = math.log(last + 1) + BOUND_COST * ((start > 0) + (end < last))
    if start == end or sums[end] - sums[start] < min(missing, price):
        return Condition(variable, levels=(), missing=True)
    start = start and best_start(end, 1, _likelihood_median)
    end = end if end == last else best_end(start, last - 1, _likelihood_median)
    low, high = curve.around(start) if start else None, curve.around(end) if end < last else None
    condition = scored.between(variable, low, high, bool(missing > 0))
    return as_levels(condition, scored.variables[variable])


def _likelihood_median(log_likelihoods: Floats) -> int:
    """The median of a bound's likelihood misplaces fewer rows, on average, than its peak."""
    relative = log_likelihoods - log_likelihoods.max()
    (likely,) = (relative > -20).nonzero()
    weights = np.exp(relative[likely]).cumsum()
    return int(likely[weights.searchsorted(weights[-1] / 2 * (1 - 1e-6))])


def _refit_levels(
    scored: ScoredRows, variable: int, pool: Bools, inside: Bools, evidence: Evidence, cost: float
) -> Condition | None:
    missing = len(scored.variables[variable].levels)
    codes = np.fmin(scored.columns[variable].compress(pool), missing).astype(np.int64)
    counts, held, sums = scored.by_code(codes, pool)
    present = np.flatnonzero(counts)
    places, (_, count) = pooled(counts[present], np.array([0, len(present)]))
    if count < 2:
        return None
    by_level = evidence(sums, held)[present]
    gains, sizes = np.bincount(places, by_level), np.arange(1, count)
    order = (-gains.round(9)).argsort(kind="stable")
    costs = np.maximum(log_groupings(np.full_like(sizes, count), sizes), BOUND_COST)
    worth = gains[order].cumsum()[:-1] - costs - cost
    if worth.max() <= gains.sum() and not pool.all():
        return None
    chosen = present[np.isin(places, order[: worth.argmax() + 1])].tolist()
    levels = tuple(code for code in chosen if code != missing)
    return Condition(variable, levels=levels, missing=missing in chosen)
